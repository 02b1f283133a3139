#include "track/nullify.h"

namespace fpn {

constinit AddressSet Strays;

unsigned unusualPointersInto(uptr Block, Range Target) {
  if ((eightStatuses(Block) & inEachByte(Frozen)) != 0)
    return 0;
  if (!isReadable(Block)) {
    if (load(RemapsUnderWay) == 0)
      clearStatus({Block, BlockSize});
    return 0;
  }
  unsigned Found = 0;
  forEachStatusInPage({Block, BlockSize}, [&](uptr Word, u8 Status) {
    if (Target.contains(tryLoad(slotOf(Word, Status))))
      Found |= 1U << ((Word - Block) / WordSize);
  });
  return Found;
}

void nullifyInPage(Thread &T, uptr Page, Range Victim) {
  for (uptr Block = Page; Block < Page + SlotPageSize; Block += BlockSize)
    nullifyInBlock(T, Block, Victim);
}

} // namespace fpn
