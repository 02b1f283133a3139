// A sweep nullifies the tracked pointers to condemned objects, and pins those
// that other threads still hold.
#pragma once

#include "track/thread.h"

namespace fpn {

enum class Reach : u8 {
  AllPointers,
  /// Only those with a Recent status, which they lose. For one thread.
  RecentPointers,
};

void sweep(Thread &T, Reach Wanted);

} // namespace fpn
