// Per-thread state. Records are reused but never unmapped or unlinked, so any
// thread can walk the list without a lock.
//
// Lock order: sweep < section < index locks < heap areas.
#pragma once

#include "base/random.h"
#include "base/spin_lock.h"
#include "heap/thread_cache.h"
#include "track/counters.h"
#include "track/status.h"

namespace fpn {

/// Work that a signal handler left because it had interrupted a section.
struct DeferredWork {
  static constexpr u32 Capacity = 1024;
  u32 Count;
  /// Slots to register; or, with the top bit set, pointers to free.
  uptr Items[Capacity];
};

/// Starts zeroed, and is never constructed.
struct Thread {
  static constexpr u32 BufferCapacity = 1024;

  /// Odd while the thread is in a Section.
  u32 Epoch;
  u32 Buffered;
  /// Frees that have looked through the buffer since it was last drained.
  u32 BufferScans;
  /// The stack that it runs on, or empty if that is unknown.
  Range Stack;
  /// The stack that it started on.
  Range Home;
  /// The thread has given no slot of Stack below this a status.
  uptr StackLow;
  /// The runtime's frames lie below this while it frees.
  uptr EntrySp;
  /// The index lock that it holds, for a jump out of a signal handler.
  SpinLock *HeldLock;
  uptr RootDebt;
  /// Quarantined, and not yet in the shared count.
  uptr FreedBytes;
  /// The destination of a memmove whose statuses are not yet copied.
  Range Moving;
  bool MayOffset;
  bool InHistory;
  /// The system's allocator is running; what it allocates comes from our heap.
  /// A signal handler must then enter no Section: fork needs the allocator's
  /// lock.
  bool InForeignHeap;
  Random Offsets;
  Counters Counts;

  // What other threads read.
  alignas(CacheLine) Thread *Next;
  /// Null unless the thread is alive and has a root stack.
  FpnRootCursor *Cursor;
  /// Root slots below this are registered, and frees do not scan them.
  uptr Watermark;
  uptr RootWindow;
  u32 InUse;
  u32 Tid;
  /// For reports: the main thread is 0.
  u32 Number;
  /// For sweeps: see handshake.h.
  alignas(CacheLine) u32 Handshake;
  uptr ParkedSp;

  /// Each nested signal handler can overshoot by one.
  alignas(CacheLine) uptr Buffer[BufferCapacity + 64];
  ThreadCache Cache;
  DeferredWork Deferred;

  bool isBusy() const { return (Epoch & 1) != 0; }
  void setStack(Range Bytes) {
    Stack = Bytes;
    StackLow = Bytes.end();
  }
  void setHome(Range Bytes) { setStack(Home = Bytes); }
};

/// Null before the thread first needs it, and after the thread's exit.
extern FPN_THREAD_LOCAL Thread *Self;
/// Self, unless an option calls for more than malloc's and free's fast paths.
extern FPN_THREAD_LOCAL Thread *PlainSelf;

Thread *firstThread();

/// `OnExit` runs as a thread ends, before its record is given up.
void initThreads(void (*OnExit)(Thread &));
void leaveFastPaths();
bool hasExited();

/// This thread's record. One that has exited borrows a record for the scope.
class CurrentThread {
public:
  CurrentThread() : Record(Self) {
    if (FPN_UNLIKELY(Record == nullptr))
      attach();
  }
  ~CurrentThread() {
    if (FPN_UNLIKELY(Borrowed))
      giveBack();
  }
  CurrentThread(const CurrentThread &) = delete;
  CurrentThread &operator=(const CurrentThread &) = delete;

  operator Thread &() const { return *Record; }
  Thread *operator->() const { return Record; }

private:
  Thread *Record;
  bool Borrowed = false;

  void attach();
  void giveBack();
};

extern u32 SectionsPaused;
void awaitResumedSections(Thread &T);

/// Covers all use of an index and all scanning of the program's memory. It does
/// not nest. With threads, entering is a full fence.
class Section {
public:
  FPN_INLINE explicit Section(Thread &T) : T(T) {
    store(T.Epoch, T.Epoch + 1);
    signalFence();
    if (!isSingleThreaded()) {
      fence();
      if (FPN_UNLIKELY(load(SectionsPaused) != 0))
        awaitResumedSections(T);
    }
  }
  FPN_INLINE ~Section() { store(T.Epoch, T.Epoch + 1); }
  Section(const Section &) = delete;
  Section &operator=(const Section &) = delete;

private:
  Thread &T;
};

/// Holds a lock of an index, unless there is only one thread.
class IndexLock {
public:
  IndexLock(Thread &T, SpinLock &Lock) : T(T) {
    if (!isSingleThreaded()) {
      Lock.lock();
      T.HeldLock = &Lock;
    }
  }
  ~IndexLock() { release(T); }
  IndexLock(const IndexLock &) = delete;
  IndexLock &operator=(const IndexLock &) = delete;

  static void release(Thread &T) {
    if (SpinLock *Held = T.HeldLock) {
      T.HeldLock = nullptr;
      Held->unlock();
    }
  }

private:
  Thread &T;
};

/// Returns once the sections that other threads are in have ended.
void waitForSections();
/// For fork: keeps other threads out of sections.
void pauseSections();
void resumeSections();
/// For a signal handler that jumps out of the section that it interrupted.
void abandonSection(Thread &T);

/// In the child of a fork: gives up the records of the threads that are gone.
void forgetOtherThreads();

/// Forgets the pointers in frames below `Sp`, which were left without a return.
void clearDeadFrames(Thread &T, uptr Sp);

} // namespace fpn
