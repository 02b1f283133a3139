// Pinning: a condemned object that something untracked still mentions goes back
// into the quarantine. Stacks and registers are read conservatively.
#pragma once

#include "track/nullify.h"

namespace fpn {

FPN_INLINE void pin(uptr Value) {
  if (UserHeap.contains(Value))
    if (u8 &State = objectAt(Value).state();
        FPN_UNLIKELY(load(State) == Condemned))
      compareAndSwap(State, Condemned, Quarantined);
}

/// After `Slot` has its status: a sweep that misses it has already raised its
/// flag. With one thread the store is a signal handler's, and too late to pin.
FPN_INLINE void tellAnySweep(uptr Slot, uptr Value) {
  signalFence();
  if (FPN_LIKELY(load(barrierWords().Settled) != SeeingAll))
    return;
  if (!isSingleThreaded())
    pin(Value);
  else if (load(objectAt(Value).state()) == Condemned)
    nullifySlot(Slot, Value);
}

/// Pins from the live part of the stack of `T`, whose registers are saved above
/// `Sp`. These return their cost: the bytes read, and a page for a system call.
uptr pinFromStack(const Thread &T, uptr Sp);
uptr pinFromOwnStack(const Thread &T);

/// The frames of a context that waits in swapcontext, while this object lives.
class SuspendedStack {
public:
  explicit SuspendedStack(Thread &T);
  ~SuspendedStack();
  SuspendedStack(const SuspendedStack &) = delete;
  SuspendedStack &operator=(const SuspendedStack &) = delete;

  static uptr pinFromAll(Thread &T);
  static bool tryLock();
  static void unlock();

private:
  struct Record;
  /// While it is intact, the stack has not been given up or overwritten.
  Record *volatile Listed = nullptr;
};

} // namespace fpn
