#include "track/deferred.h"

#include "track/index.h"

namespace fpn {

void defer(Thread &T, uptr Item) {
  const u32 Count = load(T.Deferred.Count);
  if (Count != 0 && Count <= DeferredWork::Capacity &&
      T.Deferred.Items[Count - 1] == Item)
    return;
  if (const u32 Place = fetchAdd(T.Deferred.Count, 1);
      Place < DeferredWork::Capacity)
    T.Deferred.Items[Place] = Item;
}

void finishDeferred(Thread &T, void (*Free)(void *)) {
  while (const u32 Count = load(T.Deferred.Count)) {
    const u32 Left = min(Count, DeferredWork::Capacity) - 1;
    const uptr Item = T.Deferred.Items[Left];
    if (!compareAndSwap(T.Deferred.Count, Count, Left))
      continue;
    if ((Item & NullifiedBit) != 0) {
      Free(pointerTo(Item ^ NullifiedBit));
    } else if ((statusOfSlot(Item) & (HoldsPointer | Frozen)) == HoldsPointer) {
      const Section Scope(T);
      if (const uptr Value = tryLoad(Item); mayBeHeap(Value))
        registerSlot(T, Item, Value);
    }
  }
}

} // namespace fpn
