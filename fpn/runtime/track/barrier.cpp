#include "track/barrier.h"

#include "track/recorder.h"

namespace fpn {
namespace {

FPN_INLINE void trackStored(uptr Slot, uptr Value) {
  if (FPN_UNLIKELY(Slot % WordSize != 0 || !mayBeHeap(Value))) {
    clearStatus({Slot, WordSize});
    if (!mayBeHeap(Value))
      return;
  }
  const CurrentThread T;
  Recorder(T).run([&](auto Record) { Record(Slot, Value); });
}

FPN_KEEPS_REGISTERS FPN_NOINLINE void storeSlowly(uptr Slot, uptr Value) {
  trackStored(Slot, Value);
}

/// Calls that may be due only to the watch. It is reviewed when this wraps.
FPN_THREAD_LOCAL u8 Clears;
FPN_KEEPS_REGISTERS FPN_NOINLINE void reviewWatch(uptr, uptr) { relaxWatch(); }

FPN_KEEPS_REGISTERS FPN_NOINLINE void clearSlowly(uptr Address, uptr Size) {
  clearStatus({Address, Size});
  if (++Clears == 0)
    relaxWatch();
}

FPN_KEEPS_REGISTERS FPN_NOINLINE void forgetSlot(uptr Slot, uptr Value) {
  auto &Status = throughSegment<u8>(Slot >> FPN_STATUS_SHIFT);
  if (FPN_UNLIKELY((Status & Misalignment) != 0)) [[clang::musttail]]
    return storeSlowly(Slot, Value);
  if (Status != 0)
    Status = 0;
  else if (FPN_UNLIKELY(++Clears == 0)) [[clang::musttail]]
    return reviewWatch(Slot, Value);
}

/// `Slot` is aligned and has its status. Takes no lock, so it needs no Section.
FPN_KEEPS_REGISTERS FPN_NOINLINE void registerAmongThreads(uptr Slot,
                                                           uptr Value) {
  if (!object_index::registerWithOneFence(objectAt(Value), blockIdOf(Slot)))
      [[clang::musttail]]
    return storeSlowly(Slot, Value);
}

} // namespace

void trackPointer(uptr Slot, uptr Value) { trackStored(Slot, Value); }
} // namespace fpn

using namespace fpn;

/// After a store of the pointer `Value`. The common cases call nothing and
/// reach the table through GS, so that they have few registers to keep.
FPN_EXPORT FPN_KEEPS_REGISTERS void __fpn_store(uptr Slot, uptr Value) {
  if (FPN_UNLIKELY(Slot % WordSize != 0)) [[clang::musttail]]
    return storeSlowly(Slot, Value);
  auto &Status = throughSegment<u8>(Slot >> FPN_STATUS_SHIFT);
  if (FPN_UNLIKELY(Value - throughSegment<uptr>(FPN_GS_HEAP_BEGIN) >=
                   throughSegment<uptr>(FPN_GS_HEAP_SIZE))) [[clang::musttail]]
    return forgetSlot(Slot, Value);
  Thread *T = Self;
  if (FPN_UNLIKELY(T == nullptr)) [[clang::musttail]]
    return storeSlowly(Slot, Value);
  // A slot that has a status has been through markSlot.
  if (Status == 0 &&
      FPN_UNLIKELY(
          pageNumberOf(Slot) == 0 || ((&Status)[1] & Misalignment) != 0 ||
          (Slot < T->StackLow && Slot >= T->Stack.Begin))) [[clang::musttail]]
    return storeSlowly(Slot, Value);
  auto &Mode = throughSegment<volatile u8>(FPN_GS_SETTLED);
  if (Mode == Buffering &&
      FPN_LIKELY(!T->isBusy() && T->Buffered < Thread::BufferCapacity)) {
    // One instruction, so that a signal handler's stores get other places.
    u32 Place = 1;
    __asm__ volatile("xaddl %0, %1" : "+r"(Place), "+m"(T->Buffered));
    T->Buffer[Place] = Slot;
    Status = Buffering;
    return;
  }
  if (Mode == MarkingOnly && FPN_LIKELY(isCardListed(Slot))) {
    signalFence();
    Status = MarkingOnly;
    signalFence();
    if (FPN_LIKELY(isCardListed(Slot) && Mode == MarkingOnly))
      return;
  } else if (Mode == SeeingAll && LinkedMode == LinkMode::Detect &&
             PlainSelf != nullptr && !T->isBusy()) {
    if (Status != HoldsPointer)
      Status = HoldsPointer;
    [[clang::musttail]] return registerAmongThreads(Slot, Value);
  }
  [[clang::musttail]] return storeSlowly(Slot, Value);
}

/// After data has been stored, or before a local variable goes away.
FPN_EXPORT FPN_KEEPS_REGISTERS void __fpn_clear(uptr Address, uptr Size) {
  auto &Status = throughSegment<u8>(Address >> FPN_STATUS_SHIFT);
  if (FPN_UNLIKELY(Size - 1 >= WordSize - Address % WordSize ||
                   (Status & Misalignment) != 0)) [[clang::musttail]]
    return clearSlowly(Address, Size);
  if (Status != 0)
    Status = 0;
  else if (FPN_UNLIKELY(++Clears == 0)) [[clang::musttail]]
    return reviewWatch(Address, Size);
}

/// The same for sizes that only the running program knows.
FPN_EXPORT void __fpn_filled(uptr Address, uptr Size) {
  if (Size != 0 && Address < AddressSpaceEnd && hasStatus({Address, Size}))
    clearStatus({Address, Size});
}

/// After a library has written `Count` pointers at `Slots`, which may be null.
FPN_EXPORT void __fpn_written(uptr Slots, uptr Count) {
  if (Slots == 0 || Slots >= AddressSpaceEnd)
    return;
  for (uptr Slot = Slots; Slot < Slots + Count * WordSize; Slot += WordSize)
    if (statusOfSlot(Slot) != barrierWords().Settled)
      if (const uptr Value = tryLoad(Slot); mayBeHeap(Value))
        __fpn_store(Slot, Value);
}

/// After libstdc++ has linked or unlinked a list node, {next, previous}.
FPN_EXPORT void __fpn_relinked(const uptr *Node) {
  __fpn_written(loadUnaligned<uptr>(Node) + WordSize, 1);
  __fpn_written(loadUnaligned<uptr>(Node + 1), 1);
}

/// In a landing pad: the frames below did not return.
FPN_EXPORT void __fpn_unwound() {
  if (Self != nullptr)
    clearDeadFrames(*Self, FPN_CALLER_SP());
}
