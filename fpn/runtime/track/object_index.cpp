#include "track/object_index.h"

#include "base/print.h"

namespace fpn::object_index {
namespace {

constexpr unsigned Last = Entry::Places - 1;
/// Each listed block is also a cache miss when its set grows, and at the free.
constexpr u32 InsertionsPerPageScan = 32;

struct alignas(CacheLine) Stripe {
  SpinLock Lock;
};
constexpr unsigned StripeCount = 256;
Stripe Stripes[StripeCount];

/// Guards replacing a block, and all use of an overflow set. Filling an empty
/// place, and emptying an entry that has no set, need no lock.
SpinLock &lockOf(Object Target) {
  return Stripes[(Target.Index + uptr{Target.Class} * 37) % StripeCount].Lock;
}

u32 nameOf(BlockSet *Set) {
  const Object Home = objectAt(addressOf(Set));
  if (Home.Index >> SetIndexBits != 0)
    fatal("more than 2^26 objects have pointers in over four blocks, which is "
          "FPN's limit");
  return SetFlag | (Home.Class - UserClasses) << SetIndexBits | Home.Index;
}

BlockSet *newSet(Thread &T, uptr Groups) {
  const uptr Bytes = BlockSet::bytesFor(Groups);
  return BlockSet::createIn(T.Cache.allocateInternal(Bytes), Bytes);
}

bool isStale(Thread &T, BlockId Id, Range Target) {
  return pointersInto(T, blockWithId(Id), Target) == 0;
}

void addToSet(Thread &T, Entry &Own, u32 Name, Range Target, BlockId Id) {
  BlockSet *Set = setNamed(Name);
  // Once listing a popular object's blocks has cost as much as scanning every
  // page would, its free will scan them all, and the listing stops.
  if (++Set->Effort / InsertionsPerPageScan > lastPageNumber()) {
    Set->Effort = 0;
    store(Set->CoveredPages, lastPageNumber());
  }
  const BlockSet::Outcome Result = Set->insert(Id);
  T.Counts.Hits[Entry::Places] += Result == BlockSet::Present ? 1 : 0;
  if (Result != BlockSet::Full)
    return;
  BlockSet *Fresh = newSet(T, Set->dropStale([&](BlockId Each) {
    return isStale(T, Each, Target);
  }));
  Set->copyTo(*Fresh);
  Fresh->insert(Id);
  store(Own.Blocks[Last], nameOf(Fresh));
  T.Cache.freeInternal(Set);
}

/// Returns the block that still needs a place, or zero.
BlockId replaceStale(Thread &T, Entry &Own, Range Target, BlockId Id) {

  // The newest blocks are the likeliest to be short-lived, and to be in cache.
  for (unsigned Place = Entry::Places; Place-- > 0;) {
    const BlockId Old = load(Own.Blocks[Place]);
    if (Old != 0 && !isStale(T, Old, Target))
      continue;
    if (isSingleThreaded()) {
      Own.Blocks[Place] = Id;
      return 0;
    }
    if (!compareAndSwap(Own.Blocks[Place], Old, Id))
      continue;
    // Another thread may just have stored there, and seen the block listed.
    if (Old == 0 || isStale(T, Old, Target))
      return 0;
    Id = Old;
  }
  return Id;
}

void nullifyListed(Thread &T, const Entry &Taken, Range Victim) {
  const auto Nullify = [&](BlockId Id) {
    nullifyInBlock(T, blockWithId(Id), Victim);
  };
  for (const BlockId Id : Taken.Blocks)
    if (Id != 0 && (Id & SetFlag) == 0)
      Nullify(Id);
  if (!Taken.hasOverflowed())
    return;
  BlockSet *Set = setNamed(Taken.Blocks[Last]);
  Set->forEach(Nullify);
  for (u32 Page = 1; Page <= Set->CoveredPages; ++Page)
    nullifyInPage(T, pageWithNumber(Page), Victim);
}

} // namespace

void addToFullEntry(Thread &T, Object Target, BlockId Id) {
  const IndexLock Guard(T, lockOf(Target));
  Entry &Own = entryOf(Target);
  if (const u32 Name = load(Own.Blocks[Last]); (Name & SetFlag) != 0)
    return addToSet(T, Own, Name, Target.range(), Id);
  // An earlier slot of the same batch may have listed it.
  if (Own.placesOf(Id) != 0)
    return;
  Id = replaceStale(T, Own, Target.range(), Id);
  if (Id == 0)
    return;
  BlockSet *Set = newSet(T, 2);
  Set->insert(Id);
  if (const BlockId Displaced = exchange(Own.Blocks[Last], nameOf(Set)))
    Set->insert(Displaced);
}

void nullifyOverflowed(Thread &T, Object Victim) {
  Entry Taken{};
  {
    const IndexLock Guard(T, lockOf(Victim));
    Taken = entryOf(Victim);
    entryOf(Victim).clear();
  }
  nullifyListed(T, Taken, Victim.range());
  if (Taken.hasOverflowed())
    T.Cache.freeInternal(setNamed(Taken.Blocks[Last]));
}

void nullifyPart(Thread &T, Range Part) {
  const Object Whole = objectAt(Part.Begin);
  const IndexLock Guard(T, lockOf(Whole));
  nullifyListed(T, Entry(entryOf(Whole)), Part);
}

} // namespace fpn::object_index
