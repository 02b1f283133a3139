#include "interpose/allocation.h"

#include "interpose/startup.h"
#include "report/history.h"
#include "track/quarantine.h"
#include "track/region_index.h"

#include <errno.h>
#include <string.h>
#include <sys/sysinfo.h>

namespace fpn {
namespace {

constexpr uptr MaxOffset = WordSize - 1;

struct Placement {
  unsigned Class;
  uptr Offset;
};

/// An object that fits in a cache line, or in a page, stays within one: its
/// slot is a power of two, and its offset leaves it room.
Placement placeAtRandomOffset(Thread &T, uptr Size) {
  if (Size > PageSize)
    return {classFor(Size + MaxOffset), T.Offsets.below(MaxOffset + 1)};
  const uptr Room = (Size <= CacheLine ? CacheLine : PageSize) - Size;
  const uptr Offset = T.Offsets.below(min(Room, MaxOffset) + 1);
  return {classFor((uptr{2} << floorLog2((Size + Offset) | 1)) - 1), Offset};
}

/// Areas are aligned, so objects are aligned to the divisors of their size.
unsigned alignedClassFor(uptr Size, uptr Alignment) {
  unsigned Class = classFor(Size);
  while (Alignment > Granule && Layouts[Class].Size % Alignment != 0)
    ++Class;
  return Class;
}

/// The kernel refuses glibc such a mapping, but never looks at ours.
bool exceedsMachine(uptr Size) {
  struct sysinfo Machine {};
  return Size >= GiB && systemCall(SYS_sysinfo, addressOf(&Machine)) == 0 &&
         Size > (Machine.totalram + Machine.totalswap) * Machine.mem_unit;
}

bool refill(Thread &T, unsigned Class) {
  return LinkedMode == LinkMode::Prevent && !T.isBusy()
             ? refillOrSweep(T, Class)
             : T.Cache.refill(Class);
}

struct Allocation {
  uptr Pointer;
  Range Buffer;
};

Allocation allocateOwn(Thread &T, const Request &Wanted, bool MayOffset) {
  if (Wanted.Size >= AreaSize - WordSize || Wanted.Alignment > AreaSize ||
      exceedsMachine(Wanted.Size))
    return {};
  const Placement Place =
      MayOffset ? placeAtRandomOffset(T, Wanted.Size)
                : Placement{alignedClassFor(Wanted.Size, Wanted.Alignment), 0};
  if (!T.Cache.has(Place.Class) && !refill(T, Place.Class))
    return {};
  const Object Taken = T.Cache.take(Place.Class);
  const u8 Before = Taken.state();
  store(Taken.state(), Live + Place.Offset);
  const uptr Pointer = Taken.begin() + Place.Offset;
  if (Wanted.Zeroed && (!isLarge(Place.Class) || Before == Freed))
    memset(pointerTo(Pointer), 0, Wanted.Size);
  return {Pointer, Taken.range()};
}

Allocation allocateForeign(Thread &T, const Request &Wanted) {
  T.InForeignHeap = true;
  signalFence();
  const Range Buffer =
      Wanted.Size < PTRDIFF_MAX
          ? ForeignHeap->allocate(Wanted.Size, Wanted.Alignment, Wanted.Zeroed)
          : Range{};
  signalFence();
  T.InForeignHeap = false;
  if (Buffer.Size != 0) {
    const Section Scope(T);
    region_index::addBuffer(T, Buffer);
  }
  return {Buffer.Begin, Buffer};
}

} // namespace

void *allocateSlowly(Request Wanted) {
  ensureStarted();
  const CurrentThread T;
  const Stopwatch Timer(T->Counts.AllocationTicks);
  const bool MayOffset = T->MayOffset && Wanted.Alignment == 0;
  T->MayOffset = false;
  const Allocation Made =
      ForeignHeap != nullptr && !T->isBusy() && !T->InForeignHeap
          ? allocateForeign(T, Wanted)
          : allocateOwn(T, Wanted, MayOffset);
  if (Made.Pointer == 0) {
    if (Wanted.Size < GiB)
      explainExhaustion();
    errno = ENOMEM;
  } else if (Settings.History != 0) {
    recordAllocation(T, {Made.Pointer, Wanted.Size}, Made.Buffer,
                     Wanted.ReturnAddress);
  }
  return pointerTo(Made.Pointer);
}

bool resizeInPlace(uptr Pointer, Range Buffer, uptr Size, uptr ReturnAddress) {
  if (Size >= Buffer.end() - Pointer || Size < (Buffer.Size - Granule) / 2)
    return false;
  if (FPN_LIKELY(PlainSelf != nullptr))
    return true;
  const CurrentThread T;
  // A small object's offset depends on its size, and plain code wants none.
  if (T->MayOffset ? Size <= PageSize : Pointer != Buffer.Begin)
    return false;
  T->MayOffset = false;
  if (Settings.History != 0)
    recordAllocation(T, {Pointer, Size}, Buffer, ReturnAddress);
  return true;
}

} // namespace fpn

/// Before an allocation by code that was compiled with --fpn-layout=bytes, and
/// after it with `Allowed` false. Libraries still get aligned memory.
FPN_EXPORT void __fpn_allow_offset(bool Allowed) {
  if (fpn::PlainSelf != nullptr)
    fpn::leaveFastPaths();
  if (fpn::load(__fpn_heap_layout.has_offsets) == 0)
    fpn::store(__fpn_heap_layout.has_offsets, 1);
  fpn::CurrentThread()->MayOffset = Allowed;
}
