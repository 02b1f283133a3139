// The calls that take memory away from under tracked pointers.
#include "base/guarded_access.h"
#include "base/memory.h"
#include "interpose/startup.h"
#include "track/copies.h"
#include "track/mappings.h"
#include "track/status.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/shm.h>

using namespace fpn;

namespace {

/// Empty for arguments that the kernel will refuse.
Range pagesAt(const void *Address, size_t Size) {
  ensureStarted();
  const uptr Begin = addressOf(Address);
  const bool IsValid = Begin % PageSize == 0 && Begin < AddressSpaceEnd &&
                       Size < AddressSpaceEnd - Begin;
  return IsValid ? Range{Begin, roundUp(Size, PageSize)} : Range{};
}

/// The kernel is called directly, as allocators map memory while dlsym runs.
long withErrno(long Result) {
  constexpr long MaxError = 4095;
  if (Result >= 0 || Result < -MaxError)
    return Result;
  errno = static_cast<int>(-Result);
  return -1;
}

/// The writable segments of libraries that hold tracked pointers.
struct Segments {
  static constexpr uptr Capacity = 4096;
  uptr Count;
  Range Items[Capacity];

  static int collect(dl_phdr_info *Library, size_t, void *Memory) {
    auto &Into = *static_cast<Segments *>(Memory);
    for (unsigned I = 0; I < Library->dlpi_phnum; ++I) {
      const ElfW(Phdr) &Header = Library->dlpi_phdr[I];
      const Range Bytes = {Library->dlpi_addr + Header.p_vaddr, Header.p_memsz};
      if (Header.p_type == PT_LOAD && (Header.p_flags & PF_W) != 0 &&
          Bytes.Size != 0 && Into.Count < Capacity)
        Into.Items[Into.Count++] = Bytes;
    }
    return 0;
  }
};

} // namespace

FPN_REPLACE void *mmap(void *Address, size_t Size, int Protection, int Flags,
                       int File, off_t Offset) noexcept {
  if ((Flags & MAP_FIXED) != 0)
    forgetMapping(pagesAt(Address, Size));
  void *Result = pointerTo(withErrno(systemCall(
      SYS_mmap, addressOf(Address), Size, Protection, Flags, File, Offset)));
  if (Result == MAP_FAILED) {
    if (errno == ENOMEM && !mapsOnDemand())
      explainExhaustion();
    return Result;
  }
  // What was here before may have gone without our knowledge.
  forgetMapping(pagesAt(Result, Size));
  if ((Flags & MAP_SHARED) != 0)
    noteSharedMapping(pagesAt(Result, Size));
  return Result;
}
FPN_REPLACE void *mmap64(void *, size_t, int, int, int, off_t) noexcept
    __attribute__((alias("mmap")));

FPN_REPLACE int munmap(void *Address, size_t Size) noexcept {
  forgetMapping(pagesAt(Address, Size));
  return static_cast<int>(
      withErrno(systemCall(SYS_munmap, addressOf(Address), Size)));
}

FPN_REPLACE void *mremap(void *Address, size_t OldSize, size_t Size, int Flags,
                         ...) noexcept {
  va_list Rest;
  va_start(Rest, Flags);
  const uptr Wanted = (Flags & ~MREMAP_MAYMOVE) != 0 ? va_arg(Rest, uptr) : 0;
  va_end(Rest);
  const Range Old = pagesAt(Address, OldSize);
  const Remapping Scope;
  void *Result = pointerTo(withErrno(systemCall(SYS_mremap, addressOf(Address),
                                                OldSize, Size, Flags, Wanted)));
  if (Result == MAP_FAILED)
    return Result;
  const Range New = pagesAt(Result, Size);
  const uptr Kept = min(Old.Size, New.Size);
  const bool WasShared = isSharedSlot(Old.Begin);
  if (New.Begin == Old.Begin) {
    forgetMapping({Old.Begin + Kept, max(Old.Size, New.Size) - Kept});
  } else {
    forgetMapping(New);
    if (isReadable(New.Begin))
      trackCopy(New.Begin, Old.Begin, Kept);
    forgetMapping(Old);
  }
  if (WasShared)
    noteSharedMapping(New);
  return Result;
}

FPN_REPLACE int mprotect(void *Address, size_t Size, int Protection) noexcept {
  const Range Pages = pagesAt(Address, Size);
  const bool Writable = (Protection & PROT_WRITE) != 0;
  if (!Writable)
    freezeMapping(Pages);
  const long Result =
      systemCall(SYS_mprotect, addressOf(Address), Size, Protection);
  if (Writable == (Result == 0))
    thawMapping(Pages);
  return static_cast<int>(withErrno(Result));
}

/// Whether discarded pages keep their content depends on how they were mapped.
FPN_REPLACE int madvise(void *Address, size_t Size, int Advice) noexcept {
  const long Result = systemCall(SYS_madvise, addressOf(Address), Size, Advice);
  if (Result == 0 && Advice == MADV_FREE)
    clearStatus(pagesAt(Address, Size));
  else if (Result == 0 && (Advice == MADV_DONTNEED || Advice == MADV_REMOVE))
    forgetZeroedSlots(pagesAt(Address, Size));
  return static_cast<int>(withErrno(Result));
}

FPN_REPLACE void *shmat(int Id, const void *Address, int Flags) noexcept {
  void *Result = pointerTo(
      withErrno(systemCall(SYS_shmat, Id, addressOf(Address), Flags)));
  if (shmid_ds Segment = {};
      Result != MAP_FAILED &&
      systemCall(SYS_shmctl, Id, IPC_STAT, addressOf(&Segment)) == 0) {
    forgetMapping(pagesAt(Result, Segment.shm_segsz));
    noteSharedMapping(pagesAt(Result, Segment.shm_segsz));
  }
  return Result;
}

/// Locking our sparse tables whole would take all of the machine's memory.
FPN_REPLACE int mlockall(int Flags) noexcept {
  return static_cast<int>(withErrno(
      systemCall(SYS_mlockall, Flags == 0 ? 0 : Flags | MCL_ONFAULT)));
}

FPN_REPLACE int dlclose(void *Handle) noexcept {
  FPN_NEXT<int(void *)> Next("dlclose");
  auto *Before = pointerTo<Segments>(mapPages(sizeof(Segments)));
  if (Before == nullptr)
    return Next(Handle);
  dl_iterate_phdr(Segments::collect, Before);
  const int Result = Next(Handle);
  for (uptr I = 0; I < Before->Count; ++I)
    if (const Range Bytes = Before->Items[I];
        hasStatus(Bytes) &&
        systemCall(SYS_msync, roundDown(Bytes.Begin, PageSize), PageSize) != 0)
      forgetMapping(Bytes);
  unmapPages({addressOf(Before), sizeof(Segments)});
  return Result;
}
