// Prevent mode: freed objects wait, untouched, until a sweep has nullified the
// pointers to them. Their state is the only record of them. This decides when
// to sweep.
#pragma once

#include "track/thread.h"

namespace fpn {

/// Adds the thread's freed bytes to the shared count.
void handInFreedBytes(Thread &T);
void sweepIfOverdue(Thread &T);

/// For an object that now has the state Quarantined. It counts after any sweep,
/// which would only find it still in a register.
FPN_INLINE void quarantine(Thread &T, uptr Size) {
  constexpr uptr WorthHandingIn = 32 * KiB;
  if (FPN_UNLIKELY(T.FreedBytes >= WorthHandingIn))
    sweepIfOverdue(T);
  T.FreedBytes += Size;
}

/// Refills the thread's cache, after any sweep that is due. Returns false if
/// there is no memory.
bool refillOrSweep(Thread &T, unsigned Class);
void sweepNow(Thread &T);

void lockQuarantine();
void unlockQuarantine();

} // namespace fpn
