// What follows a store: setting and clearing statuses, and registration.
#pragma once

#include "track/thread.h"
#include "track/watch.h"

FPN_EXPORT FPN_KEEPS_REGISTERS void __fpn_store(fpn::uptr Slot,
                                                fpn::uptr Value);

namespace fpn {

/// `Slot` has just been given the pointer `Value`.
void trackPointer(uptr Slot, uptr Value);

/// Gives `Slot` a status.
FPN_INLINE void markSlot(Thread &T, uptr Slot, u8 Status) {
  if (FPN_UNLIKELY(pageNumberOf(topByteOf(Slot)) == 0))
    assignPageNumber(topByteOf(Slot));
  if (FPN_UNLIKELY(Slot - T.Stack.Begin < T.StackLow - T.Stack.Begin))
    T.StackLow = Slot;
  // No two slots with a status overlap: a store to the other would pass for
  // settled, and overwrite this one unseen.
  const uptr NextWord = roundDown(topByteOf(Slot), WordSize) + WordSize;
  if (FPN_UNLIKELY(slotOf(NextWord, statusOfWord(NextWord)) <= topByteOf(Slot)))
    statusOfWord(NextWord) = 0;
  statusOfSlot(Slot) = Status;
  if (FPN_UNLIKELY((Status & Misalignment) != 0))
    noteUnalignedSlot(Slot);
}

} // namespace fpn
