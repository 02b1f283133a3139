// Prevent mode: the 4 KiB cards in which pointers were stored since the last
// minor sweep. Invariant: a status is Recent only if its card is listed. So a
// card is checked before a status is set, in case a signal handler jumps away,
// and again afterwards, in case one has swept.
#pragma once

#include "track/thread.h"

namespace fpn {

constexpr unsigned CardBits = 12;
constexpr uptr CardSize = uptr{1} << CardBits;

extern u8 *CardFlags;

void initCards();

FPN_INLINE bool isCardListed(uptr Address) {
  return load(CardFlags[Address >> CardBits]) != 0;
}
void listCard(Thread &T, uptr Address);
FPN_INLINE void ensureCardListed(Thread &T, uptr Address) {
  signalFence();
  if (!isCardListed(Address))
    listCard(T, Address);
}
uptr listedCards();

/// Takes a card off the list and returns its address, or zero if none is left.
uptr takeCard();

} // namespace fpn
