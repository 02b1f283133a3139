// The status table: which words hold a tracked pointer. See abi.h.
#pragma once

#include "fpn/abi.h"
#include "track/pages.h"

#include <emmintrin.h>

namespace fpn {

constexpr uptr NullifiedBit = FPN_NULLIFIED_BIT;

enum StatusBits : u8 {
  HoldsPointer = 0x80,
  /// In the store buffer, and not yet registered.
  Pending = 0x40,
  /// In a page that cannot be written.
  Frozen = 0x20,
  /// A slot of a root stack.
  IsRoot = 0x10,
  /// In prevent mode: stored since the last minor sweep.
  Recent = 0x08,
  Misalignment = FPN_STATUS_MISALIGNMENT,
};

/// The status at which a pointer store needs no call, which names the work that
/// the barrier does.
enum BarrierMode : u8 {
  Buffering = HoldsPointer | Pending,
  MarkingOnly = HoldsPointer | Recent,
  /// No slot has this status, so the runtime sees every store.
  SeeingAll = 0xFF,
};

/// What instrumented code reads below the table.
struct BarrierWords {
  uptr WatchSize;
  alignas(WordSize) u8 Settled;
  /// The runtime's own. It is here to be compared along with WatchSize.
  u32 WatchRaises;
  uptr HeapSize;
  uptr HeapBegin;
};

extern u8 *StatusTable;

/// `Heap` holds every pointer that is to be tracked.
void initStatus(Range Heap, BarrierMode Mode);

FPN_INLINE BarrierWords &barrierWords() {
  return reinterpret_cast<BarrierWords *>(StatusTable)[-1];
}
FPN_INLINE bool mayBeHeap(uptr Value) {
  return Value - barrierWords().HeapBegin < barrierWords().HeapSize;
}

/// The table as instrumented code reaches it.
template <class T> FPN_INLINE T __seg_gs &throughSegment(uptr Offset) {
  return *reinterpret_cast<T __seg_gs *>(Offset);
}

FPN_INLINE u8 &statusOfWord(uptr Address) {
  return StatusTable[Address >> FPN_STATUS_SHIFT];
}
FPN_INLINE uptr topByteOf(uptr Slot) { return Slot + WordSize - 1; }
FPN_INLINE u8 &statusOfSlot(uptr Slot) { return statusOfWord(topByteOf(Slot)); }
/// The slot that the status of `Word` speaks of.
FPN_INLINE uptr slotOf(uptr Word, u8 Status) {
  return Word - (-Status & Misalignment);
}

template <class T> FPN_INLINE T loadUnaligned(const void *Place) {
  T Value;
  __builtin_memcpy(&Value, Place, sizeof Value);
  return Value;
}

/// The statuses of eight words, from the one that holds `Address`.
FPN_INLINE u64 eightStatuses(uptr Address) {
  return loadUnaligned<u64>(&statusOfWord(Address));
}
constexpr u64 inEachByte(u8 Bits) { return Bits * u64{0x0101010101010101}; }

FPN_INLINE uptr wordsTouchedBy(Range Bytes) {
  return (Bytes.Begin % WordSize + Bytes.Size + WordSize - 1) / WordSize;
}

/// Bit I is set if `Statuses[I]` is.
FPN_INLINE u32 thirtyTwoStatuses(const u8 *Statuses) {
  const auto *Halves = reinterpret_cast<const __m128i *>(Statuses);
  return _mm_movemask_epi8(_mm_loadu_si128(Halves)) |
         static_cast<u32>(_mm_movemask_epi8(_mm_loadu_si128(Halves + 1))) << 16;
}

bool hasStatusSlowly(Range Bytes);
/// Whether a word that `Bytes` touches has a status. `Bytes` is not empty.
FPN_INLINE bool hasStatus(Range Bytes) {
  const uptr Words = wordsTouchedBy(Bytes);
  if (FPN_LIKELY(Words <= 8))
    return eightStatuses(Bytes.Begin) << (64 - 8 * Words) != 0;
  if (Words <= 32)
    return thirtyTwoStatuses(&statusOfWord(Bytes.Begin)) << (32 - Words) != 0;
  return hasStatusSlowly(Bytes);
}

/// Forgets the pointers whose top byte is in `Bytes`, or in its last word.
void clearStatus(Range Bytes);

/// Gives back the pages of the table for memory that has no statuses.
void releaseStatus(Range Bytes);

/// For a whole object of our heap, which starts and ends at a multiple of 16.
FPN_INLINE void clearObjectStatus(Range Bytes) {
  if (Bytes.Size > 128)
    return clearStatus(Bytes);
  u8 *First = &statusOfWord(Bytes.Begin);
  const uptr Words = Bytes.Size / WordSize;
  // Looking first keeps the table's pages clean for objects with no pointers.
  if (Words > 8) {
    if ((loadUnaligned<u64>(First) | loadUnaligned<u64>(First + Words - 8)) !=
        0) {
      __builtin_memset(First, 0, 8);
      __builtin_memset(First + Words - 8, 0, 8);
    }
  } else if (loadUnaligned<u64>(First) << (64 - 8 * Words) != 0) {
    if (Words == 2) {
      __builtin_memset(First, 0, 2);
    } else {
      __builtin_memset(First, 0, 4);
      __builtin_memset(First + Words - 4, 0, 4);
    }
  }
}

/// The statuses of 64 words, from the one that holds an address.
class StatusStride {
public:
  static constexpr uptr Bytes = 64 * WordSize;

  FPN_INLINE explicit StatusStride(uptr Address) {
    __builtin_memcpy(Parts, &statusOfWord(Address), sizeof Parts);
  }

  /// Bit I is set if the status of word I has `Bit`.
  template <StatusBits Bit> FPN_INLINE u64 wordsWith() const {
    u64 Words = 0;
    for (unsigned I = 0; I < 4; ++I)
      Words |= static_cast<u64>(_mm_movemask_epi8(
                   _mm_slli_epi64(Parts[I], 7 - lowestBit(Bit))))
               << (16 * I);
    return Words;
  }

  FPN_INLINE bool hasAnyOf(u8 Bits) const {
    const __m128i All = Parts[0] | Parts[1] | Parts[2] | Parts[3];
    return ((All[0] | All[1]) & inEachByte(Bits)) != 0;
  }

private:
  __m128i Parts[4];
};

/// Calls `Visit(Word, Status)` for each word in `Bytes` that has a status.
template <class Visitor>
FPN_INLINE void forEachStatusInPage(Range Bytes, Visitor Visit) {
  for (uptr Begin = roundDown(Bytes.Begin, WordSize); Begin < Bytes.end();
       Begin += StatusStride::Bytes) {
    u64 Marked = StatusStride(Begin).wordsWith<HoldsPointer>();
    if (Bytes.end() - Begin <= StatusStride::Bytes - WordSize)
      Marked &= (u64{1} << wordsTouchedBy({Begin, Bytes.end() - Begin})) - 1;
    for (; Marked != 0; Marked &= Marked - 1) {
      const uptr Word = Begin + lowestBit(Marked) * WordSize;
      if (const u8 Status = statusOfWord(Word))
        Visit(Word, Status);
    }
  }
}

template <class Visitor> void forEachStatus(Range Bytes, Visitor Visit) {
  forEachNumberedPart(Bytes,
                      [&](Range Part) { forEachStatusInPage(Part, Visit); });
}

} // namespace fpn
