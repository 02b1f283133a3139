#include "track/watch.h"

#include "track/status.h"

namespace fpn {
namespace {

/// Every unaligned slot that there has been. With more, the watch stays.
constexpr u32 MaxSlots = 64;
uptr Slots[MaxSlots];
bool IsOverfull;

bool listSlot(uptr Slot) {
  for (uptr &Place : Slots)
    if ((load(Place) == 0 && compareAndSwap(Place, 0, Slot)) ||
        load(Place) == Slot)
      return true;
  return false;
}

/// After the reason for it is visible: a relaxation that missed the reason then
/// either fails or is undone.
void raiseWatch() {
  fetchAdd(barrierWords().WatchRaises, 1);
  store(barrierWords().WatchSize, UINTPTR_MAX);
}

/// Changes WatchSize, unless the word after it is no longer `Neighbour`.
void lowerWatchUnlessChanged(u64 Neighbour) {
  u64 Expected = UINTPTR_MAX;
  const u64 Kept = Neighbour;
  __asm__ volatile("lock cmpxchg16b %0"
                   : "+m"(barrierWords()), "+a"(Expected), "+d"(Neighbour)
                   : "b"(barrierWords().HeapSize), "c"(Kept)
                   : "cc", "memory");
}

} // namespace

bool WatchesForGood;

void watchAllStoresForGood() {
  store(IsOverfull, true);
  raiseWatch();
  // Only now may others count on it.
  store(WatchesForGood, true);
}

void watchAllStoresWhileMarked(uptr Slot) {
  if (listSlot(Slot))
    raiseWatch();
  else
    watchAllStoresForGood();
}

void relaxWatch() {
  if (load(barrierWords().WatchSize) != UINTPTR_MAX)
    return;
  const u64 Neighbour = load(reinterpret_cast<u64 &>(barrierWords().Settled));
  if (load(IsOverfull))
    return;
  for (const uptr &Place : Slots)
    if (const uptr Slot = load(Place);
        Slot != 0 && (load(statusOfSlot(Slot)) & Misalignment) != 0)
      return;
  lowerWatchUnlessChanged(Neighbour);
}

} // namespace fpn
