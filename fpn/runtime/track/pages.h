// Numbers for the 32 KiB pages that have ever held a tracked pointer. They make
// a 64-byte block's name fit in 31 bits, and let scans skip all other memory.
// Invariant: a word has a status only if its page has a number.
#pragma once

#include "base/basics.h"

namespace fpn {

constexpr unsigned SlotPageBits = 15;
constexpr uptr SlotPageSize = uptr{1} << SlotPageBits;
constexpr unsigned BlockBits = 6;
constexpr uptr BlockSize = uptr{1} << BlockBits;
constexpr unsigned BlocksPerPageBits = SlotPageBits - BlockBits;
constexpr u32 MaxPages = u32{1} << (31 - BlocksPerPageBits);

/// Never zero, and below 2^31.
using BlockId = u32;

extern u32 *PageNumbers;
extern u32 *NumberedPages;

void initPages();
void assignPageNumber(uptr Address);
/// Numbers run from 1 to this.
u32 lastPageNumber();

FPN_INLINE u32 pageNumberOf(uptr Address) {
  return PageNumbers[Address >> SlotPageBits];
}
FPN_INLINE uptr pageWithNumber(u32 Number) {
  return uptr{NumberedPages[Number]} << SlotPageBits;
}

FPN_INLINE BlockId blockIdOf(uptr Address) {
  return pageNumberOf(Address) << BlocksPerPageBits |
         (Address & (SlotPageSize - 1)) >> BlockBits;
}

FPN_INLINE uptr blockWithId(BlockId Id) {
  return pageWithNumber(Id >> BlocksPerPageBits) |
         ((uptr{Id} << BlockBits) & (SlotPageSize - 1));
}

/// Calls `Visit` with each part of `Bytes` that lies in a numbered page.
template <class Visitor> void forEachNumberedPart(Range Bytes, Visitor Visit) {
  const uptr End = min(Bytes.end(), AddressSpaceEnd);
  for (uptr Begin = Bytes.Begin; Begin < End;) {
    const uptr Next = min(End, roundDown(Begin, SlotPageSize) + SlotPageSize);
    if (pageNumberOf(Begin) != 0)
      Visit(Range{Begin, Next - Begin});
    Begin = Next;
  }
}

} // namespace fpn
