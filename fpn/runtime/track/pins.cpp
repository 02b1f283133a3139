#include "track/pins.h"

#include "base/guarded_access.h"

namespace fpn {
namespace {

void pinFromWords(Range Bytes) {
  // Locals can be unaligned too, but compilers spill to aligned places only.
  for (uptr Word = roundUp(Bytes.Begin, WordSize);
       Word + WordSize <= Bytes.end(); Word += WordSize)
    pin(tryLoad(Word));
}

bool isResident(uptr Page) {
  u8 Residence = 0;
  return systemCall(SYS_mincore, Page, PageSize, addressOf(&Residence)) == 0 &&
         (Residence & 1) != 0;
}

/// For a stack whose pointer is unknown: all that was ever used.
void pinFromUsedPart(Range Stack) {
  constexpr unsigned LongestGap = 256;
  unsigned Gap = 0;
  for (uptr Page = roundUp(Stack.end(), PageSize);
       Page > Stack.Begin && Gap < LongestGap;) {
    Page -= PageSize;
    Gap = isResident(Page) ? 0 : Gap + 1;
    if (Gap == 0)
      pinFromWords({Page, PageSize});
  }
}

/// For a stack whose end is unknown: a signal's, or a foreign coroutine's.
void pinAbove(uptr Sp) {
  const uptr End =
      UserHeap.contains(Sp) ? objectAt(Sp).range().end() : Sp + 8 * MiB;
  for (uptr Begin = Sp; Begin < End && isResident(roundDown(Begin, PageSize));
       Begin = roundDown(Begin, PageSize) + PageSize)
    pinFromWords(
        {Begin, min(End, roundDown(Begin, PageSize) + PageSize) - Begin});
}

SpinLock SuspendedLock;

} // namespace

void pinFromStack(const Thread &T, uptr Sp) {
  if (T.Stack.contains(Sp)) {
    pinFromWords({Sp, T.Stack.end() - Sp});
  } else {
    pinAbove(Sp);
    pinFromUsedPart(T.Stack);
  }
  const Range Moving = T.Moving;
  const uptr Step = barrierWords().WatchSize == UINTPTR_MAX ? 1 : WordSize;
  for (uptr Slot = roundUp(Moving.Begin, Step); Slot + WordSize <= Moving.end();
       Slot += Step)
    pin(tryLoad(Slot));
}

FPN_NOINLINE void pinFromOwnStack(const Thread &T) {
  __builtin_unwind_init(); // Saves the callers' registers in this frame.
  uptr Sp = 0;
  __asm__ volatile("mov %%rsp, %0" : "=r"(Sp));
  pinFromStack(T, Sp);
  __asm__ volatile("" ::: "memory"); // No tail call, which would pop them.
}

uptr pinFromOwnStacks(Thread &T) {
  const uptr Sp = FPN_CALLER_SP();
  pinFromOwnStack(T);
  return SuspendedStack::pinFromAll(T) +
         (T.Stack.contains(Sp) ? T.Stack.end() - Sp : 0);
}

struct SuspendedStack::Record {
  Record *Next;
  Record *Previous;
  SuspendedStack *Owner;
  Range Frames;

  static inline Record *First;

  void unlink() {
    (Previous != nullptr ? Previous->Next : First) = Next;
    if (Next != nullptr)
      Next->Previous = Previous;
  }

  bool isAbandoned() const {
    const uptr Cookie = addressOf(&Owner->Listed);
    if (UserHeap.contains(Cookie)
            ? !objectAt(Cookie).isLive()
            : systemCall(SYS_msync, roundDown(Cookie, PageSize), PageSize) != 0)
      return true;
    return tryLoad(Cookie) != addressOf(this);
  }
};

SuspendedStack::SuspendedStack(Thread &T) {
  if (LinkedMode != LinkMode::Prevent || !T.Stack.contains(addressOf(this)))
    return;
  auto *Fresh = static_cast<Record *>(T.Cache.allocateInternal(CacheLine));
  const ScopedLock Guard(SuspendedLock);
  *Fresh = {Record::First,
            nullptr,
            this,
            {addressOf(this), T.Stack.end() - addressOf(this)}};
  if (Record::First != nullptr)
    Record::First->Previous = Fresh;
  Record::First = Fresh;
  Listed = Fresh;
}

SuspendedStack::~SuspendedStack() {
  Record *Own = Listed;
  if (Own == nullptr)
    return;
  const CurrentThread T;
  const ScopedLock Guard(SuspendedLock);
  // A context can be resumed twice, or be copied away and back.
  if (Own->Owner != this)
    return;
  // A sweep may have read this thread's other stack and not yet this one.
  if (load(barrierWords().Settled) == SeeingAll)
    pinFromWords(Own->Frames);
  Own->unlink();
  Own->Owner = nullptr;
  T->Cache.freeInternal(Own);
}

uptr SuspendedStack::pinFromAll(Thread &T) {
  const ScopedLock Guard(SuspendedLock);
  uptr Bytes = 0;
  for (Record *Next = Record::First; Next != nullptr;) {
    Record *Each = Next;
    Next = Each->Next;
    if (Each->isAbandoned()) {
      Each->unlink();
      Each->Owner = nullptr;
      T.Cache.freeInternal(Each);
    } else {
      pinFromWords(Each->Frames);
      Bytes += Each->Frames.Size;
    }
  }
  return Bytes;
}

void SuspendedStack::lock() { SuspendedLock.lock(); }
void SuspendedStack::unlock() { SuspendedLock.unlock(); }

} // namespace fpn
