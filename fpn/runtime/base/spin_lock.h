// A lock for short critical sections that needs no set-up and never allocates.
#pragma once

#include "base/system.h"

#include <time.h>

namespace fpn {

/// Paces a wait for another thread.
class Backoff {
public:
  void wait() {
    constexpr unsigned Spins = 100;
    constexpr unsigned Yields = 200;
    if (++Rounds < Spins) {
      __builtin_ia32_pause();
    } else if (Rounds < Yields) {
      systemCall(SYS_sched_yield);
    } else {
      // Yielding never lets a thread of lower real-time priority run.
      nap();
    }
  }

  static void nap() {
    const timespec Length = {0, 50000};
    systemCall(SYS_nanosleep, addressOf(&Length));
  }

private:
  unsigned Rounds = 0;
};

class SpinLock {
public:
  bool tryLock() { return exchange(Held, 1) == 0; }
  void lock() {
    if (FPN_UNLIKELY(!tryLock()))
      lockSlowly();
  }
  /// Gives up after some milliseconds.
  bool lockPatiently() {
    constexpr unsigned Attempts = 300;
    Backoff Pace;
    for (unsigned Attempt = 0; Attempt < Attempts; ++Attempt, Pace.wait())
      if (tryLock())
        return true;
    return false;
  }
  void unlock() { store(Held, 0); }

private:
  u32 Held = 0;

  FPN_NOINLINE void lockSlowly() {
    Backoff Pace;
    while (load(Held) != 0 || !tryLock())
      Pace.wait();
  }
};

class ScopedLock {
public:
  explicit ScopedLock(SpinLock &Lock) : Lock(Lock) { Lock.lock(); }
  ~ScopedLock() { Lock.unlock(); }
  ScopedLock(const ScopedLock &) = delete;
  ScopedLock &operator=(const ScopedLock &) = delete;

private:
  SpinLock &Lock;
};

} // namespace fpn
