#include "interpose/startup.h"

#include "base/memory.h"
#include "base/print.h"
#include "heap/areas.h"
#include "interpose/signals.h"
#include "interpose/threads.h"
#include "report/history.h"
#include "track/cards.h"
#include "track/values.h"
#include "track/watch.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <sys/resource.h>

FPN_EXPORT void *__libc_malloc(size_t Size);

namespace fpn {

SystemHeap *ForeignHeap;

namespace {

constexpr uptr TiB = 1024 * GiB;
/// The status table, the heap, and room for the smaller tables.
constexpr uptr Reservations = 32 * TiB;
/// Linux maps nothing lower, and small integers are not taken for pointers.
constexpr uptr LowestMapping = 64 * KiB;

bool Started;
constinit SystemHeap NextHeap;

void startTracking() {
  if (Settings.RegionIndex) {
    if (LinkedMode != LinkMode::Detect)
      fatal("index=region needs a program linked with --fpn-mode=detect");
    const Range Anywhere = {LowestMapping, AddressSpaceEnd - LowestMapping};
    initStatus(Anywhere, Buffering);
    initValues(Anywhere);
    // Bytes over a stale pointer easily spell an address in so wide a range.
    watchAllStoresForGood();
    region_index::init();
    __fpn_heap_layout.size = 0;
  } else if (LinkedMode == LinkMode::HeapOnly) {
    initStatus({}, MarkingOnly);
  } else {
    initStatus(UserHeap,
               LinkedMode == LinkMode::Prevent ? MarkingOnly : Buffering);
    if (LinkedMode == LinkMode::Prevent)
      initCards();
    initValues(UserHeap);
    setTrackedRange(UserHeap);
  }
}

/// Otherwise libc would keep its own allocator, and hand us its memory to free.
void checkExports() {
  // Volatile: the compiler takes two functions for different.
  const volatile uptr InUse = reinterpret_cast<uptr>(malloc);
  if (InUse == reinterpret_cast<uptr>(__libc_malloc) &&
      InUse != addressOf(dlsym(RTLD_DEFAULT, "malloc")))
    fatal("the program hides FPN's malloc from its libraries. Remove 'local: "
          "*' from the version script that it is linked with");
}

/// What needs more of libc than the first allocation can count on.
void beforeConstructors(int, char **, char **) {
  ensureStarted();
  watchForks();
  preloadNextFunctions();
  checkExports();
  if (Settings.RegionIndex) {
    NextHeap.preload();
    ForeignHeap = &NextHeap;
  }
}

__attribute__((used, section(".preinit_array"))) void (*Preinit)(
    int, char **, char **) = beforeConstructors;

/// Runs after the constructors of libraries, and before the program's own.
__attribute__((constructor(101))) void beforeProgram() {
  claimSignals();
  if (Settings.History != 0)
    startHistory();
}

__attribute__((destructor(101))) void afterProgram() {
  if (Settings.Stats != 0)
    printCounters();
}

} // namespace

void ensureStarted() {
  if (FPN_LIKELY(Started))
    return;
  Started = true;
  initSystem();
  initOptions();
  initMemory(Reservations);
  // Tables that are mapped on demand need the fault handler from the start.
  claimSignals();
  initLayout();
  initAreas(releaseStatus);
  startTracking();
  if (Settings.RegionIndex || Settings.History != 0 || Settings.Stats != 0 ||
      Settings.Audit != 0)
    leaveFastPaths();
  initThreads(retireThread);
}

void explainExhaustion() {
  static bool Explained;
  rlimit Limit{};
  systemCall(SYS_getrlimit, RLIMIT_AS, addressOf(&Limit));
  if (Limit.rlim_cur >= Reservations || exchange(Explained, true))
    return;
  warn(mapsOnDemand() ? "out of memory under an address-space limit "
                        "(RLIMIT_AS, ulimit -v), which FPN's tables share"
                      : "the address-space limit (RLIMIT_AS) was lowered after "
                        "FPN reserved its tables, so new mappings fail; set it "
                        "before the program starts");
}

} // namespace fpn
