// With one thread, slots wait in a buffer until the next free, so repeated
// stores cost one registration. With more, each store registers at once: no
// free then has to look into, or wait for, another thread's buffer.
#pragma once

#include "track/barrier.h"

namespace fpn {

/// Registers the buffered slots. Runs inside a Section.
void drainBuffer(Thread &T);

/// For a free: nullifies the buffered pointers into `Victim`, or registers
/// them.
void settleBuffer(Thread &T, Range Victim);

FPN_INLINE void bufferSlot(Thread &T, uptr Slot, u8 Status) {
  if (statusOfSlot(Slot) == (Status | Pending))
    return;
  if (FPN_UNLIKELY(T.Buffered >= Thread::BufferCapacity))
    drainBuffer(T);
  markSlot(T, Slot, Status | Pending);
  T.Buffer[T.Buffered++] = Slot;
}

/// Call before a second thread starts.
void stopBuffering();

} // namespace fpn
