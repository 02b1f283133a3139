// libc's sort moves pointers without their statuses. So it sorts the elements'
// addresses instead, and we move the elements.
#include "base/system.h"
#include "track/copies.h"
#include "track/status.h"

#include <stdlib.h>
#include <string.h>

using namespace fpn;

namespace {

using Comparison = int (*)(const void *, const void *, void *);

struct Order {
  Comparison Compare;
  void *Context;
};

int compareThrough(const void *A, const void *B, void *Memory) {
  const auto *Rule = static_cast<const Order *>(Memory);
  return Rule->Compare(*static_cast<char *const *>(A),
                       *static_cast<char *const *>(B), Rule->Context);
}

void copyTracked(char *To, const char *From, size_t Size) {
  memcpy(To, From, Size);
  trackCopy(addressOf(To), addressOf(From), Size);
}

void sort(void *Array, size_t Count, size_t Size, Order Rule) {
  FPN_NEXT<void(void *, size_t, size_t, Comparison, void *)> Next("qsort_r");
  const Range Bytes = {addressOf(Array), Count * Size};
  if (Count < 2 || Size == 0 || Bytes.Begin >= AddressSpaceEnd ||
      !hasStatus(Bytes))
    return Next(Array, Count, Size, Rule.Compare, Rule.Context);
  auto **Elements =
      static_cast<char **>(malloc(Count * sizeof(char *) + Bytes.Size));
  if (Elements == nullptr) {
    clearStatus(Bytes);
    return Next(Array, Count, Size, Rule.Compare, Rule.Context);
  }
  for (size_t I = 0; I < Count; ++I)
    Elements[I] = static_cast<char *>(Array) + I * Size;
  Next(static_cast<void *>(Elements), Count, sizeof(char *), compareThrough,
       &Rule);
  auto *Sorted = reinterpret_cast<char *>(Elements + Count);
  for (size_t I = 0; I < Count; ++I)
    copyTracked(Sorted + I * Size, Elements[I], Size);
  copyTracked(static_cast<char *>(Array), Sorted, Bytes.Size);
  // The program's own free may not be ours.
  clearStatus({addressOf(Sorted), Bytes.Size});
  free(static_cast<void *>(Elements));
}

} // namespace

FPN_REPLACE void qsort_r(void *Array, size_t Count, size_t Size,
                         Comparison Compare, void *Context) {
  sort(Array, Count, Size, {Compare, Context});
}

/// As in glibc, the comparison gets a third argument that it ignores.
FPN_REPLACE void qsort(void *Array, size_t Count, size_t Size,
                       int (*Compare)(const void *, const void *)) {
  sort(Array, Count, Size, {__builtin_bit_cast(Comparison, Compare), nullptr});
}
