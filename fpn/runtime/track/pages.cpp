#include "track/pages.h"

#include "base/memory.h"
#include "base/print.h"

namespace fpn {

u32 *PageNumbers;
u32 *NumberedPages;
static u32 LastNumber;

void initPages() {
  PageNumbers = reserveArray<u32>((AddressSpaceEnd >> SlotPageBits) + 1);
  NumberedPages = reserveArray<u32>(MaxPages);
}

void assignPageNumber(uptr Address) {
  const u32 Number = fetchAdd(LastNumber, 1) + 1;
  if (Number >= MaxPages)
    fatal("pointers were stored in more than 128 GiB of memory, which is FPN's "
          "limit");
  // The loser of a race leaves a second number for the page, which is harmless.
  store(NumberedPages[Number], Address >> SlotPageBits);
  compareAndSwap(PageNumbers[Address >> SlotPageBits], 0, Number);
}

u32 lastPageNumber() { return min(load(LastNumber), MaxPages - 1); }

} // namespace fpn
