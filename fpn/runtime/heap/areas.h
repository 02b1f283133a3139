// The objects that no thread holds, with one lock per class.
#pragma once

#include "heap/layout.h"

namespace fpn {

/// `Purging` hears of free memory whose pages are given back.
void initAreas(void (*Purging)(Range));

/// Fills `Indexes` in ascending order. Returns how many, zero if out of memory.
u32 takeObjects(unsigned Class, u32 *Indexes, u32 Wanted);
void returnObjects(unsigned Class, const u32 *Indexes, u32 Count);

/// Whether taking objects of `Class` would make more memory resident.
bool wouldGrow(unsigned Class);

/// Bytes that are allocated, quarantined or cached by a thread.
uptr bytesInUse();

/// The indexes of the objects of `Class` that have ever been handed out.
Range usedIndexes(unsigned Class);
uptr objectsEverUsed();

/// Takes every lock, or none if one stays held for some milliseconds.
bool tryLockAreas();
void unlockAreas();

} // namespace fpn
