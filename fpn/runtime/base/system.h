// The way to the kernel and to libc that passes none of our own wrappers.
#pragma once

#include "base/basics.h"

#include <signal.h>
#include <sys/syscall.h>

/// glibc clears this before a second thread starts. Older ones lack it.
extern "C"
    __attribute__((weak, visibility("default"))) char __libc_single_threaded;
extern "C" __attribute__((visibility("default"))) void *__libc_stack_end;

namespace fpn {

/// Returns a negative errno on failure, and leaves `errno` alone.
FPN_INLINE long systemCall(long Number, uptr A = 0, uptr B = 0, uptr C = 0,
                           uptr D = 0, uptr E = 0, uptr F = 0) {
  register uptr R10 __asm__("r10") = D;
  register uptr R8 __asm__("r8") = E;
  register uptr R9 __asm__("r9") = F;
  __asm__ volatile("syscall"
                   : "+a"(Number)
                   : "D"(A), "S"(B), "d"(C), "r"(R10), "r"(R8), "r"(R9)
                   : "rcx", "r11", "memory");
  return Number;
}

/// In the kernel's signal mask.
constexpr u64 signalBit(int Signal) { return u64{1} << (Signal - 1); }
constexpr u64 FaultSignalBits = signalBit(SIGSEGV) | signalBit(SIGBUS);

extern const char *SingleThreadedFlag;
FPN_INLINE bool isSingleThreaded() { return load(*SingleThreadedFlag) != 0; }
void initSystem();

u64 monotonicMicroseconds();

/// The definition that ours hides, or null.
void *findNextSymbol(const char *Name);
void *requireNextSymbol(const char *Name);

template <class Function> class NextFunction {
public:
  constexpr explicit NextFunction(const char *Name) : Name(Name) {}

  Function *get() {
    if (FPN_UNLIKELY(load(Address) == nullptr))
      store(Address, requireNextSymbol(Name));
    return reinterpret_cast<Function *>(Address);
  }
  template <class... Arguments> auto operator()(Arguments... Values) {
    return get()(Values...);
  }
  void preload() { store(Address, findNextSymbol(Name)); }

private:
  const char *Name;
  void *Address = nullptr;
};

/// Declares one that preloadNextFunctions finds.
#define FPN_NEXT                                                               \
  __attribute__((section("fpn_next_functions"), used,                          \
                 retain)) static constinit fpn::NextFunction

/// A later lookup could clear the program's dlerror, wait for the loader's
/// lock, or run in a signal handler.
void preloadNextFunctions();

} // namespace fpn
