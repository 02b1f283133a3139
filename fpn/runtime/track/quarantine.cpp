#include "track/quarantine.h"

#include "heap/areas.h"
#include "track/cards.h"
#include "track/collector.h"

namespace fpn {
namespace {

SpinLock SweepLock;
/// Freed since the last full sweep began, and not released by a minor one.
uptr FreshBytes;
/// The threshold is worked out again only when FreshBytes reaches this.
uptr NextLook;
uptr PinnedBytes;
uptr StackBytes;

Nursery Young;
/// Since the last minor sweep, so that a costly first one is reached too.
uptr DiedYoung;

/// How much must wait before `Swept` bytes, and the stacks, are read for it.
uptr priceOf(uptr Swept) {
  return max<uptr>(Settings.QuarantineKiB * KiB,
                   (Swept + load(StackBytes)) / 100 *
                       Settings.QuarantinePercent);
}

uptr threshold() {
  const uptr InUse = bytesInUse();
  const uptr Live = InUse - min(InUse, load(FreshBytes) + load(PinnedBytes));
  // A sweep's cost follows all memory with pointers, in the heap or not, and
  // the states of all objects that there have been.
  return priceOf(
      max(Live, uptr{lastPageNumber()} * SlotPageSize / 2 + objectsEverUsed()));
}

void sweepLocked(Thread &T) {
  T.FreedBytes = 0;
  store(FreshBytes, 0);
  const Harvest Done = collectAll(T);
  store(StackBytes, Done.StackBytes);
  store(PinnedBytes, Done.CondemnedBytes - Done.ReleasedBytes);
  store(NextLook, threshold());
}

bool isOver(uptr Thresholds) {
  if (load(FreshBytes) / Thresholds < load(NextLook))
    return false;
  store(NextLook, threshold());
  return load(FreshBytes) / Thresholds >= load(NextLook);
}

void sweepIfOver(Thread &T, uptr Thresholds) {
  handInFreedBytes(T);
  if (!T.isBusy() && isOver(Thresholds) && SweepLock.tryLock()) {
    sweepLocked(T);
    SweepLock.unlock();
  }
}

void sweepNursery(Thread &T) {
  handInFreedBytes(T);
  const Harvest Done = collectYoung(T, Young);
  StackBytes = Done.StackBytes;
  // A little stays, so that a full sweep does come for what is pinned or old.
  FreshBytes -= min(FreshBytes, Done.ReleasedBytes - Done.ReleasedBytes / 64);
  DiedYoung = 0;
  if (isOver(1))
    sweepLocked(T);
}

bool isNurseryRipe(uptr Price) {
  // The newest few are alive or pinned, and a sweep would make them old.
  const uptr Enough = min(32 * Young.largestSize(), NextLook / 2);
  return Young.isFull() || Young.bytes() >= max(Price, Enough);
}

/// A minor sweep pays if most objects die young, and if it reads little more
/// for each byte that it releases than a full one may.
void sweepNurseryIfDue(Thread &T) {
  const uptr Price = priceOf(listedCards() * CardSize);
  if (!isNurseryRipe(Price) || !SweepLock.tryLock())
    return;
  const auto [DeadBytes, LiveBytes] = Young.takeCensus();
  DiedYoung += DeadBytes;
  if (DeadBytes > LiveBytes && DiedYoung >= Price / 2)
    sweepNursery(T);
  Young.restart(T.Cache);
  SweepLock.unlock();
}

} // namespace

void handInFreedBytes(Thread &T) {
  if (const uptr Bytes = T.FreedBytes) {
    T.FreedBytes = 0;
    fetchAdd(FreshBytes, Bytes);
  }
}

void sweepIfOverdue(Thread &T) {
  // Waiting costs no memory until something is allocated, and a garbage
  // collector's burst of frees then needs one sweep instead of many.
  constexpr uptr Patience = 8;
  sweepIfOver(T, Patience);
}

bool refillOrSweep(Thread &T, unsigned Class) {
  if (isSingleThreaded())
    sweepNurseryIfDue(T);
  if (wouldGrow(Class))
    sweepIfOver(T, 1);
  if (!T.Cache.refill(Class)) {
    sweepNow(T);
    return T.Cache.refill(Class);
  }
  if (isSingleThreaded())
    Young.add(T.Cache, Class);
  return true;
}

void sweepNow(Thread &T) {
  const ScopedLock Guard(SweepLock);
  sweepLocked(T);
}

void lockQuarantine() { SweepLock.lock(); }
void unlockQuarantine() { SweepLock.unlock(); }

} // namespace fpn
