// Work that a signal handler cannot do, because it interrupted a Section.
#pragma once

#include "track/thread.h"

namespace fpn {

/// Drops what does not fit.
void defer(Thread &T, uptr Item);
/// Registers the deferred slots, and hands the deferred pointers to `Free`.
void finishDeferred(Thread &T, void (*Free)(void *));

} // namespace fpn
