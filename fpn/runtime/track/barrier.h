// What follows a store: setting and clearing statuses, and registration.
//
// With one thread, slots wait in a buffer until the next free, so repeated
// stores cost one registration. With more, each store registers at once: no
// free then has to look into, or wait for, another thread's buffer.
#pragma once

#include "track/thread.h"
#include "track/watch.h"

namespace fpn {

/// `Slot` has just been given the pointer `Value`.
void trackPointer(uptr Slot, uptr Value);

/// `Size` bytes have just been copied; the ranges may overlap.
void trackCopy(uptr To, uptr From, uptr Size);

/// Gives `Slot` a status.
FPN_INLINE void markSlot(Thread &T, uptr Slot, u8 Status) {
  if (FPN_UNLIKELY(pageNumberOf(topByteOf(Slot)) == 0))
    assignPageNumber(topByteOf(Slot));
  if (FPN_UNLIKELY(Slot - T.Stack.Begin < T.StackLow - T.Stack.Begin))
    T.StackLow = Slot;
  statusOfSlot(Slot) = Status;
  if (FPN_UNLIKELY((Status & Misalignment) != 0))
    noteUnalignedSlot(Slot);
}

/// Registers the buffered slots. Runs inside a Section.
void drainBuffer(Thread &T);

/// For a free: nullifies the buffered pointers into `Victim`, or registers
/// them.
void settleBuffer(Thread &T, Range Victim);

/// For a signal handler that interrupted a Section. Drops what does not fit.
void defer(Thread &T, uptr Item);
/// Registers the deferred slots, and hands the deferred pointers to `Free`.
void finishDeferred(Thread &T, void (*Free)(void *));

/// Call before a second thread starts.
void stopBuffering();

} // namespace fpn
