// Prevent mode: objects that were seen free, in the thread's cache, after the
// last minor sweep. Every tracked pointer to one of them has a Recent status.
// An object that is left out only waits for a full sweep.
#pragma once

#include "heap/thread_cache.h"

namespace fpn {

/// For one thread. Starts zeroed, and is never constructed.
class Nursery {
public:
  /// Adds what `Cache` is about to hand out.
  void add(const ThreadCache &Cache, unsigned Class) {
    Cache.forEach(Class, [&](Object Each) {
      if (!isFull()) {
        Members[Count++] = {Class, static_cast<u32>(Each.Index)};
        Bytes += Each.size();
        LargestSize = max(LargestSize, Each.size());
      }
    });
  }

  bool isFull() const { return Count == Capacity; }
  uptr largestSize() const { return LargestSize; }
  uptr bytes() const { return Bytes; }

  /// Forgets all but what is in `Cache`, which may stay idle and so adds no
  /// bytes.
  void restart(const ThreadCache &Cache) {
    Count = 0;
    for (unsigned Class = 0; Class < UserClasses; ++Class)
      add(Cache, Class);
    Bytes = LargestSize = 0;
  }

  template <class Visitor>
  FPN_INLINE void forEach(ObjectState Wanted, Visitor Visit) const {
    for (uptr I = 0; I < Count; ++I)
      if (const Object Each = {Members[I].Class, Members[I].Index};
          load(Each.state()) == Wanted)
        Visit(Each);
  }

  struct Census {
    uptr DeadBytes = 0;
    uptr LiveBytes = 0;
  };

  Census takeCensus() const {
    Census Total;
    for (uptr I = 0; I < Count; ++I) {
      const Object Each = {Members[I].Class, Members[I].Index};
      const u8 State = load(Each.state());
      Total.DeadBytes += State == Quarantined ? Each.size() : 0;
      Total.LiveBytes += State >= Live ? Each.size() : 0;
    }
    return Total;
  }

private:
  static constexpr uptr Capacity = 16384;

  uptr Count;
  uptr Bytes;
  uptr LargestSize;
  /// Not addresses, which would pin objects if they were left on the stack.
  struct {
    u32 Class;
    u32 Index;
  } Members[Capacity];
};

} // namespace fpn
