#include "track/handshake.h"

#include "track/pins.h"

#include <fcntl.h>
#include <linux/membarrier.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

namespace fpn {
namespace {

enum HandshakeState : u32 { Running, Signalled, Parked, BeingRead };

/// Tells our signals from the program's.
constexpr int Cookie = 0x46504E;

bool sendSignal(u32 Tid) {
  siginfo_t Info{};
  Info.si_signo = HandshakeSignal;
  Info.si_code = SI_QUEUE;
  Info.si_value.sival_int = Cookie;
  return systemCall(SYS_rt_tgsigqueueinfo, systemCall(SYS_getpid), Tid,
                    HandshakeSignal, addressOf(&Info)) == 0;
}

/// Our wrappers never block the signal, but libc's own threads do.
bool cannotAnswer(u32 Tid) {
  char Text[4096];
  snprintf(Text, sizeof Text, "/proc/self/task/%u/status", Tid);
  const long File = systemCall(SYS_open, addressOf(Text), O_RDONLY | O_CLOEXEC);
  if (File < 0)
    return true;
  Text[max(systemCall(SYS_read, File, addressOf(Text), sizeof Text - 1), 0L)] =
      '\0';
  systemCall(SYS_close, File);
  const char *Mask = strstr(Text, "SigBlk:");
  const bool Blocks =
      Mask == nullptr || (strtoull(Mask + strlen("SigBlk:"), nullptr, 16) &
                          signalBit(HandshakeSignal)) != 0;
  // A thread that is ready to run may only be in a handler.
  return Blocks && strstr(Text, "State:\tR") == nullptr;
}

void notePause(Thread &T, u64 Start) {
  T.Counts.LongestPauseMicroseconds =
      max(T.Counts.LongestPauseMicroseconds, monotonicMicroseconds() - Start);
}

void ask(Thread &Other, u32 Tid) {
  for (;;) {
    if (compareAndSwap(Other.Handshake, Parked, BeingRead)) {
      pinFromStack(Other, Other.ParkedSp);
      store(Other.Handshake, Parked);
      return;
    }
    if (compareAndSwap(Other.Handshake, Running, Signalled)) {
      if (!sendSignal(Tid))
        compareAndSwap(Other.Handshake, Signalled, Running);
      return;
    }
  }
}

void awaitAnswer(Thread &Other) {
  constexpr u64 PatienceMicroseconds = 10000;
  u64 Since = monotonicMicroseconds();
  for (Backoff Pace; load(Other.Handshake) == Signalled; Pace.wait()) {
    const u32 Tid = load(Other.Tid);
    if (Tid != 0 && monotonicMicroseconds() - Since < PatienceMicroseconds)
      continue;
    // Sent again, since it merges with a pending one of the program's.
    if (Tid == 0 || cannotAnswer(Tid) || !sendSignal(Tid)) {
      if (compareAndSwap(Other.Handshake, Signalled, Running) && Tid != 0)
        pinFromStack(Other, 0);
      return;
    }
    Since = monotonicMicroseconds();
  }
}

void answer(Thread &T) {
  const u64 Start = monotonicMicroseconds();
  pinFromOwnStack(T);
  notePause(T, Start);
  compareAndSwap(T.Handshake, Signalled, Running);
}

} // namespace

void synchronizeThreads(Thread &T) {
  if (systemCall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED) == 0)
    return;
  if (systemCall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED) !=
          0 ||
      systemCall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED) != 0)
    pinFromOtherThreads(T);
}

void pinFromOtherThreads(Thread &T) {
  for (Thread *Other = firstThread(); Other != nullptr; Other = Other->Next)
    if (const u32 Tid = load(Other->Tid); Other != &T && Tid != 0)
      ask(*Other, Tid);
  for (Thread *Other = firstThread(); Other != nullptr; Other = Other->Next)
    awaitAnswer(*Other);
}

bool answerHandshake(const siginfo_t &Info) {
  if (Self != nullptr && load(Self->Handshake) == Signalled)
    answer(*Self);
  return Info.si_code == SI_QUEUE && Info.si_value.sival_int == Cookie;
}

bool park(uptr Sp) {
  if (LinkedMode != LinkMode::Prevent || isSingleThreaded() ||
      Self == nullptr || load(Self->Handshake) >= Parked)
    return false;
  Self->ParkedSp = Sp;
  // A signal that is on its way must arrive before the call, not during it.
  while (!compareAndSwap(Self->Handshake, Running, Parked)) {
    systemCall(SYS_sched_yield);
    u64 Blocked = 0;
    systemCall(SYS_rt_sigprocmask, SIG_BLOCK, 0, addressOf(&Blocked),
               sizeof Blocked);
    if ((Blocked & signalBit(HandshakeSignal)) != 0 &&
        load(Self->Handshake) == Signalled)
      answer(*Self);
  }
  return true;
}

void unpark() {
  Thread &T = *Self;
  if (FPN_LIKELY(compareAndSwap(T.Handshake, Parked, Running)))
    return;
  const u64 Start = monotonicMicroseconds();
  for (Backoff Pace; load(T.Handshake) >= Parked &&
                     !compareAndSwap(T.Handshake, Parked, Running);)
    Pace.wait();
  notePause(T, Start);
}

uptr unparkIfParked() {
  if (Self == nullptr || load(Self->Handshake) < Parked)
    return 0;
  unpark();
  return Self->ParkedSp;
}

} // namespace fpn

/// Before and after a memmove in prevent mode. In between, a pointer can be
/// where no status shows it.
FPN_EXPORT void __fpn_moving(fpn::uptr To, fpn::uptr Size) {
  if (fpn::Thread *T = fpn::Self) {
    T->Moving.Size = 0;
    fpn::signalFence();
    T->Moving.Begin = To;
    fpn::signalFence();
    T->Moving.Size = To < fpn::AddressSpaceEnd ? Size : 0;
  }
}
