#include "track/cards.h"

#include "base/memory.h"

namespace fpn {
namespace {

/// Twice the cards of all numbered pages: racing threads can list one twice.
constexpr uptr Capacity = 2 * uptr{MaxPages} * (SlotPageSize / CardSize);

uptr *Listed;
uptr Count;

/// The flag comes last, so that a jump out of a signal handler loses no card.
void append(uptr Address) {
  store(Listed[fetchAdd(Count, 1)], roundDown(Address, CardSize));
  store(CardFlags[Address >> CardBits], 1);
}

} // namespace

u8 *CardFlags;

void initCards() {
  CardFlags = reserveArray<u8>((AddressSpaceEnd >> CardBits) + 1);
  Listed = reserveArray<uptr>(Capacity);
}

void listCard(Thread &T, uptr Address) {
  // A signal handler makes no minor sweep with threads, or inside a section.
  if (T.isBusy() || !isSingleThreaded())
    return append(Address);
  const Section Scope(T);
  append(Address);
}

uptr listedCards() { return load(Count); }

uptr takeCard() {
  while (const uptr Left = load(Count)) {
    const uptr Card = Listed[Left - 1];
    if (compareAndSwap(Count, Left, Left - 1) && Card != 0) {
      store(CardFlags[Card >> CardBits], 0);
      return Card;
    }
  }
  return 0;
}

} // namespace fpn
