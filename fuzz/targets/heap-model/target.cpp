// The heap model: input bytes are a program of steps. Changing what a byte
// means changes what the inputs in corpus/ do.
#include "steps.h"

#include <cstring>

/// The variant's name, such as "prevent+threads". The build defines it.
extern "C" const char fpn_fuzz_variant[];

namespace heap_model {
namespace {

using Step = void (*)();

void returnStep() { model::describeStep("return"); }

void describedSweepStep() {
  model::describeStep("sweep");
  sweepStep();
}

// Each table is padded with its common steps, which new ones can replace.
constexpr Step SimpleSteps[24] = {
    allocateStep,     storePointerStep, freeStep,         storeIntegerStep,
    copyBytesStep,    reallocateStep,   copyPointersStep, copyIntegersStep,
    fillStep,         sprayStep,        libraryStoreStep, storeOtherPointerStep,
    sortStep,         mappingStep,      churnStep,        describedSweepStep,
    allocateStep,     allocateStep,     storePointerStep, storePointerStep,
    storePointerStep, storeIntegerStep, copyBytesStep,    freeStep,
};
constexpr Step ScopeSteps[4] = {returnStep, frameStep, foreignFrameStep,
                                holdStep};
// A process that has had a second thread never takes single-threaded paths
// again, so only some variants have these.
constexpr Step ThreadSteps[4] = {helperStep, threadStep, raceStep,
                                 freeElsewhereOrForkStep};

constexpr unsigned MaxDepth = 6;
unsigned Depth;

Promise promiseOfVariant() {
  if (variantHas("plain") || variantHas("asan"))
    return Promise::Never;
  return variantHas("prevent") ? Promise::BeforeReuse : Promise::AtFree;
}

Step takeStep() {
  static const bool HasThreads = variantHas("threads");
  const size_t Choice = takeByte() % 32;
  if (Choice < std::size(SimpleSteps))
    return SimpleSteps[Choice];
  if (Choice < std::size(SimpleSteps) + std::size(ScopeSteps))
    return ScopeSteps[Choice % 4];
  return HasThreads ? ThreadSteps[Choice % 4] : SimpleSteps[Choice % 4];
}

void watchCleared(const char *Kind, std::span<Byte> Bytes) {
  fillBytes(Bytes.data(), 0, Bytes.size());
  model::open(Kind, Bytes.data(), Bytes.size());
}

} // namespace

bool variantHas(const char *Word) {
  return std::strstr(fpn_fuzz_variant, Word) != nullptr;
}

void runSteps() {
  if (Depth == MaxDepth)
    return;
  ++Depth;
  for (Step Next = nullptr;
       Next != returnStep && hasInput() && model::beginStep();) {
    Next = takeStep();
    Next();
  }
  --Depth;
}

void runSimpleStep() {
  if (model::beginStep())
    takeOneOf<Step>(SimpleSteps)();
}

} // namespace heap_model

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  using namespace heap_model;
  static const Promise Promised = promiseOfVariant();
  setInput({Data, Size});
  model::reset(Promised);
  // So that a replay, which repeats one input, has both kinds of process too.
  if (static unsigned Inputs = 0; Inputs++ == 1 && variantHas("threads"))
    becomeThreaded();
  watchCleared("global", globalBytes());
  watchCleared("thread-local", threadLocalBytes());
  while (hasInput() && model::beginStep())
    runSteps();
  model::check();
  releaseAllObjects();
  stopHelper();
  unmapAll();
  return 0;
}
