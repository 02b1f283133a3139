#include "interpose/release.h"

#include "interpose/startup.h"
#include "report/history.h"
#include "track/deferred.h"
#include "track/quarantine.h"
#include "track/roots.h"
#include "track/store_buffer.h"
#include "track/values.h"

#include <errno.h>

namespace fpn {
namespace {

bool couldBeStart(uptr Address) {
  const Object Home = objectAt(Address);
  const uptr Offset = Address - Home.begin();
  return load(Home.state()) != NeverUsed &&
         (Offset == 0 ||
          (__fpn_heap_layout.has_offsets != 0 && Offset < WordSize));
}

bool isFreedStart(uptr Pointer) {
  if (isNullifiedByFpn(Pointer))
    return Settings.RegionIndex || couldBeStart(Pointer ^ NullifiedBit);
  if (UserHeap.contains(Pointer))
    return !objectAt(Pointer).isLive() && couldBeStart(Pointer);
  return Settings.RegionIndex && region_index::wasAllocated(Pointer) &&
         liveBufferAt(Pointer).Size == 0;
}

[[noreturn]] FPN_NOINLINE void refuse(uptr Pointer, Call From) {
  stopAtFree(isFreedStart(Pointer) ? FPN_STOP_DOUBLE_FREE
                                   : FPN_STOP_INVALID_FREE,
             Pointer, From);
}

/// Of two threads that free one object, only one succeeds.
FPN_INLINE bool claim(Object Victim, u8 Expected) {
  const u8 Next = LinkedMode == LinkMode::Prevent ? Quarantined : Freed;
  if (!isSingleThreaded())
    return compareAndSwap(Victim.state(), Expected, Next);
  if (FPN_UNLIKELY(Victim.state() != Expected))
    return false;
  Victim.state() = Next;
  return true;
}

/// `AskIndex` nullifies the registered pointers into `Victim`.
template <class Work>
FPN_INLINE void nullifyAll(Thread &T, Range Victim, uptr Sp, Work AskIndex) {
  const Section Scope(T);
  T.EntrySp = Sp;
  if (T.Buffered != 0)
    settleBuffer(T, Victim);
  markRoots(T, Victim);
  AskIndex();
}

FPN_INLINE void nullifyOwn(Thread &T, Object Victim, Range Bytes, uptr Sp) {
  clearObjectStatus(Bytes);
  nullifyAll(
      T, Bytes, Sp, [&]() __attribute__((always_inline)) {
        object_index::nullifyObject(T, Victim, Bytes);
      });
}

void reuse(Thread &T, Range Buffer) {
  if (UserHeap.contains(Buffer.Begin))
    return T.Cache.put(objectAt(Buffer.Begin));
  const int SavedErrno = errno;
  const bool WasInside = exchange(T.InForeignHeap, true);
  ForeignHeap->Free(pointerTo(Buffer.Begin));
  store(T.InForeignHeap, WasInside);
  errno = SavedErrno;
}

bool claimAny(Thread &T, uptr Pointer, Range Buffer) {
  if (UserHeap.contains(Pointer))
    return claim(objectAt(Pointer), Live + (Pointer - Buffer.Begin));
  const Section Scope(T);
  return region_index::removeBuffer(T, Buffer);
}

void nullifyAny(Thread &T, Range Buffer, uptr Sp) {
  if (T.Buffered != 0) {
    // Apart, so that it counts as registration.
    const Section Scope(T);
    drainBuffer(T);
  }
  const Stopwatch Timer(T.Counts.NullificationTicks);
  if (!Settings.RegionIndex)
    return nullifyOwn(T, objectAt(Buffer.Begin), Buffer, Sp);
  clearStatus(Buffer);
  if (!UserHeap.contains(Buffer.Begin))
    nullifyAll(T, Buffer, Sp, [&] { region_index::nullify(T, Buffer); });
}

void releaseNow(Thread &T, uptr Pointer, uptr Sp, Call From) {
  const Range Buffer = checkedBufferOf(Pointer, From);
  if (!claimAny(T, Pointer, Buffer))
    refuse(Pointer, From);
  ++T.Counts.Frees;
  if (Settings.History != 0)
    recordFree(T, Buffer, From.ReturnAddress);
  if (LinkedMode == LinkMode::Prevent) {
    quarantine(T, Buffer.Size);
    if (Settings.Audit == 1)
      sweepNow(T);
    return;
  }
  if (LinkedMode == LinkMode::Detect)
    nullifyAny(T, Buffer, Sp);
  if (Settings.History != 0)
    delayReuse(T, Buffer, reuse);
  else
    reuse(T, Buffer);
}

FPN_NOINLINE void releaseSlowly(uptr Pointer, uptr Sp, Call From) {
  ensureStarted();
  const CurrentThread T;
  if (T->isBusy()) {
    if ((Pointer & NullifiedBit) != 0)
      refuse(Pointer, From);
    return defer(T, Pointer | NullifiedBit);
  }
  finishDeferred(T, [](void *Deferred) {
    releaseNow(*Self, addressOf(Deferred), FPN_CALLER_SP(),
               {"free", FPN_CALLER_PC()});
  });
  releaseNow(T, Pointer, Sp, From);
}

} // namespace

Range checkedBufferOf(uptr Pointer, Call From) {
  if (FPN_LIKELY(UserHeap.contains(Pointer))) {
    const Object Home = objectAt(Pointer);
    if (FPN_LIKELY(load(Home.state()) == Live + (Pointer - Home.begin())))
      return Home.range();
  } else if (const Range Buffer = liveBufferAt(Pointer);
             Buffer.Begin == Pointer) {
    return Buffer;
  }
  refuse(Pointer, From);
}

FPN_INLINE static void releaseInline(uptr Pointer, uptr Sp, Call From) {
  Thread *T = PlainSelf;
  if (FPN_UNLIKELY(T == nullptr || !UserHeap.contains(Pointer) || T->isBusy() ||
                   T->Deferred.Count != 0))
    return releaseSlowly(Pointer, Sp, From);
  const Object Victim = objectAt(Pointer);
  const Range Bytes = Victim.range();
  // Before the claim, which with threads waits for every earlier access.
  if (LinkedMode == LinkMode::Detect) {
    __builtin_prefetch(&object_index::entryOf(Victim));
    __builtin_prefetch(&statusOfWord(Pointer));
  }
  if (FPN_UNLIKELY(Bytes.Begin != Pointer || !claim(Victim, Live)))
    return releaseSlowly(Pointer, Sp, From);
  if (LinkedMode == LinkMode::Prevent)
    return quarantine(*T, Bytes.Size);
  if (LinkedMode == LinkMode::Detect)
    nullifyOwn(*T, Victim, Bytes, Sp);
  T->Cache.put(Victim);
}

void release(uptr Pointer, uptr Sp, Call From) {
  releaseInline(Pointer, Sp, From);
}

} // namespace fpn

using namespace fpn;

FPN_EXPORT void __libc_free(void *Pointer) {
  if (Pointer != nullptr)
    releaseInline(addressOf(Pointer), FPN_CALLER_SP(),
                  {"free", FPN_CALLER_PC()});
}
FPN_REPLACE void free(void *) noexcept __attribute__((alias("__libc_free")));

FPN_EXPORT void *__fpn_pool_free(void *Pointer, size_t Size) {
  Range Part = {addressOf(Pointer), Size};
  if (isNullifiedByFpn(Part.Begin))
    stopAtFree(FPN_STOP_DOUBLE_FREE, Part.Begin,
               {"fpn_pool_free", FPN_CALLER_PC()});
  const Range Whole = liveBufferAt(Part.Begin);
  const CurrentThread T;
  if (LinkedMode != LinkMode::Detect || Whole.Size == 0 || Size == 0 ||
      T->isBusy())
    return Pointer;
  Part.Size = min(Size, Whole.end() - Part.Begin);
  clearStatus(Part);
  // The pool's own pointer to its memory has the address of its first object.
  if (Part.Begin == Whole.Begin)
    Part = {Part.Begin + 1, Part.Size - 1};
  nullifyAll(T, Part, FPN_CALLER_SP(), [&] { nullifyPart(T, Part); });
  return Pointer;
}

FPN_EXPORT void __fpn_untrack(uptr Address, uptr Size) {
  clearStatus({Address, Size});
}

FPN_EXPORT void __fpn_sweep() {
  if (const CurrentThread T; LinkedMode == LinkMode::Prevent && !T->isBusy())
    sweepNow(T);
}

/// Before each access by code that was compiled with --fpn-audit.
FPN_EXPORT void __fpn_audit(uptr Address) {
  if (Settings.Audit == 0 || !UserHeap.contains(Address))
    return;
  if (const u8 State = load(objectAt(Address).state());
      State == Quarantined || State == Condemned)
    stopAtPreventedUse(Address, FPN_CALLER_PC());
}
