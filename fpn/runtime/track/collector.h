// Prevent mode: condemning quarantined objects, sweeping, and releasing those
// that were not pinned. The caller keeps other collections out.
#pragma once

#include "track/nursery.h"
#include "track/thread.h"

namespace fpn {

struct Harvest {
  uptr CondemnedBytes = 0;
  uptr ReleasedBytes = 0;
  /// What reading the stacks cost, as pins.h counts it.
  uptr StackBytes = 0;
};

Harvest collectAll(Thread &T);

/// A minor sweep, for a process with one thread. No object is young afterwards.
Harvest collectYoung(Thread &T, const Nursery &Young);

} // namespace fpn
