// A thread's own stock of free objects. It leaves their states to its callers.
#pragma once

#include "heap/layout.h"

namespace fpn {

/// Starts zeroed, and is never constructed: most of it is never touched.
class ThreadCache {
public:
  static constexpr u32 Capacity = 63;

  FPN_INLINE bool has(unsigned Class) const { return Bins[Class].Count != 0; }

  /// Returns false if there is no memory.
  bool refill(unsigned Class);

  FPN_INLINE Object take(unsigned Class) {
    Bin &Own = Bins[Class];
    return {Class, Own.Indexes[--Own.Count]};
  }

  FPN_INLINE void put(Object Spare) {
    Bin &Own = Bins[Spare.Class];
    Own.Indexes[Own.Count++] = Spare.Index;
    if (FPN_UNLIKELY(Own.Count >= Spare.layout().CacheLimit))
      spill(Spare.Class);
  }

  template <class Visitor> void forEach(unsigned Class, Visitor Visit) const {
    for (u32 I = 0; I < Bins[Class].Count; ++I)
      Visit(Object{Class, Bins[Class].Indexes[I]});
  }

  void returnAll();

  /// Memory for the runtime itself; `Size` is a power of two, at least 64.
  void *allocateInternal(uptr Size);
  void freeInternal(void *Memory) { put(objectAt(addressOf(Memory))); }

private:
  struct Bin {
    u32 Count;
    u32 Indexes[Capacity];
  };
  Bin Bins[ClassCount];

  void spill(unsigned Class);
};

} // namespace fpn
