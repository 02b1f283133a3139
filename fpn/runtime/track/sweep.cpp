// With threads, a pointer cannot escape by moving. While the sweep runs, every
// pointer store pins its target. A pointer that was read before its slot was
// nullified is then either stored, or still in a register or on a stack when
// those are read, which comes last.
#include "track/sweep.h"

#include "track/cards.h"
#include "track/handshake.h"
#include "track/nullify.h"
#include "track/pins.h"

namespace fpn {
namespace {

FPN_NOINLINE void sweepSlot(Thread &T, uptr Slot) {
  if (const uptr Value = tryLoad(Slot);
      UserHeap.contains(Value) && load(objectAt(Value).state()) == Condemned &&
      !isInRuntimeFrame(T, Slot))
    nullifySlot(Slot, Value);
}

FPN_NOINLINE void sweepCarefully(Thread &T, Range Bytes) {
  forEachStatusInPage(Bytes, [&](uptr Word, u8 Status) {
    if ((Status & Frozen) == 0)
      sweepSlot(T, slotOf(Word, Status));
  });
}

/// With no branch: many words with a status have since been set to null.
FPN_INLINE bool mayBeCondemned(uptr Value, Range Heap) {
  return objectAtOffset(min(Value - Heap.Begin, Heap.Size - 1)).state() ==
         Condemned;
}

/// Bit I of `Marked` chooses word I of the stride at `Begin`.
FPN_INLINE void sweepStride(Thread &T, uptr Begin, const StatusStride &Statuses,
                            u64 Marked) {
  if (FPN_UNLIKELY(Statuses.hasAnyOf(Frozen | Misalignment) ||
                   !isReadable(Begin)))
    return sweepCarefully(T, {Begin, StatusStride::Bytes});
  const Range Heap = UserHeap;
  T.Counts.WordsScanned += __builtin_popcountll(Marked);
  for (; Marked != 0; Marked &= Marked - 1)
    if (const uptr *Word = pointerTo<uptr>(Begin) + lowestBit(Marked);
        FPN_UNLIKELY(mayBeCondemned(*Word, Heap)))
      sweepSlot(T, addressOf(Word));
}

/// By single instructions, which cannot undo a signal handler's change.
FPN_INLINE void clearRecent(uptr Stride) {
  for (uptr Block = Stride; Block < Stride + StatusStride::Bytes;
       Block += BlockSize)
    __asm__ volatile("andq %1, %0"
                     : "+m"(reinterpret_cast<u64 &>(statusOfWord(Block)))
                     : "r"(~inEachByte(Recent))
                     : "cc", "memory");
}

/// Sweeps the words whose status has `Bit`.
template <StatusBits Bit> void sweepWordsWith(Thread &T, Range Bytes) {
  const Section Scope(T);
  for (uptr Begin = Bytes.Begin; Begin < Bytes.end();
       Begin += StatusStride::Bytes) {
    const StatusStride Statuses(Begin);
    if (const u64 Marked = Statuses.wordsWith<Bit>()) {
      if (Bit == Recent)
        clearRecent(Begin);
      sweepStride(T, Begin, Statuses, Marked);
    }
  }
}

void sweepPointers(Thread &T, Reach Wanted) {
  if (Wanted == Reach::RecentPointers) {
    while (const uptr Card = takeCard())
      sweepWordsWith<Recent>(T, {Card, CardSize});
    return;
  }
  const u32 LastPage = lastPageNumber();
  for (u32 Number = 1; Number <= LastPage; ++Number)
    sweepWordsWith<HoldsPointer>(T, {pageWithNumber(Number), SlotPageSize});
}

} // namespace

void sweep(Thread &T, Reach Wanted) {
  T.EntrySp = FPN_CALLER_SP();
  const bool Threaded = !isSingleThreaded();
  // Also for this thread's signal handlers.
  store(barrierWords().Settled, SeeingAll);
  if (Threaded)
    synchronizeThreads(T);
  sweepPointers(T, Wanted);
  if (Threaded) {
    pinFromOtherThreads(T);
    SuspendedStack::pinFromAll(T);
  }
  store(barrierWords().Settled, MarkingOnly);
}

} // namespace fpn
