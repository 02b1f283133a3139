#include "track/pins.h"

#include "base/guarded_access.h"

namespace fpn {
namespace {

constexpr uptr SystemCallCost = PageSize;

uptr pinFromWords(Range Bytes) {
  // Locals can be unaligned too, but compilers spill to aligned places only.
  for (uptr Word = roundUp(Bytes.Begin, WordSize);
       Word + WordSize <= Bytes.end(); Word += WordSize)
    pin(tryLoad(Word));
  return Bytes.Size;
}

bool isResident(uptr Page) {
  u8 Residence = 0;
  return systemCall(SYS_mincore, Page, PageSize, addressOf(&Residence)) == 0 &&
         (Residence & 1) != 0;
}

/// For a stack whose pointer is unknown: all that was ever used.
uptr pinFromUsedPart(Range Stack) {
  constexpr unsigned LongestGap = 256;
  unsigned Gap = 0;
  uptr Cost = 0;
  for (uptr Page = roundUp(Stack.end(), PageSize);
       Page > Stack.Begin && Gap < LongestGap; Cost += SystemCallCost) {
    Page -= PageSize;
    Gap = isResident(Page) ? 0 : Gap + 1;
    if (Gap == 0)
      Cost += pinFromWords({Page, PageSize});
  }
  return Cost;
}

/// For a stack whose end is unknown: a signal's, or a foreign coroutine's.
uptr pinAbove(uptr Sp) {
  const uptr End =
      UserHeap.contains(Sp) ? objectAt(Sp).range().end() : Sp + 8 * MiB;
  uptr Cost = 0;
  for (uptr Begin = Sp; Begin < End && isResident(roundDown(Begin, PageSize));
       Begin = roundDown(Begin, PageSize) + PageSize)
    Cost +=
        SystemCallCost +
        pinFromWords(
            {Begin, min(End, roundDown(Begin, PageSize) + PageSize) - Begin});
  return Cost;
}

SpinLock SuspendedLock;

} // namespace

uptr pinFromStack(const Thread &T, uptr Sp) {
  const Range Moving = T.Moving;
  const uptr Step = barrierWords().WatchSize == UINTPTR_MAX ? 1 : WordSize;
  for (uptr Slot = roundUp(Moving.Begin, Step); Slot + WordSize <= Moving.end();
       Slot += Step)
    pin(tryLoad(Slot));
  return T.Stack.contains(Sp) ? pinFromWords({Sp, T.Stack.end() - Sp})
                              : pinAbove(Sp) + pinFromUsedPart(T.Stack);
}

FPN_NOINLINE uptr pinFromOwnStack(const Thread &T) {
  __builtin_unwind_init(); // Saves the callers' registers in this frame.
  uptr Sp = 0;
  __asm__ volatile("mov %%rsp, %0" : "=r"(Sp));
  const uptr Cost = pinFromStack(T, Sp);
  __asm__ volatile("" ::: "memory"); // No tail call, which would pop them.
  return Cost;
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
  uptr Cost = 0;
  for (Record *Next = Record::First; Next != nullptr;) {
    Record *Each = Next;
    Next = Each->Next;
    if (Each->isAbandoned()) {
      Each->unlink();
      Each->Owner = nullptr;
      T.Cache.freeInternal(Each);
    } else {
      Cost += SystemCallCost + pinFromWords(Each->Frames);
    }
  }
  return Cost;
}

bool SuspendedStack::tryLock() { return SuspendedLock.lockPatiently(); }
void SuspendedStack::unlock() { SuspendedLock.unlock(); }

} // namespace fpn
