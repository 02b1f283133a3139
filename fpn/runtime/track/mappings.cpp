#include "track/mappings.h"

#include "track/barrier.h"
#include "track/index.h"
#include "track/nullify.h"

namespace fpn {

bool MayShareSlots;
u32 RemapsUnderWay;

namespace {

constexpr u32 MaxShared = 4096;

/// An entry is free while its size is zero. Claiming one needs no lock.
Range Shared[MaxShared];
u32 SharedCount;
bool HasForked;

void forgetSharedWithin(Range Pages) {
  for (u32 I = 0; I < load(SharedCount); ++I)
    if (load(Shared[I].Size) != 0 && Pages.contains(load(Shared[I].Begin)) &&
        Shared[I].end() <= Pages.end()) {
      store(Shared[I].Begin, 0);
      store(Shared[I].Size, 0);
    }
}

} // namespace

void forgetMapping(Range Pages) {
  forgetSharedWithin(Pages);
  if (Pages.Size != 0 && hasStatusSlowly(Pages)) {
    clearStatus(Pages);
    waitForSections();
  }
}

void freezeMapping(Range Pages) {
  bool Any = false;
  forEachStatus(Pages, [&](uptr Word, u8 Status) {
    statusOfWord(Word) = (Status & ~Pending) | Frozen;
    Any = true;
  });
  if (Any)
    waitForSections();
}

void thawMapping(Range Pages) {
  forEachStatus(Pages, [](uptr Word, u8 Status) {
    if ((Status & Frozen) == 0)
      return;
    const uptr Slot = slotOf(Word, Status);
    const uptr Value = tryLoad(Slot);
    statusOfWord(Word) = 0;
    if (wasFreed(Value))
      nullifySlot(Slot, Value);
    else
      trackPointer(Slot, Value);
  });
}

void forgetZeroedSlots(Range Pages) {
  forEachStatus(Pages, [](uptr Word, u8 Status) {
    if (tryLoad(slotOf(Word, Status)) == 0)
      statusOfWord(Word) = 0;
  });
}

void noteSharedMapping(Range Pages) {
  for (u32 I = 0; I < MaxShared; ++I) {
    if (load(Shared[I].Size) == 0 && compareAndSwap(Shared[I].Size, 0, 1)) {
      store(Shared[I].Begin, Pages.Begin);
      store(Shared[I].Size, Pages.Size);
      for (u32 Count = load(SharedCount); Count <= I; Count = load(SharedCount))
        compareAndSwap(SharedCount, Count, I + 1);
      break;
    }
  }
  store(MayShareSlots, load(HasForked));
}

void noteFork() {
  store(HasForked, true);
  store(MayShareSlots, load(SharedCount) != 0);
}

bool isSharedSlot(uptr Slot) {
  if (UserHeap.contains(Slot))
    return false;
  const u32 Count = load(SharedCount);
  for (u32 I = 0; I < Count; ++I)
    if (Shared[I].contains(Slot))
      return true;
  return false;
}

} // namespace fpn
