// From an address to its object, by a shift, a table and a multiplication.
// No allocator state is kept in or beside the objects.
#pragma once

#include "heap/size_classes.h"

namespace fpn {

/// One byte per object. A live object's byte is Live plus the offset, 0 to 7,
/// of the pointer that the program was given.
enum ObjectState : u8 {
  NeverUsed = 0,
  Freed = 1,
  /// Freed, and its pages were given back, so it reads as zero.
  FreedAndZero = 2,
  Quarantined = 3,
  /// Quarantined, and to be released by the sweep that is running.
  Condemned = 4,
  Live = 8,
};

struct alignas(CacheLine) ClassLayout {
  uptr Begin;
  uptr Size;
  /// index = high half of (offset >> Shift) * Reciprocal, exactly.
  u64 Reciprocal;
  u64 Shift;
  u8 *States;
  /// Sixteen bytes per object that belong to the tracking layer.
  uptr Entries;
  u32 CacheLimit;
};
constexpr uptr EntrySize = 16;

extern ClassLayout Layouts[ClassCount];
/// The areas of the user classes.
extern Range UserHeap;

struct Object {
  unsigned Class;
  uptr Index;

  const ClassLayout &layout() const { return Layouts[Class]; }
  uptr size() const { return layout().Size; }
  uptr begin() const { return layout().Begin + Index * size(); }
  Range range() const { return {begin(), size()}; }
  u8 &state() const { return layout().States[Index]; }
  bool isLive() const { return load(state()) >= Live; }
};

/// `Offset` is from the start of the heap, and in an area.
FPN_INLINE Object objectAtOffset(uptr Offset) {
  const unsigned Class = Offset >> AreaBits;
  const ClassLayout &Layout = Layouts[Class];
  const __uint128_t Scaled = (Offset & (AreaSize - 1)) >> Layout.Shift;
  return {Class, static_cast<uptr>((Scaled * Layout.Reciprocal) >> 64)};
}
FPN_INLINE Object objectAt(uptr Address) {
  return objectAtOffset(Address - UserHeap.Begin);
}

constexpr uptr objectsInArea(unsigned Class) {
  return AreaSize / sizeOfClass(Class);
}

void initLayout();

} // namespace fpn
