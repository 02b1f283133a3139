#include "track/collector.h"

#include "heap/areas.h"
#include "track/pins.h"
#include "track/sweep.h"

namespace fpn {
namespace {

/// Has the interface of a Nursery, and visits in order of address.
struct WholeHeap {
  template <class Visitor>
  FPN_INLINE void forEach(ObjectState Wanted, Visitor Visit) const {
    for (unsigned Class = 0; Class < UserClasses; ++Class) {
      const Range Indexes = usedIndexes(Class);
      for (uptr First = Indexes.Begin; First < Indexes.end(); First += 64)
        for (u64 Found = statesEqualTo(Wanted, {Class, First}); Found != 0;
             Found &= Found - 1)
          Visit(Object{Class, First + lowestBit(Found)});
    }
  }

private:
  /// Bit I is for the Ith object from `First`.
  static FPN_INLINE u64 statesEqualTo(ObjectState Wanted, Object First) {
    const auto *States = reinterpret_cast<const __m128i *>(&First.state());
    u64 Found = 0;
    for (unsigned I = 0; I < 4; ++I)
      Found |= static_cast<u64>(_mm_movemask_epi8(
                   _mm_cmpeq_epi8(_mm_loadu_si128(States + I),
                                  _mm_set1_epi8(static_cast<char>(Wanted)))))
               << (16 * I);
    return Found;
  }
};

/// Gives objects back to their areas, a run of one class at a time.
class Returner {
public:
  Returner() = default;
  ~Returner() { flush(); }
  Returner(const Returner &) = delete;
  Returner &operator=(const Returner &) = delete;

  FPN_INLINE void add(Object Spare) {
    if (Spare.Class != Class || Count == Capacity)
      flush();
    Class = Spare.Class;
    Indexes[Count++] = Spare.Index;
  }

private:
  static constexpr u32 Capacity = 128;
  unsigned Class = 0;
  u32 Count = 0;
  u32 Indexes[Capacity];

  void flush() {
    if (Count != 0)
      returnObjects(Class, Indexes, Count);
    Count = 0;
  }
};

template <class Objects> FPN_NOINLINE uptr condemn(const Objects &Candidates) {
  uptr Bytes = 0;
  Candidates.forEach(Quarantined, [&](Object Each) {
    store(Each.state(), Condemned);
    Bytes += Each.size();
  });
  return Bytes;
}

template <class Objects>
FPN_NOINLINE void forgetPointersInCondemned(const Objects &Candidates) {
  Candidates.forEach(Condemned,
                     [](Object Each) { clearObjectStatus(Each.range()); });
}

template <class Objects> FPN_NOINLINE uptr release(const Objects &Candidates) {
  uptr Bytes = 0;
  Returner Spares;
  Candidates.forEach(Condemned, [&](Object Each) {
    // A pin that comes this late is for a pointer that was never tracked.
    store(Each.state(), Freed);
    Spares.add(Each);
    Bytes += Each.size();
  });
  return Bytes;
}

template <class Objects>
Harvest collect(Thread &T, const Objects &Candidates, Reach Wanted) {
  const Stopwatch Timer(T.Counts.NullificationTicks);
  const u64 Start = monotonicMicroseconds();
  ++T.Counts.Sweeps;
  Harvest Done;
  Done.CondemnedBytes = condemn(Candidates);
  Done.StackBytes = pinFromOwnStack(T) + SuspendedStack::pinFromAll(T);
  // With one thread no further pin can come, so the sweep may pass over the
  // pointers in what it will release.
  const bool PinsAreFinal = isSingleThreaded();
  if (PinsAreFinal)
    forgetPointersInCondemned(Candidates);
  sweep(T, Wanted);
  if (!PinsAreFinal)
    forgetPointersInCondemned(Candidates);
  Done.ReleasedBytes = release(Candidates);
  T.Counts.LongestSweepMicroseconds =
      max(T.Counts.LongestSweepMicroseconds, monotonicMicroseconds() - Start);
  return Done;
}

} // namespace

Harvest collectAll(Thread &T) {
  return collect(T, WholeHeap(), Reach::AllPointers);
}

Harvest collectYoung(Thread &T, const Nursery &Young) {
  ++T.Counts.MinorSweeps;
  return collect(T, Young, Reach::RecentPointers);
}

} // namespace fpn
