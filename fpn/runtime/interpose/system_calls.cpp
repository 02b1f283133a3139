// The kernel answers a nullified address with EFAULT, not with a fault, so the
// common calls check their arguments. Those that block also park the thread.
//
// All of them take and return integers and pointers only, so one signature
// serves: unused registers pass through.
#include "report/report.h"
#include "track/handshake.h"
#include "track/values.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>

namespace fpn {
namespace {

enum Waiting : u8 { Returns, Blocks };

/// The seventh is for syscall().
struct Arguments {
  uptr A, B, C, D, E, F, G;
};
using Function = long(uptr, ...);

class Checker {
public:
  explicit Checker(Call From) : From(From) {}

  Checker &usesNothing() { return *this; }
  Checker &reads(uptr Address) { return uses({Address, Direction::Read, 0}); }
  Checker &writes(uptr Address) { return uses({Address, Direction::Write, 0}); }
  Checker &reads(uptr Address, uptr Size) {
    return Size == 0 ? *this : uses({Address, Direction::Read, Size});
  }
  Checker &writes(uptr Address, uptr Size) {
    return Size == 0 ? *this : uses({Address, Direction::Write, Size});
  }

  Checker &usesVector(uptr Vector, uptr Count, Direction Way) {
    constexpr u32 MaxCount = 1024;
    reads(Vector, static_cast<u32>(Count) * sizeof(iovec));
    for (u32 I = 0; I < min(static_cast<u32>(Count), MaxCount); ++I) {
      const uptr Part = Vector + I * sizeof(iovec);
      if (const uptr Size = tryLoad(Part + offsetof(iovec, iov_len)))
        uses({tryLoad(Part), Way, Size});
    }
    return *this;
  }

  Checker &usesMessage(uptr Message, Direction Way) {
    return reads(Message).usesVector(
        tryLoad(Message + offsetof(msghdr, msg_iov)),
        tryLoad(Message + offsetof(msghdr, msg_iovlen)), Way);
  }

  /// Swaps in a signal mask under which a handler's faults are still reported.
  Checker &waitsUnder(uptr &Mask) {
    if (reads(Mask); Mask != 0 && isReadable(Mask)) {
      OwnMask = tryLoad(Mask) & ~FaultSignalBits;
      Mask = addressOf(&OwnMask);
    }
    return *this;
  }

  /// For what may be no pointer, or no argument: it counts only after EFAULT.
  Checker &mayUse(uptr Address) {
    if (Suspect == 0 && isNullified(Address))
      Suspect = Address;
    return *this;
  }

  void checkResult(long Result) {
    if (FPN_UNLIKELY(Suspect != 0) && static_cast<int>(Result) == -1 &&
        errno == EFAULT)
      uses({Suspect});
  }

private:
  Call From;
  uptr Suspect = 0;
  /// The kernel reads no more of a sigset_t.
  u64 OwnMask = 0;

  FPN_INLINE Checker &uses(Access Use) {
    if (FPN_UNLIKELY((Use.Address & NullifiedBit) != 0) &&
        isNullifiedByFpn(Use.Address))
      stopAtUse(Use, From);
    return *this;
  }
};

FPN_INLINE long callWith(Function *Next, const Arguments &With) {
  return Next(With.A, With.B, With.C, With.D, With.E, With.F, With.G);
}

FPN_NOINLINE long callParked(Function *Next, const Arguments &With) {
  __builtin_unwind_init(); // A sweep finds the callers' registers in this
                           // frame.
  uptr Sp = 0;
  __asm__ volatile("mov %%rsp, %0" : "=r"(Sp));
  const bool Parked = park(Sp);
  const long Result = callWith(Next, With);
  if (Parked)
    unpark();
  return Result;
}

FPN_NOINLINE long forward(NextFunction<Function> &Next, Waiting Kind,
                          const Arguments &With, Checker &Checks) {
  const bool Parks =
      Kind == Blocks && LinkedMode == LinkMode::Prevent && !isSingleThreaded();
  const long Result =
      Parks ? callParked(Next.get(), With) : callWith(Next.get(), With);
  Checks.checkResult(Result);
  return Result;
}

} // namespace

#define FPN_CALL(Name, Kind, Uses)                                             \
  FPN_REPLACE long __fpn_##Name(uptr, uptr, uptr, uptr, uptr, uptr,            \
                                uptr) __asm__(#Name);                          \
  long __fpn_##Name(uptr A, uptr B, uptr C, uptr D, uptr E, uptr F, uptr G) {  \
    FPN_NEXT<Function> Next(#Name);                                            \
    Checker Checks({#Name, FPN_CALLER_PC()});                                  \
    Checks.Uses;                                                               \
    return forward(Next, Kind, {A, B, C, D, E, F, G}, Checks);                 \
  }
#include "interpose/system_calls.inc"

} // namespace fpn
