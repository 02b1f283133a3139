#include "track/status.h"

#include "base/memory.h"
#include "base/print.h"
#include "base/system.h"

#include <asm/prctl.h>
#include <string.h>

namespace fpn {

constexpr long WordsSize = sizeof(BarrierWords);
static_assert(offsetof(BarrierWords, HeapBegin) ==
              WordsSize + FPN_GS_HEAP_BEGIN);
static_assert(offsetof(BarrierWords, HeapSize) == WordsSize + FPN_GS_HEAP_SIZE);
static_assert(offsetof(BarrierWords, Settled) == WordsSize + FPN_GS_SETTLED);
static_assert(offsetof(BarrierWords, WatchSize) ==
              WordsSize + FPN_GS_WATCH_SIZE);

u8 *StatusTable;

void initStatus(Range Heap, BarrierMode Mode) {
  initPages();
  StatusTable =
      reserveArray<u8>((AddressSpaceEnd >> FPN_STATUS_SHIFT) + 2 * PageSize) +
      PageSize;
  barrierWords() = {Heap.Size, Mode, 0, Heap.Size, Heap.Begin};
  // New threads inherit the segment base.
  if (systemCall(SYS_arch_prctl, ARCH_SET_GS, addressOf(StatusTable)) != 0)
    fatal("the kernel refused to set the GS segment base (arch_prctl)");
}

namespace {

bool anySet(const u8 *Statuses, uptr Count) {
  uptr Done = 0;
  for (; Done + 32 <= Count; Done += 32) {
    const auto *Next = reinterpret_cast<const __m128i *>(Statuses + Done);
    if (_mm_movemask_epi8(_mm_or_si128(_mm_loadu_si128(Next),
                                       _mm_loadu_si128(Next + 1))) != 0)
      return true;
  }
  return (thirtyTwoStatuses(Statuses + Done) &
          ((u64{1} << (Count - Done)) - 1)) != 0;
}

void clearWords(Range Bytes) {
  u8 *First = &statusOfWord(Bytes.Begin);
  if (anySet(First, wordsTouchedBy(Bytes)))
    memset(First, 0, wordsTouchedBy(Bytes));
}

} // namespace

bool hasStatusSlowly(Range Bytes) {
  bool Found = false;
  forEachNumberedPart(Bytes, [&](Range Part) {
    Found = Found || anySet(&statusOfWord(Part.Begin), wordsTouchedBy(Part));
  });
  return Found;
}

void releaseStatus(Range Bytes) {
  releasePages({addressOf(&statusOfWord(Bytes.Begin)), Bytes.Size / WordSize});
}

void clearStatus(Range Bytes) {
  if (Bytes.Size == 0 || Bytes.Begin >= AddressSpaceEnd)
    return;
  const uptr FirstWord = roundDown(Bytes.Begin, WordSize);
  if (FirstWord != Bytes.Begin &&
      topByteOf(slotOf(FirstWord, statusOfWord(FirstWord))) < Bytes.Begin) {
    const uptr Spared = min(FirstWord + WordSize - Bytes.Begin, Bytes.Size);
    Bytes = {Bytes.Begin + Spared, Bytes.Size - Spared};
  }
  // The table gives back its pages where the heap may give back its own.
  constexpr uptr WorthReleasing = 4 * MiB;
  if (Bytes.Size >= WorthReleasing && hasStatusSlowly(Bytes))
    releaseStatus(Bytes);
  forEachNumberedPart(Bytes, clearWords);
}

} // namespace fpn
