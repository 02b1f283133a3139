#include "track/barrier.h"

#include "track/cards.h"
#include "track/index.h"
#include "track/pins.h"

FPN_EXPORT FPN_KEEPS_REGISTERS void __fpn_store(fpn::uptr Slot,
                                                fpn::uptr Value);

namespace fpn {
namespace {

FPN_INLINE void registerStored(Thread &T, uptr Slot) {
  if (const uptr Value = tryLoad(Slot); mayBeHeap(Value))
    registerSlot(T, Slot, Value);
}

FPN_INLINE bool isPending(uptr Slot) {
  return statusOfSlot(Slot) == (Buffering | Slot % WordSize);
}

constexpr u32 BatchSize = 64;

/// In rounds, so that the cache misses of many entries overlap.
FPN_INLINE void registerBatch(Thread &T, const uptr *Slots, u32 Count) {
  struct {
    Object Target;
    BlockId Id;
  } Work[BatchSize];
  u32 Left = 0;
  for (const uptr *Next = Slots; Next != Slots + Count; ++Next) {
    const uptr Slot = *Next;
    if (!isPending(Slot))
      continue;
    // A signal handler's store is either buffered anew or read after this.
    store(statusOfSlot(Slot), HoldsPointer | Slot % WordSize);
    const uptr Value = tryLoad(Slot);
    if (FPN_UNLIKELY(Settings.RegionIndex)) {
      region_index::registerSlot(T, Slot, Value);
    } else if (UserHeap.contains(Value)) {
      const Object Target = objectAt(Value);
      __builtin_prefetch(&object_index::entryOf(Target));
      Work[Left++] = {Target, blockIdOf(topByteOf(Slot))};
    }
  }
  u32 Full = 0;
  for (u32 I = 0; I < Left; ++I) {
    if (!object_index::registerQuickly(T, Work[I].Target, Work[I].Id)) {
      object_index::prefetchForFullEntry(Work[I].Target, Work[I].Id);
      Work[Full++] = Work[I];
    }
  }
  for (u32 I = 0; I < Full; ++I)
    object_index::addToFullEntry(T, Work[I].Target, Work[I].Id);
}

FPN_INLINE void bufferSlot(Thread &T, uptr Slot, u8 Status) {
  if (statusOfSlot(Slot) == (Status | Pending))
    return;
  if (FPN_UNLIKELY(T.Buffered >= Thread::BufferCapacity))
    drainBuffer(T);
  markSlot(T, Slot, Status | Pending);
  T.Buffer[T.Buffered++] = Slot;
}

/// How a run of pointer stores is recorded: chosen once, and held for the run.
class Recorder {
public:
  FPN_INLINE explicit Recorder(Thread &T) : T(T) {}

  template <class Work> FPN_INLINE void run(Work Record) {
    if (LinkedMode == LinkMode::Prevent) {
      Record([&](uptr Slot, uptr Value) {
        markSlot(T, Slot, statusFor(Slot) | Recent);
        if (signalFence(); !isCardListed(topByteOf(Slot)))
          listCard(T, topByteOf(Slot));
        tellAnySweep(Slot, Value);
      });
    } else if (FPN_UNLIKELY(T.isBusy())) {
      Record([&](uptr Slot, uptr) {
        markSlot(T, Slot, statusFor(Slot));
        defer(T, Slot);
      });
    } else if (barrierWords().Settled == Buffering) {
      const Section Scope(T);
      Record([&](uptr Slot, uptr) { bufferSlot(T, Slot, statusFor(Slot)); });
    } else {
      const Section Scope(T);
      const Stopwatch Timer(T.Counts.RegistrationTicks);
      Record([&](uptr Slot, uptr Value) { registerNow(Slot, Value); });
    }
  }

private:
  Thread &T;

  static FPN_INLINE u8 statusFor(uptr Slot) {
    return HoldsPointer | Slot % WordSize;
  }

  FPN_INLINE void registerNow(uptr Slot, uptr Value) {
    const u8 Status = statusFor(Slot);
    if (statusOfSlot(Slot) != Status) {
      markSlot(T, Slot, Status);
      // Whoever finds the block stale must have been able to see the status.
      if (!isSingleThreaded())
        fence();
    }
    registerSlot(T, Slot, Value);
  }
};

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
FPN_KEEPS_REGISTERS FPN_NOINLINE void clearSlowly(uptr Address, uptr Size) {
  clearStatus({Address, Size});
}

/// Each time that it wraps around is a time to ask whether they can stop.
FPN_THREAD_LOCAL u8 NeedlessClears;
FPN_KEEPS_REGISTERS FPN_NOINLINE void reviewWatch(uptr, uptr) { relaxWatch(); }

FPN_KEEPS_REGISTERS FPN_NOINLINE void forgetSlot(uptr Slot, uptr Value) {
  auto &Status = throughSegment<u8>(Slot >> FPN_STATUS_SHIFT);
  if (FPN_UNLIKELY((Status & Misalignment) != 0)) [[clang::musttail]]
    return storeSlowly(Slot, Value);
  if (Status != 0)
    Status = 0;
}

/// `Slot` is aligned and has its status. Takes no lock, so it needs no Section.
FPN_KEEPS_REGISTERS FPN_NOINLINE void registerAmongThreads(uptr Slot,
                                                           uptr Value) {
  if (!object_index::registerWithOneFence(objectAt(Value), blockIdOf(Slot)))
      [[clang::musttail]]
    return storeSlowly(Slot, Value);
}

struct Copy {
  uptr To;
  uptr From;
  uptr Size;

  /// The slot of the copy whose top byte is in `Word`, or zero.
  FPN_INLINE uptr slotEndingIn(uptr Word) const {
    const uptr Source = Word - To + From;
    uptr SourceWord = roundDown(Source, WordSize);
    for (; SourceWord < Source + WordSize; SourceWord += WordSize) {
      const u8 Status = statusOfWord(SourceWord);
      const uptr Slot = slotOf(SourceWord, Status);
      if (Status != 0 && topByteOf(Slot) - Source < WordSize &&
          Slot - From <= Size - WordSize)
        return Slot - From + To;
    }
    return 0;
  }

  template <class Record>
  FPN_INLINE void carryWord(uptr Word, Record RecordPointer) const {
    if (const uptr Slot = slotEndingIn(Word)) {
      const uptr Value = loadUnaligned<uptr>(pointerTo(Slot));
      if (mayBeHeap(Value)) {
        RecordPointer(Slot, Value);
        // Another thread may have nullified the source after it was read.
        if (!isSingleThreaded() && !overlaps() &&
            tryLoad(Slot - To + From) == (Value | NullifiedBit))
          nullifySlot(Slot, Value);
        return;
      }
    }
    if (const u8 Old = statusOfWord(Word);
        Old != 0 && topByteOf(slotOf(Word, Old)) >= To)
      statusOfWord(Word) = 0;
  }

  bool overlaps() const { return To - From < Size || From - To < Size; }

  template <class Record> FPN_INLINE void carry(Record RecordPointer) const {
    const uptr First = roundDown(To, WordSize);
    const uptr Words = wordsTouchedBy({To, Size});
    const bool Backwards = To - From < Size;
    for (uptr Done = 0; Done < Words; Done += 8) {
      const uptr Count = min<uptr>(8, Words - Done);
      const uptr Group =
          First + (Backwards ? Words - Done - Count : Done) * WordSize;
      const uptr Source = Group - To + From;
      u64 Marked = eightStatuses(Group) | eightStatuses(Source) |
                   eightStatuses(Source + WordSize - 1);
      Marked &= inEachByte(HoldsPointer) >> (64 - 8 * Count);
      while (Marked != 0) {
        const unsigned Bit = Backwards ? floorLog2(Marked) : lowestBit(Marked);
        Marked ^= u64{1} << Bit;
        carryWord(Group + Bit / 8 * WordSize, RecordPointer);
      }
    }
  }
};

FPN_NOINLINE void carryStatuses(uptr To, uptr From, uptr Size) {
  const Copy Done = {To, From, Size};
  const CurrentThread T;
  Recorder(T).run([&](auto Record) { Done.carry(Record); });
}

/// For a few aligned words, of which some hold pointers. Returns false, having
/// done nothing, if the copy needs more care.
FPN_INLINE bool carryFewWords(uptr To, uptr From, uptr Size) {
  if ((To | From | Size) % WordSize != 0 || Size > BlockSize ||
      !isSingleThreaded())
    return false;
  const u64 Inside = UINT64_MAX >> (BlockSize - Size);
  const u64 Source = eightStatuses(From) & Inside;
  const u64 Target = eightStatuses(To) & Inside;
  if (((Source | Target) & inEachByte(Misalignment)) != 0)
    return false;
  for (u64 Marked = (Source | Target) & inEachByte(HoldsPointer); Marked != 0;
       Marked &= Marked - 1) {
    const uptr Slot = To + lowestBit(Marked) / 8 * WordSize;
    if (((Source >> lowestBit(Marked)) & 1) == 0)
      statusOfWord(Slot) = 0;
    else if (const uptr Value = *pointerTo<uptr>(Slot);
             statusOfWord(Slot) != barrierWords().Settled || !mayBeHeap(Value))
      __fpn_store(Slot, Value);
  }
  return true;
}

FPN_INLINE void trackCopied(uptr To, uptr From, uptr Size) {
  if (Size >= WordSize && hasStatus({From, Size})) {
    if (!carryFewWords(To, From, Size))
      carryStatuses(To, From, Size);
  } else if (Size != 0 && hasStatus({To, Size}))
    clearStatus({To, Size});
}

} // namespace

void trackPointer(uptr Slot, uptr Value) { trackStored(Slot, Value); }
void trackCopy(uptr To, uptr From, uptr Size) { trackCopied(To, From, Size); }

void drainBuffer(Thread &T) {
  const Stopwatch Timer(T.Counts.RegistrationTicks);
  for (u32 Done = 0; Done < T.Buffered; Done += BatchSize)
    registerBatch(T, T.Buffer + Done, min(BatchSize, T.Buffered - Done));
  T.Buffered = T.BufferScans = 0;
}

void settleBuffer(Thread &T, Range Victim) {
  // Looking at a slot is some twenty times cheaper than registering it, and
  // meanwhile further stores to it are free.
  constexpr u32 MaxScans = 16;
  constexpr u32 MaxScanned = 192;
  if (++T.BufferScans > MaxScans || T.Buffered > MaxScanned ||
      !isSingleThreaded())
    return drainBuffer(T);
  const uptr *const End = T.Buffer + T.Buffered;
  for (const uptr *Slot = T.Buffer; Slot != End; ++Slot)
    if (FPN_UNLIKELY(Victim.contains(tryLoad(*Slot))) && isPending(*Slot))
      nullifyWord(T, roundDown(topByteOf(*Slot), WordSize), Victim);
}

void defer(Thread &T, uptr Item) {
  const u32 Count = load(T.Deferred.Count);
  if (Count != 0 && Count <= DeferredWork::Capacity &&
      T.Deferred.Items[Count - 1] == Item)
    return;
  if (const u32 Place = fetchAdd(T.Deferred.Count, 1);
      Place < DeferredWork::Capacity)
    T.Deferred.Items[Place] = Item;
}

void finishDeferred(Thread &T, void (*Free)(void *)) {
  while (const u32 Count = load(T.Deferred.Count)) {
    const u32 Left = min(Count, DeferredWork::Capacity) - 1;
    const uptr Item = T.Deferred.Items[Left];
    if (!compareAndSwap(T.Deferred.Count, Count, Left))
      continue;
    if ((Item & NullifiedBit) != 0) {
      Free(pointerTo(Item ^ NullifiedBit));
    } else if ((statusOfSlot(Item) & (HoldsPointer | Frozen)) == HoldsPointer) {
      const Section Scope(T);
      registerStored(T, Item);
    }
  }
}

void stopBuffering() {
  const CurrentThread T;
  compareAndSwap(barrierWords().Settled, Buffering, SeeingAll);
  if (T->Buffered != 0 && !T->isBusy()) {
    const Section Scope(T);
    drainBuffer(T);
  }
}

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
      FPN_UNLIKELY(pageNumberOf(Slot) == 0 ||
                   (Slot < T->StackLow && Slot >= T->Stack.Begin)))
      [[clang::musttail]]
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
  if (Mode == MarkingOnly) {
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
  else if (FPN_UNLIKELY(++NeedlessClears == 0)) [[clang::musttail]]
    return reviewWatch(Address, Size);
}

/// The same for sizes that only the running program knows.
FPN_EXPORT void __fpn_filled(uptr Address, uptr Size) {
  if (Size != 0 && Address < AddressSpaceEnd && hasStatus({Address, Size}))
    clearStatus({Address, Size});
}

FPN_EXPORT FPN_KEEPS_REGISTERS void __fpn_copied_pointers(uptr To, uptr From,
                                                          uptr Size) {
  trackCopied(To, From, Size);
}

FPN_EXPORT void __fpn_copied(uptr To, uptr From, uptr Size) {
  trackCopied(To, From, Size);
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
