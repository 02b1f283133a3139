// A copy carries the statuses of its source.
#pragma once

#include "base/basics.h"

namespace fpn {

/// `Size` bytes have just been copied; the ranges may overlap.
void trackCopy(uptr To, uptr From, uptr Size);

} // namespace fpn
