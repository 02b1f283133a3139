// What FPN_OPTIONS=stats=1 prints. Each thread has its own.
#pragma once

#include "base/options.h"

namespace fpn {

constexpr unsigned MaxCheckSteps = 16;

struct Counters {
  u64 Registrations;
  /// Registrations that found their block already listed, by where it stood.
  u64 Hits[MaxCheckSteps];
  u64 WordsScanned;
  u64 Frees;
  u64 AllocationTicks;
  u64 RegistrationTicks;
  u64 NullificationTicks;
  u64 Sweeps;
  u64 MinorSweeps;
  u64 LongestSweepMicroseconds;
  /// The longest that a sweep held a thread other than the one that swept.
  u64 LongestPauseMicroseconds;
};

/// Adds the processor's ticks during its life to a counter, if they are wanted.
class Stopwatch {
public:
  explicit Stopwatch(u64 &Ticks) : Ticks(Ticks) {
    if (FPN_UNLIKELY(Settings.Stats != 0))
      Ticks -= __builtin_ia32_rdtsc();
  }
  ~Stopwatch() {
    if (FPN_UNLIKELY(Settings.Stats != 0))
      Ticks += __builtin_ia32_rdtsc();
  }
  Stopwatch(const Stopwatch &) = delete;
  Stopwatch &operator=(const Stopwatch &) = delete;

private:
  u64 &Ticks;
};

void printCounters();

} // namespace fpn
