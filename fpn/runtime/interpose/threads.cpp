#include "interpose/threads.h"

#include "heap/areas.h"
#include "interpose/allocation.h"
#include "interpose/release.h"
#include "interpose/startup.h"
#include "report/history.h"
#include "track/copies.h"
#include "track/handshake.h"
#include "track/pins.h"
#include "track/quarantine.h"
#include "track/roots.h"
#include "track/store_buffer.h"

#include <errno.h>
#include <pthread.h>
#include <threads.h>

// The lock on glibc's list of streams, which is recursive.
extern "C" __attribute__((visibility("default"))) void _IO_list_lock(),
    _IO_list_unlock(), _IO_list_resetlock();

namespace fpn {
namespace {

struct Launch {
  void *(*Function)(void *);
  /// Tracked, since its object can be freed before the thread runs.
  void *Argument;
};

Range ownStack() {
  pthread_attr_t Attributes;
  if (pthread_getattr_np(pthread_self(), &Attributes) != 0)
    return {};
  void *Begin = nullptr;
  size_t Size = 0;
  pthread_attr_getstack(&Attributes, &Begin, &Size);
  pthread_attr_destroy(&Attributes);
  return {addressOf(Begin), Size};
}

void discard(Launch *Plan) {
  release(addressOf(Plan), FPN_CALLER_SP(), {"free", FPN_CALLER_PC()});
}

void *runThread(void *Memory) {
  auto *Plan = static_cast<Launch *>(Memory);
  const Range Stack = ownStack();
  CurrentThread()->setHome(Stack);
  // The argument moves to our stack, and is read as late as can be.
  Launch Own = *Plan;
  trackCopy(addressOf(&Own), addressOf(Plan), sizeof Own);
  discard(Plan);
  void *Argument = load(Own.Argument);
  clearStatus({addressOf(&Own), sizeof Own});
  return Own.Function(Argument);
}

/// `Create` starts a thread in runThread, and returns zero or an error.
template <class Creator>
int launch(void *(*Function)(void *), void *Argument, int OutOfMemory,
           Creator Create) {
  auto *Plan = static_cast<Launch *>(allocate(sizeof(Launch), FPN_CALLER_PC()));
  if (Plan == nullptr)
    return OutOfMemory;
  *Plan = {Function, Argument};
  stopBuffering();
  trackPointer(addressOf(&Plan->Argument), addressOf(Argument));
  const int Error = Create(Plan);
  if (Error != 0) {
    explainExhaustion();
    discard(Plan);
  }
  return Error;
}

FPN_THREAD_LOCAL bool LockedForFork;

/// The holder of a lock may be in a signal handler that waits for a section.
bool tryToHoldHeap() {
  pauseSections();
  if (SuspendedStack::tryLock()) {
    if (tryLockAreas())
      return true;
    SuspendedStack::unlock();
  }
  resumeSections();
  return false;
}

void beforeFork() {
  noteFork();
  LockedForFork = !isSingleThreaded();
  if (!LockedForFork)
    return;
  const CurrentThread T;
  // fork takes this next, and its holder may be waiting to allocate.
  _IO_list_lock();
  lockHistory();
  lockQuarantine();
  while (!tryToHoldHeap())
    Backoff::nap();
}

void unlockAfterFork(void (*ReleaseStreams)()) {
  if (!LockedForFork)
    return;
  unlockAreas();
  SuspendedStack::unlock();
  resumeSections();
  unlockQuarantine();
  unlockHistory();
  ReleaseStreams();
}

void afterFork() { unlockAfterFork(_IO_list_unlock); }

void afterForkInChild() {
  forgetOtherThreads();
  unlockAfterFork(_IO_list_resetlock);
}

} // namespace

void retireThread(Thread &T) {
  // It may have been cancelled in a parked call.
  unparkIfParked();
  if (T.Buffered != 0) {
    const Section Scope(T);
    drainBuffer(T);
  }
  handInFreedBytes(T);
  detachRoots(T);
}

void watchForks() { pthread_atfork(beforeFork, afterFork, afterForkInChild); }

} // namespace fpn

using namespace fpn;

FPN_REPLACE int pthread_create(pthread_t *Handle,
                               const pthread_attr_t *Attributes,
                               void *(*Function)(void *),
                               void *Argument) noexcept {
  FPN_NEXT<int(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *)>
      Next("pthread_create");
  return launch(Function, Argument, EAGAIN, [&](Launch *Plan) {
    return Next(Handle, Attributes, runThread, Plan);
  });
}

/// On x86-64 an int is returned where a pointer is.
FPN_REPLACE int thrd_create(thrd_t *Handle, thrd_start_t Function,
                            void *Argument) {
  FPN_NEXT<int(thrd_t *, void *(*)(void *), void *)> Next("thrd_create");
  return launch(__builtin_bit_cast(void *(*)(void *), Function), Argument,
                thrd_nomem,
                [&](Launch *Plan) { return Next(Handle, runThread, Plan); });
}
