#include "operations.h"

#include <alloca.h>
#include <csetjmp>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <fpn/fpn.h>
#include <malloc.h>
#include <new>
#include <strings.h>
#include <sys/mman.h>

#define NOINLINE __attribute__((noinline))

namespace heap_model {
namespace {

template <class T> struct __attribute__((packed, may_alias)) Unaligned {
  T Value;
};
using Vector = uint64_t __attribute__((vector_size(16)));

template <class T> T &at(void *Place) { return *static_cast<T *>(Place); }

template <size_t Count> void storePointers(void *Place, void *Value) {
  for (size_t I = 0; I < Count; ++I)
    static_cast<void **>(Place)[I] = Value;
}

const Way<void(void *, void *)> PointerStoreWays[] = {
    {"pointer store", 8, 8, storePointers<1>},
    {"unaligned pointer store", 8, 1,
     [](void *P, void *V) { at<Unaligned<void *>>(P).Value = V; }},
    {"volatile pointer store", 8, 8,
     [](void *P, void *V) { at<void *volatile>(P) = V; }},
    {"atomic pointer store", 8, 8,
     [](void *P, void *V) {
       __atomic_store_n(&at<void *>(P), V, __ATOMIC_RELEASE);
     }},
    {"atomic pointer exchange", 8, 8,
     [](void *P, void *V) {
       __atomic_exchange_n(&at<void *>(P), V, __ATOMIC_SEQ_CST);
     }},
    {"pointer compare-and-swap", 8, 8,
     [](void *P, void *V) {
       void *Old = nullptr;
       while (!__atomic_compare_exchange_n(&at<void *>(P), &Old, V, false,
                                           __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
         ;
     }},
    {"memcpy from a local pointer", 8, 1,
     [](void *P, void *V) { std::memcpy(P, &V, sizeof V); }},
    {"pair of pointer stores", 16, 8, storePointers<2>},
    {"loop of pointer stores", 320, 8, storePointers<40>},
};

template <class T> void storeInteger(void *Place, uint64_t Value) {
  at<T>(Place) = static_cast<T>(Value);
}
template <class T> void storeUnaligned(void *Place, uint64_t Value) {
  at<Unaligned<T>>(Place).Value = static_cast<T>(Value);
}

const Way<void(void *, uint64_t)> IntegerStoreWays[] = {
    {"8-byte store", 8, 8, storeInteger<uint64_t>},
    {"4-byte store", 4, 4, storeInteger<uint32_t>},
    {"2-byte store", 2, 2, storeInteger<uint16_t>},
    {"1-byte store", 1, 1, storeInteger<uint8_t>},
    {"unaligned 8-byte store", 8, 1, storeUnaligned<uint64_t>},
    {"unaligned 4-byte store", 4, 1, storeUnaligned<uint32_t>},
    {"unaligned 2-byte store", 2, 1, storeUnaligned<uint16_t>},
    {"double store", 8, 8,
     [](void *P, uint64_t V) {
       at<double>(P) = __builtin_bit_cast(double, V);
     }},
    {"vector store", 16, 1,
     [](void *P, uint64_t V) {
       at<Unaligned<Vector>>(P).Value = Vector{V, V};
     }},
    {"atomic integer exchange", 8, 8,
     [](void *P, uint64_t V) {
       __atomic_exchange_n(&at<uint64_t>(P), V, __ATOMIC_SEQ_CST);
     }},
    {"memcpy from a local integer", 8, 1,
     [](void *P, uint64_t V) { std::memcpy(P, &V, sizeof V); }},
};

template <size_t Size> void copyFixed(void *To, void *From, size_t) {
  std::memcpy(To, From, Size);
}

template <size_t Words> void assignUnion(void *To, void *From, size_t) {
  union Cells {
    uint64_t Integers[Words];
    void *Pointers[Words];
  };
  at<Cells>(To) = at<Cells>(From);
}

void copyThroughFrame(void *To, void *From, size_t) {
  Byte Buffer[24];
  std::memcpy(Buffer, From, sizeof Buffer);
  std::memcpy(To, Buffer, sizeof Buffer);
}

void *(*volatile IndirectMove)(void *, const void *, size_t) = std::memmove;

// Only the first may be given overlapping places.
const Way<Copy> ByteCopyWays[] = {
    {"memmove", 0, 1,
     [](void *T, void *F, size_t N) { std::memmove(T, F, N); }},
    {"memcpy", 0, 1, [](void *T, void *F, size_t N) { std::memcpy(T, F, N); }},
    {"memcpy of words", 0, 8,
     [](void *T, void *F, size_t N) { std::memcpy(T, F, N); }},
    {"mempcpy", 0, 1, [](void *T, void *F, size_t N) { mempcpy(T, F, N); }},
    {"fortified memcpy", 0, 1,
     [](void *T, void *F, size_t N) {
       __builtin___memcpy_chk(T, F, N, N + 1);
     }},
    {"memmove by address", 0, 1,
     [](void *T, void *F, size_t N) { IndirectMove(T, F, N); }},
    {"4-byte memcpy", 4, 1, copyFixed<4>},
    {"8-byte memcpy", 8, 1, copyFixed<8>},
    {"13-byte memcpy", 13, 1, copyFixed<13>},
    {"32-byte memcpy", 32, 1, copyFixed<32>},
    {"copy through a frame", 24, 1, copyThroughFrame},
    {"8-byte union assignment", 8, 8, assignUnion<1>},
    {"16-byte union assignment", 16, 8, assignUnion<2>},
    {"72-byte union assignment", 72, 8, assignUnion<9>},
};

template <class T> void copyEach(void *To, void *From, size_t Size) {
  for (size_t I = 0; I < Size / sizeof(T); ++I)
    static_cast<T *>(To)[I] = static_cast<T *>(From)[I];
}

const Way<Copy> PointerCopyWays[] = {
    {"pointer copy", 8, 8,
     [](void *T, void *F, size_t) { at<void *>(T) = at<void *>(F); }},
    {"unaligned pointer copy", 8, 1,
     [](void *T, void *F, size_t) {
       void *Value = at<Unaligned<void *>>(F).Value;
       at<Unaligned<void *>>(T).Value = Value;
     }},
    {"loop of pointer copies", 0, 8, copyEach<void *>},
};

const Way<Copy> IntegerCopyWays[] = {
    {"loop of word copies", 0, 8, copyEach<uint64_t>},
    {"loop of byte copies", 0, 1, copyEach<Byte>},
};

void releaseWithFree(void *Object, size_t) { std::free(Object); }
constexpr std::align_val_t CacheLine{64};

const Allocator AllocatorList[] = {
    {"malloc", 1, false, true, [](size_t N) { return std::malloc(N); },
     releaseWithFree},
    {"calloc", 1, true, true, [](size_t N) { return std::calloc(N, 1); },
     releaseWithFree},
    {"realloc of null", 1, false, true,
     [](size_t N) { return reallocarray(nullptr, N, 1); }, releaseWithFree},
    {"posix_memalign", 32, false, true,
     [](size_t N) {
       void *Object = nullptr;
       return posix_memalign(&Object, 32, N) == 0 ? Object : nullptr;
     },
     releaseWithFree},
    {"memalign", 512, false, true, [](size_t N) { return memalign(512, N); },
     releaseWithFree},
    {"aligned_alloc", 16, false, true,
     [](size_t N) { return std::aligned_alloc(16, (N + 15) / 16 * 16); },
     releaseWithFree},
    {"valloc", 4096, false, true, [](size_t N) { return valloc(N); },
     releaseWithFree},
    {"new", 1, false, false, [](size_t N) { return operator new(N); },
     [](void *P, size_t N) { operator delete(P, N); }},
    {"new[]", 1, false, false,
     [](size_t N) { return operator new[](N, std::nothrow); },
     [](void *P, size_t) { operator delete[](P); }},
    {"aligned new", 64, false, false,
     [](size_t N) { return operator new(N, CacheLine); },
     [](void *P, size_t) { operator delete(P, CacheLine); }},
};

const Way<void(char **, char *)> LibraryStoreWays[] = {
    {"strtol", 8, 8, [](char **P, char *Text) { std::strtol(Text, P, 10); }},
    {"strtod", 8, 8, [](char **P, char *Text) { std::strtod(Text, P); }},
    {"strtoull", 8, 8, [](char **P, char *Text) { std::strtoull(Text, P, 8); }},
};

constexpr size_t FrameSize = 192;
volatile size_t OpaqueFrameSize = FrameSize;

NOINLINE void lendArray(FrameBody *Body) {
  Byte Bytes[FrameSize];
  Body(Bytes, sizeof Bytes);
}

NOINLINE void lendAlloca(FrameBody *Body) {
  const size_t Size = OpaqueFrameSize;
  Body(static_cast<Byte *>(alloca(Size)), Size);
}

/// The two arrays may share their bytes.
NOINLINE void lendTwoScopes(FrameBody *Body) {
  {
    Byte First[FrameSize];
    Body(First, sizeof First);
  }
  Byte Second[FrameSize];
  Body(Second, sizeof Second);
}

NOINLINE void lendAndJump(FrameBody *Body, std::jmp_buf Exit) {
  Byte Bytes[FrameSize];
  Body(Bytes, sizeof Bytes);
  std::longjmp(Exit, 1);
}

NOINLINE void lendAndThrow(FrameBody *Body) {
  Byte Bytes[FrameSize];
  Body(Bytes, sizeof Bytes);
  throw 0;
}

FrameBody *HandlerBody;

void lendInHandler(FrameBody *Body) {
  struct sigaction Action = {};
  Action.sa_handler = [](int) { lendArray(HandlerBody); };
  Action.sa_flags = SA_NODEFER;
  HandlerBody = Body;
  sigaction(SIGURG, &Action, nullptr);
  std::raise(SIGURG);
}

const Way<void(FrameBody *)> FrameWays[] = {
    {"frame", 0, 0, lendArray},
    {"alloca", 0, 0, lendAlloca},
    {"two scopes", 0, 0, lendTwoScopes},
    {"signal handler", 0, 0, lendInHandler},
    {"frame left by longjmp", 0, 0,
     [](FrameBody *Body) {
       std::jmp_buf Exit;
       if (setjmp(Exit) == 0)
         lendAndJump(Body, Exit);
     }},
    {"frame left by an exception", 0, 0,
     [](FrameBody *Body) {
       try {
         lendAndThrow(Body);
       } catch (int) {
         return;
       }
     }},
};

/// Fills the stack with frames that have pointers of their own to keep.
NOINLINE void descend(void *Kept, const Holding &How, unsigned Depth) {
  if (Depth == 0)
    How.Body();
  else
    descend(Kept, How, Depth - 1);
  __asm__ volatile("" : : "r"(Kept));
}

NOINLINE void holdInLocals(void *First, void *Second, const Holding &How) {
  descend(Second, How, How.Depth);
  How.Show(First, Second);
}

struct Record {
  void *First;
  uint64_t Padding[3];
  void *Second;
};

NOINLINE void holdInArgument(Record Held, const Holding &How) {
  descend(nullptr, How, How.Depth);
  How.Show(Held.First, Held.Second);
}

NOINLINE void holdOverThrow(void *First, void *Second, const Holding &How) {
  try {
    descend(First, How, How.Depth);
    throw 0;
  } catch (int) {
    How.Show(First, Second);
  }
}

NOINLINE void runAndJump(const Holding &How, std::jmp_buf Exit) {
  descend(nullptr, How, How.Depth);
  std::longjmp(Exit, 1);
}

NOINLINE void holdOverJump(void *First, void *Second, const Holding &How) {
  std::jmp_buf Exit;
  if (setjmp(Exit) == 0)
    runAndJump(How, Exit);
  How.Show(First, Second);
}

const Way<Hold> HoldWays[] = {
    {"locals", 0, 0, holdInLocals},
    {"locals over an exception", 0, 0, holdOverThrow},
    {"locals over longjmp", 0, 0, holdOverJump},
    {"argument in memory", 0, 0,
     [](void *First, void *Second, const Holding &How) {
       holdInArgument({First, {}, Second}, How);
     }},
};

} // namespace

const decltype(PointerStores) PointerStores = PointerStoreWays;
const decltype(IntegerStores) IntegerStores = IntegerStoreWays;
const decltype(ByteCopies) ByteCopies = ByteCopyWays;
const decltype(PointerCopies) PointerCopies = PointerCopyWays;
const decltype(IntegerCopies) IntegerCopies = IntegerCopyWays;
const decltype(Allocators) Allocators = AllocatorList;
const decltype(LibraryStores) LibraryStores = LibraryStoreWays;
const decltype(Frames) Frames = FrameWays;
const decltype(Holds) Holds = HoldWays;

void fillBytes(void *Place, int Value, size_t Size) {
  std::memset(Place, Value, Size);
}

void swapPointers(void **First, void **Second) {
  void *Held = *First;
  *First = *Second;
  *Second = Held;
}

int compareRecords(const void *Left, const void *Right) {
  for (size_t I = 0; I < sizeof(void *); ++I)
    if (const int Order = (static_cast<const Byte *>(Left)[I] & 0x7f) -
                          (static_cast<const Byte *>(Right)[I] & 0x7f))
      return Order;
  return 0;
}

void sortRecords(void *Records, size_t Count, size_t Size) {
  std::qsort(Records, Count, Size, compareRecords);
}

void *resize(void *Object, size_t Size) { return std::realloc(Object, Size); }

void *mapPages(void *Address, size_t Size) {
  const int Fixed = Address != nullptr ? MAP_FIXED : 0;
  return mmap(Address, Size, PROT_READ | PROT_WRITE,
              MAP_PRIVATE | MAP_ANONYMOUS | Fixed, -1, 0);
}

void *movePages(void *Pages, size_t Size, void *Destination) {
  return mremap(Pages, Size, Size, MREMAP_MAYMOVE | MREMAP_FIXED, Destination);
}

void unmapPages(void *Pages, size_t Size) { munmap(Pages, Size); }

void protectPages(void *Pages, size_t Size, bool Writable) {
  mprotect(Pages, Size, Writable ? PROT_READ | PROT_WRITE : PROT_READ);
}

void discardPages(void *Pages, size_t Size) {
  madvise(Pages, Size, MADV_DONTNEED);
}

void sweep() { fpn_sweep(); }

std::span<Byte> globalBytes() {
  alignas(64) static Byte Bytes[4096];
  return Bytes;
}

std::span<Byte> threadLocalBytes() {
  alignas(16) static thread_local Byte Bytes[128];
  return Bytes;
}

} // namespace heap_model
