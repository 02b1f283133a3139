// The general way to record a pointer store, in any mode and at any moment.
#pragma once

#include "track/cards.h"
#include "track/deferred.h"
#include "track/index.h"
#include "track/pins.h"
#include "track/store_buffer.h"

namespace fpn {

/// How a run of pointer stores is recorded: chosen once, and held for the run.
class Recorder {
public:
  FPN_INLINE explicit Recorder(Thread &T) : T(T) {}

  template <class Work> FPN_INLINE void run(Work Record) {
    if (LinkedMode == LinkMode::Prevent) {
      Record([&](uptr Slot, uptr Value) {
        ensureCardListed(T, topByteOf(Slot));
        markSlot(T, Slot, statusFor(Slot) | Recent);
        ensureCardListed(T, topByteOf(Slot));
        tellAnySweep(Slot, Value);
      });
    } else if (FPN_UNLIKELY(T.isBusy() || T.InForeignHeap)) {
      Record([&](uptr Slot, uptr) {
        markSlot(T, Slot, statusFor(Slot));
        defer(T, Slot);
      });
    } else if (barrierWords().Settled == Buffering) {
      const Section Scope(T);
      Record([&](uptr Slot, uptr) { bufferSlot(T, Slot, statusFor(Slot)); });
    } else {
      const Section Scope(T);
      const Stopwatch Timer(T.Counts.RegistrationTicks);
      Record([&](uptr Slot, uptr Value) { registerNow(Slot, Value); });
    }
  }

private:
  Thread &T;

  static FPN_INLINE u8 statusFor(uptr Slot) {
    return HoldsPointer | Slot % WordSize;
  }

  FPN_INLINE void registerNow(uptr Slot, uptr Value) {
    const u8 Status = statusFor(Slot);
    if (statusOfSlot(Slot) != Status) {
      markSlot(T, Slot, Status);
      // Whoever finds the block stale must have been able to see the status.
      if (!isSingleThreaded())
        fence();
    }
    registerSlot(T, Slot, Value);
  }
};

} // namespace fpn
