#include "report/report.h"

#include "base/memory.h"
#include "base/print.h"
#include "report/finding.h"
#include "track/handshake.h"
#include "track/values.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

/// Runs before a report is written. Debuggers break here; a program may replace
/// it.
FPN_REPLACE FPN_NOINLINE void __fpn_on_report(const char *Kind,
                                              uintptr_t Address) {
  __asm__ volatile("" : : "r"(Kind), "r"(Address));
}

namespace fpn {
namespace {

constexpr int PreventedStatus = 86;

/// The thread that is writing a report, and its process: a fork copies both.
u64 Reporter;

__attribute__((naked, noinline)) void callOnStack(void *, void (*)(void *),
                                                  uptr) {
  __asm__("push %rbp\n.cfi_def_cfa_offset 16\n.cfi_offset %rbp, -16\n"
          "mov %rsp, %rbp\n.cfi_def_cfa_register %rbp\n"
          "mov %rdx, %rsp\ncall *%rsi\n"
          "leave\n.cfi_def_cfa %rsp, 8\nret");
}

/// A signal stack or a coroutine's is too small to unwind and symbolise on.
template <class Work> void runOnLargeStack(Work Run) {
  constexpr uptr Size = 256 * KiB;
  const uptr Stack = mapPages(Size);
  if (Stack == 0)
    return Run();
  callOnStack(
      &Run, [](void *Each) { (*static_cast<Work *>(Each))(); }, Stack + Size);
  unmapPages({Stack, Size});
}

/// Other threads that have something to report wait here for the end.
void beginReport() {
  const u64 Blocked = ~(FaultSignalBits | signalBit(HandshakeSignal) |
                        signalBit(SIGINT) | signalBit(SIGTERM));
  systemCall(SYS_rt_sigprocmask, SIG_SETMASK, addressOf(&Blocked), 0,
             sizeof Blocked);
  const u64 Own = systemCall(SYS_getpid) << 32 | systemCall(SYS_gettid);
  for (Backoff Pace;; Pace.wait())
    if (const u64 Other = load(Reporter);
        (Other == Own || Other >> 32 != Own >> 32) &&
        compareAndSwap(Reporter, Other, Own))
      return;
}

void writeReport(Finding &Found) {
  const StackTrace Use = Found.Callee != nullptr
                             ? StackTrace::fromCaller(Found.Pc)
                             : StackTrace::fromFault(Found.Pc);
  Found.Pc = Use.Pcs[0];
  Found.ThreadNumber = CurrentThread()->Number;
  if (Found.Kind == FPN_STOP_INVALID_FREE)
    Found.LiveBuffer = liveBufferAt(Found.Use.Address);
  Found.Past = Found.LiveBuffer.Size != 0
                   ? recallLive(Found.LiveBuffer)
                   : recallFreed(Found.originalAddress());
  Frames Stacks[StacksPerReport];
  symbolize(
      {&Use, Found.Past.Latest.Freed.Stack, Found.Past.Latest.Allocated.Stack},
      Stacks);
  Found.UseStack = Stacks[0];
  Found.FreeStack = Stacks[1];
  Found.AllocationStack = Stacks[2];
  if (Settings.JsonReports)
    printAsJson(Found);
  else
    printAsText(Found);
}

[[noreturn]] void stop(u32 Kind, Access Use, const char *Callee, uptr Pc) {
  beginReport();
  Finding Found{};
  Found.Kind = __fpn_debug_info.StopKind = Kind;
  Found.Use = Use;
  Found.Callee = Callee;
  Found.Pc = Pc;
  __fpn_debug_info.StopAddress = Use.Address;
  __fpn_on_report(Found.kindName(), Use.Address);
  runOnLargeStack([&] { writeReport(Found); });
  if (Settings.ExitCode >= 0)
    _exit(static_cast<int>(Settings.ExitCode));
  abort();
}

} // namespace

void stopIfNullifiedFault(const mcontext_t &Registers) {
  const uptr Pc = Registers.gregs[REG_RIP];
  if (Pc >= AddressSpaceEnd)
    return;
  const Accesses Made = decodeAccesses(pointerTo<u8>(Pc), Registers);
  for (unsigned I = 0; I < Made.Count; ++I)
    if (isNullifiedByFpn(Made.Items[I].Address))
      stop(FPN_STOP_USE_AFTER_FREE, Made.Items[I], nullptr, Pc);
}

void stopAtUse(Access Use, Call From) {
  stop(FPN_STOP_USE_AFTER_FREE, Use, From.Callee, From.ReturnAddress);
}

void stopAtFree(u32 Kind, uptr Pointer, Call From) {
  stop(Kind, {Pointer}, From.Callee, From.ReturnAddress);
}

void stopAtPreventedUse(uptr Address, uptr ReturnAddress) {
  beginReport();
  runOnLargeStack([&] {
    print(
        "==%d==AUDIT: FPNSanitizer: prevented use-after-free on address 0x%lx\n"
        "The object is still in quarantine. Without the audit, the program "
        "would go on.\n",
        getpid(), Address);
    const StackTrace Use = StackTrace::fromCaller(ReturnAddress);
    Frames Stacks[StacksPerReport];
    symbolize({&Use, nullptr, nullptr}, Stacks);
    printFrames(Stacks[0]);
  });
  _exit(PreventedStatus);
}

} // namespace fpn
