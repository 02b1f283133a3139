#include "heap/areas.h"

#include "base/memory.h"
#include "base/spin_lock.h"
#include "heap/free_map.h"

namespace fpn {
namespace {

constexpr uptr CommitStep = 256 * KiB;
constexpr uptr HugePage = 2 * MiB;
/// A huge page wastes at most a quarter of an area that is already this big.
constexpr uptr HugePagesFrom = 8 * MiB;
/// As in glibc, objects this big go back to the system as they are freed.
constexpr uptr AlwaysRelease = 32 * MiB;
constexpr uptr WorthPurging = 128 * KiB;

struct alignas(CacheLine) Area {
  SpinLock Lock;
  FreeMap Free;
  uptr First = 0;
  /// Objects from this index on have never been handed out.
  uptr Fresh = 0;
  uptr Committed = 0;
  /// Estimates: free bytes that are resident, and those of them that have
  /// come back since the last purge.
  uptr Dirty = 0;
  uptr Unexamined = 0;
  uptr InUse = 0;
};

constinit Area Areas[ClassCount];

// Free pages are given back only when the heap is about to set a new record.
// So one class's garbage pays for another's growth, and a steady program makes
// no system calls.
uptr Resident;
uptr PurgeAt = 2 * MiB;

void (*OnPurge)(Range);

/// Areas are aligned alike, so their first objects, and the rows for those in
/// every table, would all compete for the same sets of the caches and the TLB.
uptr firstIndexOf(unsigned Class) {
  constexpr uptr Stagger =
      32 * MiB + 512 * KiB + 32 * KiB + PageSize + 5 * CacheLine;
  return Stagger * (Class % UserClasses) / sizeOfClass(Class);
}

bool grow(unsigned Class, uptr Objects) {
  Area &Own = Areas[Class];
  const ClassLayout &Layout = Layouts[Class];
  const uptr Needed = Objects * Layout.Size;
  if (Needed <= Own.Committed)
    return true;
  const bool Huge = !isLarge(Class) &&
                    Own.Committed - Own.First * Layout.Size >= HugePagesFrom &&
                    Own.Fresh != Own.First;
  const Range More = {Layout.Begin + Own.Committed,
                      roundUp(Needed, Huge ? HugePage : CommitStep) -
                          Own.Committed};
  if (!commit(More))
    return false;
  if (Huge)
    adviseHugePages(More);
  Own.Committed += More.Size;
  return true;
}

uptr purgeLarge(Object Victim) {
  if (load(Victim.state()) == FreedAndZero ||
      releasePages(Victim.range()).Size == 0)
    return 0;
  store(Victim.state(), FreedAndZero);
  return Victim.size();
}

uptr purgeRun(unsigned Class, uptr First, uptr End) {
  const Object Start = {Class, First};
  const Range Run = {Start.begin(), (End - First) * Start.size()};
  if (Run.Size < 8 * PageSize)
    return 0;
  releasePages(
      {Start.layout().Entries + First * EntrySize, (End - First) * EntrySize});
  OnPurge(Run);
  if (!isLarge(Class))
    return releasePages(Run).Size;
  uptr Released = 0;
  for (uptr Index = First; Index < End; ++Index)
    Released += purgeLarge({Class, Index});
  return Released;
}

void purge(unsigned Class) {
  Area &Own = Areas[Class];
  uptr Released = 0;
  for (uptr Index = Own.First; Index < Own.Fresh;) {
    const uptr First = Index;
    while (Index < Own.Fresh && Own.Free.contains(Index))
      Index += Index % 64 == 0 && Own.Free.wordAt(Index) == UINT64_MAX ? 64 : 1;
    if (Index != First)
      Released += purgeRun(Class, First, Index);
    else
      Index += Index % 64 == 0 && Own.Free.wordAt(Index) == 0 ? 64 : 1;
  }
  Released = min(Released, Own.Dirty);
  Own.Dirty -= Released;
  store(Own.Unexamined, 0);
  fetchAdd(Resident, -Released);
}

void noteGrowth(uptr Bytes) {
  if (fetchAdd(Resident, Bytes) + Bytes < load(PurgeAt))
    return;
  for (unsigned Class = 0; Class < ClassCount; ++Class) {
    Area &Other = Areas[Class];
    // The share keeps the cost of looking in step with what can be won.
    if (load(Other.Unexamined) >= max(WorthPurging, load(Other.InUse) / 8) &&
        Other.Lock.tryLock()) {
      purge(Class);
      Other.Lock.unlock();
    }
  }
  const uptr Now = load(Resident);
  store(PurgeAt, max(load(PurgeAt), Now + max(MiB, Now / 16)));
}

} // namespace

void initAreas(void (*Purging)(Range)) {
  OnPurge = Purging;
  uptr Words = 0;
  for (unsigned Class = 0; Class < ClassCount; ++Class)
    Words += FreeMap::wordsFor(objectsInArea(Class));
  u64 *Next = reserveArray<u64>(Words);
  for (unsigned Class = 0; Class < ClassCount; ++Class) {
    Areas[Class].Free.init(Next, objectsInArea(Class));
    Areas[Class].First = Areas[Class].Fresh = firstIndexOf(Class);
    Areas[Class].Committed =
        roundDown(firstIndexOf(Class) * sizeOfClass(Class), CommitStep);
    Next += FreeMap::wordsFor(objectsInArea(Class));
  }
}

u32 takeObjects(unsigned Class, u32 *Indexes, u32 Wanted) {
  Area &Own = Areas[Class];
  Own.Lock.lock();
  u32 Taken = Own.Free.takeLowest(Indexes, Wanted);
  if (Taken == 0 && Own.Fresh + Wanted <= objectsInArea(Class) &&
      grow(Class, Own.Fresh + Wanted))
    while (Taken < Wanted)
      Indexes[Taken++] = Own.Fresh++;
  const uptr Bytes = Taken * Layouts[Class].Size;
  const uptr Reused = min(Bytes, Own.Dirty);
  Own.Dirty -= Reused;
  store(Own.Unexamined, Own.Unexamined - min(Bytes, Own.Unexamined));
  store(Own.InUse, Own.InUse + Bytes);
  Own.Lock.unlock();
  if (Bytes > Reused)
    noteGrowth(Bytes - Reused);
  return Taken;
}

void returnObjects(unsigned Class, const u32 *Indexes, u32 Count) {
  Area &Own = Areas[Class];
  const uptr Bytes = Count * Layouts[Class].Size;
  uptr Released = 0;
  if (Layouts[Class].Size >= AlwaysRelease) {
    for (u32 I = 0; I < Count; ++I)
      Released += purgeLarge({Class, Indexes[I]});
    fetchAdd(Resident, -Released);
  }
  const ScopedLock Guard(Own.Lock);
  for (u32 I = 0; I < Count; ++I)
    Own.Free.insert(Indexes[I]);
  Own.Dirty += Bytes - Released;
  store(Own.Unexamined, Own.Unexamined + Bytes - Released);
  store(Own.InUse, Own.InUse - Bytes);
}

bool wouldGrow(unsigned Class) { return load(Areas[Class].Dirty) == 0; }

uptr bytesInUse() {
  uptr Total = 0;
  for (unsigned Class = 0; Class < UserClasses; ++Class)
    Total += load(Areas[Class].InUse);
  return Total;
}

Range usedIndexes(unsigned Class) {
  const Area &Own = Areas[Class];
  return {Own.First, load(Own.Fresh) - Own.First};
}

uptr objectsEverUsed() {
  uptr Total = 0;
  for (unsigned Class = 0; Class < UserClasses; ++Class)
    Total += usedIndexes(Class).Size;
  return Total;
}

bool tryLockAreas() {
  for (unsigned Class = 0; Class < ClassCount; ++Class) {
    if (!Areas[Class].Lock.lockPatiently()) {
      while (Class-- > 0)
        Areas[Class].Lock.unlock();
      return false;
    }
  }
  return true;
}

void unlockAreas() {
  for (Area &Each : Areas)
    Each.Lock.unlock();
}

} // namespace fpn
