// While a tracked pointer straddles two words, every store of data must look at
// its status (abi.h). That is slow, and many programs have such pointers only
// for a moment: struct epoll_event is packed.
#pragma once

#include "base/basics.h"

namespace fpn {

extern bool WatchesForGood;

void watchAllStoresForGood();
void watchAllStoresWhileMarked(uptr Slot);

/// `Slot` is not aligned, and has just been given a status.
FPN_INLINE void noteUnalignedSlot(uptr Slot) {
  if (!load(WatchesForGood))
    watchAllStoresWhileMarked(Slot);
}

/// Stops watching all stores if no unaligned pointer is left.
void relaxWatch();

} // namespace fpn
