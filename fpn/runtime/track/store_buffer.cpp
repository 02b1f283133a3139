#include "track/store_buffer.h"

#include "track/index.h"

namespace fpn {
namespace {

FPN_INLINE bool isPending(uptr Slot) {
  return statusOfSlot(Slot) == (Buffering | Slot % WordSize);
}

constexpr u32 BatchSize = 64;

/// In rounds, so that the cache misses of many entries overlap.
FPN_INLINE void registerBatch(Thread &T, const uptr *Slots, u32 Count) {
  struct {
    Object Target;
    BlockId Id;
  } Work[BatchSize];
  u32 Left = 0;
  for (const uptr *Next = Slots; Next != Slots + Count; ++Next) {
    const uptr Slot = *Next;
    if (!isPending(Slot))
      continue;
    // A signal handler's store is either buffered anew or read after this.
    store(statusOfSlot(Slot), HoldsPointer | Slot % WordSize);
    const uptr Value = tryLoad(Slot);
    if (FPN_UNLIKELY(Settings.RegionIndex)) {
      region_index::registerSlot(T, Slot, Value);
    } else if (UserHeap.contains(Value)) {
      const Object Target = objectAt(Value);
      __builtin_prefetch(&object_index::entryOf(Target));
      Work[Left++] = {Target, blockIdOf(topByteOf(Slot))};
    }
  }
  u32 Full = 0;
  for (u32 I = 0; I < Left; ++I) {
    if (!object_index::registerQuickly(T, Work[I].Target, Work[I].Id)) {
      object_index::prefetchForFullEntry(Work[I].Target, Work[I].Id);
      Work[Full++] = Work[I];
    }
  }
  for (u32 I = 0; I < Full; ++I)
    object_index::addToFullEntry(T, Work[I].Target, Work[I].Id);
}

} // namespace

void drainBuffer(Thread &T) {
  const Stopwatch Timer(T.Counts.RegistrationTicks);
  for (u32 Done = 0; Done < T.Buffered; Done += BatchSize)
    registerBatch(T, T.Buffer + Done, min(BatchSize, T.Buffered - Done));
  T.Buffered = T.BufferScans = 0;
}

void settleBuffer(Thread &T, Range Victim) {
  // Looking at a slot is some twenty times cheaper than registering it, and
  // meanwhile further stores to it are free.
  constexpr u32 MaxScans = 16;
  constexpr u32 MaxScanned = 192;
  if (++T.BufferScans > MaxScans || T.Buffered > MaxScanned ||
      !isSingleThreaded())
    return drainBuffer(T);
  const uptr *const End = T.Buffer + T.Buffered;
  for (const uptr *Slot = T.Buffer; Slot != End; ++Slot)
    if (FPN_UNLIKELY(Victim.contains(tryLoad(*Slot))) && isPending(*Slot))
      nullifyWord(T, roundDown(topByteOf(*Slot), WordSize), Victim);
}

void stopBuffering() {
  const CurrentThread T;
  compareAndSwap(barrierWords().Settled, Buffering, SeeingAll);
  if (T->Buffered != 0 && !T->isBusy()) {
    const Section Scope(T);
    drainBuffer(T);
  }
}

} // namespace fpn
