// The malloc family, with glibc's behaviour at the edges. free is in
// release.cpp.
//
// A program's own malloc overrides ours, and can reach ours as __libc_malloc.
#include "interpose/allocation.h"
#include "interpose/release.h"
#include "interpose/startup.h"
#include "track/barrier.h"
#include "track/copies.h"
#include "track/values.h"

#include <errno.h>
#include <malloc.h>
#include <string.h>

using namespace fpn;

namespace {

void *fail(int Error) {
  errno = Error;
  return nullptr;
}

void *allocateAligned(uptr Alignment, uptr Size, uptr ReturnAddress) {
  if (Alignment > NullifiedBit)
    return fail(EINVAL);
  const uptr Power =
      Alignment <= Granule ? Granule : uptr{2} << floorLog2(Alignment - 1);
  return allocateSlowly({Size, Power, false, ReturnAddress});
}

uptr usableSize(uptr Pointer, Range Buffer) {
  return Buffer.end() - 1 - Pointer;
}

void *reallocate(uptr Pointer, uptr Size, uptr Sp, Call From) {
  if (Pointer == 0)
    return allocate(Size, From.ReturnAddress);
  if (Size == 0) {
    release(Pointer, Sp, From);
    return nullptr;
  }
  const Range Buffer = checkedBufferOf(Pointer, From);
  if (resizeInPlace(Pointer, Buffer, Size, From.ReturnAddress))
    return pointerTo(Pointer);
  // Our size classes leave room to grow; the system's allocator may not.
  const bool Creeps = ForeignHeap != nullptr && Size >= Buffer.Size;
  void *Fresh =
      allocate(Creeps ? max(Size, Buffer.Size + Buffer.Size / 8) : Size,
               From.ReturnAddress);
  if (Fresh == nullptr)
    return nullptr;
  const uptr Kept = min(Size, usableSize(Pointer, Buffer));
  memcpy(Fresh, pointerTo(Pointer), Kept);
  if (LinkedMode != LinkMode::HeapOnly)
    trackCopy(addressOf(Fresh), Pointer, Kept);
  release(Pointer, Sp, From);
  return Fresh;
}

} // namespace

FPN_EXPORT void *__libc_malloc(size_t Size) {
  return allocate(Size, FPN_CALLER_PC());
}

FPN_EXPORT void *__libc_calloc(size_t Count, size_t Each) {
  size_t Size = 0;
  if (__builtin_mul_overflow(Count, Each, &Size))
    return fail(ENOMEM);
  if (void *Memory = allocateQuickly(Size))
    return memset(Memory, 0, Size);
  return allocateSlowly({Size, 0, true, FPN_CALLER_PC()});
}

FPN_EXPORT void *__libc_realloc(void *Pointer, size_t Size) {
  return reallocate(addressOf(Pointer), Size, FPN_CALLER_SP(),
                    {"realloc", FPN_CALLER_PC()});
}

FPN_EXPORT void *__libc_memalign(size_t Alignment, size_t Size) {
  return allocateAligned(Alignment, Size, FPN_CALLER_PC());
}

FPN_EXPORT void *__libc_valloc(size_t Size) {
  return allocateAligned(PageSize, Size, FPN_CALLER_PC());
}

FPN_EXPORT void *__libc_pvalloc(size_t Size) {
  return Size > SIZE_MAX - PageSize
             ? fail(ENOMEM)
             : allocateAligned(PageSize, roundUp(Size, PageSize),
                               FPN_CALLER_PC());
}

FPN_REPLACE void *malloc(size_t) noexcept
    __attribute__((alias("__libc_malloc")));
FPN_REPLACE void *calloc(size_t, size_t) noexcept
    __attribute__((alias("__libc_calloc")));
FPN_REPLACE void *realloc(void *, size_t) noexcept
    __attribute__((alias("__libc_realloc")));
FPN_REPLACE void *memalign(size_t, size_t) noexcept
    __attribute__((alias("__libc_memalign")));
FPN_REPLACE void *aligned_alloc(size_t, size_t) noexcept
    __attribute__((alias("__libc_memalign")));
FPN_REPLACE void *valloc(size_t) noexcept
    __attribute__((alias("__libc_valloc")));
FPN_REPLACE void *pvalloc(size_t) noexcept
    __attribute__((alias("__libc_pvalloc")));

/// Through the symbol, in case realloc is the program's.
FPN_REPLACE void *reallocarray(void *Pointer, size_t Count,
                               size_t Each) noexcept {
  size_t Size = 0;
  return __builtin_mul_overflow(Count, Each, &Size) ? fail(ENOMEM)
                                                    : realloc(Pointer, Size);
}

FPN_REPLACE int posix_memalign(void **Result, size_t Alignment,
                               size_t Size) noexcept {
  if (!isPowerOfTwo(Alignment) || Alignment < sizeof(void *))
    return EINVAL;
  void *Memory = allocateAligned(Alignment, Size, FPN_CALLER_PC());
  if (Memory == nullptr)
    return ENOMEM;
  *Result = Memory;
  trackPointer(addressOf(Result), addressOf(Memory));
  return 0;
}

FPN_REPLACE size_t malloc_usable_size(void *Memory) noexcept {
  const uptr Pointer = addressOf(Memory);
  if (isNullifiedByFpn(Pointer))
    stopAtUse({Pointer, Direction::Read},
              {"malloc_usable_size", FPN_CALLER_PC()});
  // A quarantined object keeps its size along with its content.
  const Range Buffer = UserHeap.contains(Pointer) ? objectAt(Pointer).range()
                                                  : liveBufferAt(Pointer);
  return Buffer.Size == 0 ? 0 : usableSize(Pointer, Buffer);
}
