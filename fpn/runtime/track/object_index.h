// The default index: for each object, the blocks that may point into it.
// Everything here runs inside a Section.
#pragma once

#include "track/block_set.h"
#include "track/nullify.h"

namespace fpn::object_index {

struct alignas(EntrySize) Entry {
  static constexpr unsigned Places = 4;
  /// Zero in an empty place. The last may instead name an overflow set.
  BlockId Blocks[Places];

  bool hasOverflowed() const {
    return static_cast<int32_t>(load(Blocks[Places - 1])) < 0;
  }
  __m128i all() const {
    return _mm_load_si128(reinterpret_cast<const __m128i *>(Blocks));
  }
  void clear() {
    _mm_store_si128(reinterpret_cast<__m128i *>(Blocks), _mm_setzero_si128());
  }
  /// Bit I is set if place I holds `Id`.
  unsigned placesOf(BlockId Id) const {
    return _mm_movemask_ps(_mm_castsi128_ps(
        _mm_cmpeq_epi32(all(), _mm_set1_epi32(static_cast<int>(Id)))));
  }
};

FPN_INLINE Entry &entryOf(Object Target) {
  return pointerTo<Entry>(Target.layout().Entries)[Target.Index];
}

// A set's name: a top bit, its internal class, and its index in that class.
constexpr unsigned SetIndexBits = 26;
constexpr u32 SetFlag = u32{1} << 31;

FPN_INLINE Object homeOfSet(u32 Name) {
  return {UserClasses + ((Name ^ SetFlag) >> SetIndexBits),
          Name & ((u32{1} << SetIndexBits) - 1)};
}

FPN_INLINE BlockSet *setNamed(u32 Name) {
  return pointerTo<BlockSet>(homeOfSet(Name).begin());
}

/// Needs no lock: a set's memory stays mapped, and its name is read again.
FPN_INLINE bool isCovered(const Entry &Own, BlockId Id) {
  const u32 Name = load(Own.Blocks[Entry::Places - 1]);
  return (Name & SetFlag) != 0 && setNamed(Name)->covers(Id) &&
         load(Own.Blocks[Entry::Places - 1]) == Name;
}

void addToFullEntry(Thread &T, Object Target, BlockId Id);
void nullifyOverflowed(Thread &T, Object Victim);

/// Returns false if the block still needs addToFullEntry.
FPN_INLINE bool registerQuickly(Thread &T, Object Target, BlockId Id) {
  Entry &Own = entryOf(Target);
  ++T.Counts.Registrations;
  if (isCovered(Own, Id)) {
    ++T.Counts.Hits[Entry::Places];
    return true;
  }
  if (const unsigned Found = Own.placesOf(Id)) {
    ++T.Counts.Hits[lowestBit(Found)];
    return true;
  }
  const unsigned Empty = Own.placesOf(0);
  if (Empty == 0)
    return false;
  BlockId &Place = Own.Blocks[lowestBit(Empty)];
  if (!isSingleThreaded())
    return compareAndSwap(Place, 0, Id);
  Place = Id;
  return true;
}

/// The same with threads. Whoever finds the block stale must have been able to
/// see the store, so it is fenced before an earlier listing is relied on.
FPN_INLINE bool registerWithOneFence(Object Target, BlockId Id) {
  Entry &Own = entryOf(Target);
  const auto IsListed = [&] {
    return Own.placesOf(Id) != 0 || isCovered(Own, Id);
  };
  if (IsListed()) {
    fence();
    return IsListed();
  }
  const unsigned Empty = Own.placesOf(0);
  return Empty != 0 && compareAndSwap(Own.Blocks[lowestBit(Empty)], 0, Id);
}

/// Starts to fetch what addToFullEntry will read.
FPN_INLINE void prefetchForFullEntry(Object Target, BlockId Id) {
  const Entry Own = entryOf(Target);
  if (const u32 Name = Own.Blocks[Entry::Places - 1]; Own.hasOverflowed())
    return setNamed(Name)->prefetch(homeOfSet(Name).size(), Id);
  for (const BlockId Each : Own.Blocks)
    prefetchBlock(Each);
}

FPN_INLINE void registerSlot(Thread &T, uptr Slot, uptr Value) {
  const Object Target = objectAt(Value);
  if (const BlockId Id = blockIdOf(topByteOf(Slot));
      !registerQuickly(T, Target, Id))
    addToFullEntry(T, Target, Id);
}

/// Nullifies every registered pointer into `Victim`, and forgets them.
FPN_INLINE void nullifyObject(Thread &T, Object Victim, Range Bytes) {
  Entry &Own = entryOf(Victim);
  const Entry Taken = Own;
  unsigned Used = Taken.placesOf(0) ^ 0xF;
  if (Used == 0)
    return;
  if (FPN_UNLIKELY(Taken.hasOverflowed()))
    return nullifyOverflowed(T, Victim);
  Own.clear();
  for (unsigned Later = Used & (Used - 1); Later != 0; Later &= Later - 1)
    prefetchBlock(Taken.Blocks[lowestBit(Later)]);
  for (; Used != 0; Used &= Used - 1)
    nullifyInBlock(T, blockWithId(Taken.Blocks[lowestBit(Used)]), Bytes);
}

/// Nullifies the pointers into `Part` of an object that stays allocated.
void nullifyPart(Thread &T, Range Part);

} // namespace fpn::object_index
