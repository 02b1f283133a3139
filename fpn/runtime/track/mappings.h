// Tracking's view of changes to the program's mappings.
#pragma once

#include "base/basics.h"

namespace fpn {

/// Before `Pages` go away or lose their content.
void forgetMapping(Range Pages);

/// Before `Pages` stop being writable: their pointers are left alone.
void freezeMapping(Range Pages);
/// After they have become writable: pointers that went stale are nullified.
void thawMapping(Range Pages);

/// After the kernel may have replaced `Pages` by zeros.
void forgetZeroedSlots(Range Pages);

extern u32 RemapsUnderWay;
/// While it lives, unmapped memory keeps its statuses, which are being copied.
struct Remapping {
  Remapping() { fetchAdd(RemapsUnderWay, 1); }
  ~Remapping() { fetchAdd(RemapsUnderWay, -1); }
  Remapping(const Remapping &) = delete;
  Remapping &operator=(const Remapping &) = delete;
};

void noteSharedMapping(Range Pages);
void noteFork();

extern bool MayShareSlots;
/// Whether another process, with its own copy of the heap, can read `Slot`.
bool isSharedSlot(uptr Slot);

} // namespace fpn
