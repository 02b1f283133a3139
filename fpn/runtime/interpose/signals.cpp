#include "interpose/signals.h"

#include "base/guarded_access.h"
#include "base/memory.h"
#include "interpose/startup.h"
#include "report/report.h"
#include "track/handshake.h"

#include <errno.h>

/// glibc's sigaction, which no sanitizer replaces.
extern "C" __attribute__((visibility("default"))) int
__sigaction(int, const struct sigaction *, struct sigaction *);

namespace fpn {
namespace {

using Handler = void (*)(int, siginfo_t *, void *);
constexpr int FaultSignals[] = {SIGSEGV, SIGBUS};

/// What the program asked for. A child of vfork shares this, and so resetting a
/// signal must leave it alone: which of our handlers is installed tells that.
struct ProgramAction {
  Handler Function;
  int Flags;
  u64 HiddenMask;
};
ProgramAction Actions[NSIG];
/// Signals that the thread believes it has blocked.
FPN_THREAD_LOCAL u64 HiddenBlocked;
bool ProgramHandlesHandshake;

u64 &bitsOf(sigset_t &Set) { return Set.__val[0]; }

bool isOurs(int Signal) {
  if (Signal == HandshakeSignal)
    return LinkedMode == LinkMode::Prevent;
  return Signal == SIGSEGV || Signal == SIGBUS;
}

/// A fault while its signal is blocked would end the process with no report.
u64 neverBlocked() {
  const bool Handshakes =
      isOurs(HandshakeSignal) && !load(ProgramHandlesHandshake);
  return FaultSignalBits | (Handshakes ? signalBit(HandshakeSignal) : 0);
}

/// Returns false if the signal is the program's business.
bool handleOwn(int Signal, const siginfo_t &Info, void *Context) {
  if (!isOurs(Signal))
    return false;
  const int SavedErrno = errno;
  mcontext_t &Registers = static_cast<ucontext_t *>(Context)->uc_mcontext;
  bool Handled = false;
  if (Signal == HandshakeSignal) {
    Handled = answerHandshake(Info);
  } else if (Info.si_code == SEGV_MAPERR &&
             mapOnDemand(addressOf(Info.si_addr))) {
    Handled = true;
  } else if (const uptr Resume = resumePointFor(Registers.gregs[REG_RIP]);
             Resume != 0 && Info.si_code > 0) {
    Registers.gregs[REG_RIP] = static_cast<greg_t>(Resume);
    Handled = true;
  } else if (Info.si_code == SI_KERNEL) {
    stopIfNullifiedFault(Registers);
  }
  errno = SavedErrno;
  return Handled;
}

/// Ends the process as the kernel would have.
void dieOf(int Signal, siginfo_t *Info) {
  const struct sigaction Default = {};
  __sigaction(Signal, &Default, nullptr);
  // A fault would come again by itself, but not a failure to deliver a signal.
  const u64 Blocked = signalBit(Signal);
  systemCall(SYS_rt_sigprocmask, SIG_BLOCK, addressOf(&Blocked), 0,
             sizeof Blocked);
  if (Info->si_code <= 0 || Info->si_code == SI_KERNEL)
    systemCall(SYS_rt_tgsigqueueinfo, systemCall(SYS_getpid),
               systemCall(SYS_gettid), Signal, addressOf(Info));
}

void inPlaceOfDefault(int Signal, siginfo_t *Info, void *Context) {
  if (!handleOwn(Signal, *Info, Context) && Signal != HandshakeSignal)
    dieOf(Signal, Info);
}

void inPlaceOfIgnoring(int Signal, siginfo_t *Info, void *Context) {
  if (!handleOwn(Signal, *Info, Context) && Signal != HandshakeSignal &&
      Info->si_code > 0)
    dieOf(Signal, Info);
}

int install(int Signal, const struct sigaction &Wanted);

void beforeHandler(int Signal, siginfo_t *Info, void *Context) {
  if (handleOwn(Signal, *Info, Context))
    return;
  const Handler Function = load(Actions[Signal].Function);
  if (isOurs(Signal) && (Actions[Signal].Flags & SA_RESETHAND) != 0)
    install(Signal, {});
  const uptr ParkedSp = unparkIfParked();
  const u64 Hidden = HiddenBlocked;
  Function(Signal, Info, Context);
  HiddenBlocked = Hidden;
  if (ParkedSp != 0)
    park(ParkedSp);
}

int install(int Signal, const struct sigaction &Wanted) {
  struct sigaction Actual = Wanted;
  if (Wanted.sa_handler != SIG_DFL && Wanted.sa_handler != SIG_IGN) {
    if (Signal == HandshakeSignal)
      store(ProgramHandlesHandshake, true);
    Actions[Signal].Flags = Wanted.sa_flags;
    Actions[Signal].HiddenMask = bitsOf(Actual.sa_mask) & neverBlocked();
    bitsOf(Actual.sa_mask) &= ~neverBlocked();
    // In prevent mode any handler can interrupt a parked call.
    if (isOurs(Signal) || LinkedMode == LinkMode::Prevent) {
      store(Actions[Signal].Function, Wanted.sa_sigaction);
      Actual.sa_sigaction = beforeHandler;
      Actual.sa_flags =
          (Actual.sa_flags | SA_SIGINFO) & ~(isOurs(Signal) ? SA_RESETHAND : 0);
    }
  } else if (isOurs(Signal)) {
    Actual = {};
    Actual.sa_sigaction =
        Wanted.sa_handler == SIG_DFL ? inPlaceOfDefault : inPlaceOfIgnoring;
    Actual.sa_flags =
        SA_SIGINFO | SA_RESTART | (Signal == HandshakeSignal ? 0 : SA_NODEFER);
  }
  return __sigaction(Signal, &Actual, nullptr);
}

int query(int Signal, struct sigaction &Seen) {
  if (__sigaction(Signal, nullptr, &Seen) != 0)
    return -1;
  constexpr int OurFlags = SA_SIGINFO | static_cast<int>(SA_RESETHAND);
  if (Seen.sa_sigaction == inPlaceOfDefault ||
      Seen.sa_sigaction == inPlaceOfIgnoring) {
    Seen.sa_handler = Seen.sa_sigaction == inPlaceOfDefault ? SIG_DFL : SIG_IGN;
    Seen.sa_flags = 0;
  } else if (Seen.sa_sigaction == beforeHandler) {
    Seen.sa_sigaction = load(Actions[Signal].Function);
    Seen.sa_flags =
        (Seen.sa_flags & ~OurFlags) | (Actions[Signal].Flags & OurFlags);
  }
  if (Seen.sa_handler != SIG_DFL && Seen.sa_handler != SIG_IGN)
    bitsOf(Seen.sa_mask) |= Actions[Signal].HiddenMask;
  return 0;
}

/// For an action that was installed without passing us.
void adopt(int Signal) {
  if (struct sigaction Seen = {}; query(Signal, Seen) == 0)
    install(Signal, Seen);
}

sighandler_t replaceThrough(NextFunction<sighandler_t(int, sighandler_t)> &Next,
                            int Signal, sighandler_t Function) {
  struct sigaction Before = {};
  if (query(Signal, Before) != 0 || Next(Signal, Function) == SIG_ERR)
    return SIG_ERR;
  // Installing "ignore" again would discard a pending signal for no reason.
  if (isOurs(Signal) || (LinkedMode == LinkMode::Prevent &&
                         Function != SIG_DFL && Function != SIG_IGN))
    adopt(Signal);
  return Before.sa_handler;
}

FPN_NEXT<sighandler_t(int, sighandler_t)> NextSignal("signal");
FPN_NEXT<sighandler_t(int, sighandler_t)> NextSysvSignal("__sysv_signal");

int changeMask(int How, const sigset_t *Set, sigset_t *Old) {
  // glibc keeps two signals for itself, and never blocks them.
  constexpr u64 Internal = signalBit(32) | signalBit(33);
  const u64 Asked = Set != nullptr ? Set->__val[0] : 0;
  const u64 Actual =
      Asked & ~(How == SIG_UNBLOCK ? 0 : neverBlocked() | Internal);
  if (const long Error = systemCall(SYS_rt_sigprocmask, How,
                                    Set != nullptr ? addressOf(&Actual) : 0,
                                    addressOf(Old), sizeof Actual))
    return static_cast<int>(-Error);
  if (Old != nullptr)
    bitsOf(*Old) |= HiddenBlocked;
  if (Set != nullptr && How == SIG_UNBLOCK)
    HiddenBlocked &= ~Asked;
  else if (Set != nullptr)
    HiddenBlocked =
        (How == SIG_BLOCK ? HiddenBlocked : 0) | (Asked & neverBlocked());
  return 0;
}

} // namespace

void claimSignals() {
  for (const int Signal : FaultSignals)
    adopt(Signal);
  if (isOurs(HandshakeSignal))
    adopt(HandshakeSignal);
  const u64 Needed = neverBlocked();
  u64 Inherited = 0;
  systemCall(SYS_rt_sigprocmask, SIG_UNBLOCK, addressOf(&Needed),
             addressOf(&Inherited), sizeof Needed);
  HiddenBlocked |= Inherited & Needed;
}

} // namespace fpn

using namespace fpn;

/// Not weak: the sanitizer runtime that comes with libFuzzer has a weak one.
FPN_EXPORT int sigaction(int Signal, const struct sigaction *Wanted,
                         struct sigaction *Old) noexcept {
  struct sigaction Before = {};
  if (query(Signal, Before) != 0 ||
      (Wanted != nullptr && install(Signal, *Wanted) != 0))
    return -1;
  if (Old != nullptr)
    *Old = Before;
  return 0;
}

FPN_REPLACE sighandler_t signal(int Signal, sighandler_t Function) noexcept {
  return replaceThrough(NextSignal, Signal, Function);
}

FPN_REPLACE sighandler_t __sysv_signal(int Signal,
                                       sighandler_t Function) noexcept {
  return replaceThrough(NextSysvSignal, Signal, Function);
}

FPN_REPLACE int pthread_sigmask(int How, const sigset_t *Set,
                                sigset_t *Old) noexcept {
  return changeMask(How, Set, Old);
}

FPN_REPLACE int sigprocmask(int How, const sigset_t *Set,
                            sigset_t *Old) noexcept {
  const int Error = changeMask(How, Set, Old);
  if (Error != 0)
    errno = Error;
  return Error != 0 ? -1 : 0;
}
