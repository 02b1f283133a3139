#include "track/copies.h"

#include "track/recorder.h"

namespace fpn {
namespace {

struct Copy {
  uptr To;
  uptr From;
  uptr Size;

  struct Pointer {
    uptr Slot;
    uptr Value;
  };

  /// The heap pointer of the copy whose top byte is in `Word`, or zeros.
  FPN_INLINE Pointer pointerEndingIn(uptr Word) const {
    const uptr Source = Word - To + From;
    uptr SourceWord = roundDown(Source, WordSize);
    for (; SourceWord < Source + WordSize; SourceWord += WordSize) {
      const u8 Status = statusOfWord(SourceWord);
      const uptr Offset = slotOf(SourceWord, Status) - From;
      if (Status == 0 || topByteOf(From + Offset) - Source >= WordSize ||
          Offset > Size - WordSize)
        continue;
      if (const uptr Value = loadUnaligned<uptr>(pointerTo(To + Offset));
          mayBeHeap(Value))
        return {To + Offset, Value};
    }
    return {};
  }

  template <class Record>
  FPN_INLINE void carryWord(uptr Word, Record RecordPointer) const {
    if (const auto [Slot, Value] = pointerEndingIn(Word); Slot != 0) {
      RecordPointer(Slot, Value);
      // Another thread may have nullified the source after it was read.
      if (!isSingleThreaded() && !overlaps() &&
          tryLoad(Slot - To + From) == (Value | NullifiedBit))
        nullifySlot(Slot, Value);
      return;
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

void trackCopy(uptr To, uptr From, uptr Size) { trackCopied(To, From, Size); }

} // namespace fpn

using namespace fpn;

FPN_EXPORT FPN_KEEPS_REGISTERS void __fpn_copied_pointers(uptr To, uptr From,
                                                          uptr Size) {
  trackCopied(To, From, Size);
}

FPN_EXPORT void __fpn_copied(uptr To, uptr From, uptr Size) {
  trackCopied(To, From, Size);
}
