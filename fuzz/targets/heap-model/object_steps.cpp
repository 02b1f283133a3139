#include "steps.h"

#include <algorithm>
#include <cstring>

namespace heap_model {
namespace {

struct Handle {
  Mark Number;
  const Allocator *From;
  /// The object's first bytes; null if the model had no room.
  Area *Watched;
};

Handle Handles[16];
size_t HandleCount;
Mark NewestObject;

Handle &handleOf(Mark Number) {
  return *std::find_if(Handles, Handles + HandleCount,
                       [&](const Handle &H) { return H.Number == Number; });
}

Byte *checkedAllocation(const Allocator &From, size_t Size) {
  auto *Begin = static_cast<Byte *>(From.Allocate(Size));
  if (Begin == nullptr)
    model::reportFalsePositive("an allocation failed");
  if (reinterpret_cast<uintptr_t>(Begin) % From.Alignment != 0)
    model::reportFalsePositive("an allocation is misaligned");
  const size_t Checked = From.Zeroes ? std::min(Size, MaxAreaSize) : 0;
  if (Checked != 0 &&
      (Begin[0] != 0 || std::memcmp(Begin, Begin + 1, Checked - 1) != 0))
    model::reportFalsePositive("calloc's memory is not zero");
  return Begin;
}

/// Makes the allocator hand out what it has of this size.
void churn(size_t Size, size_t Count) {
  static Byte *Batch[1024];
  const Allocator &Malloc = Allocators[0];
  Count = std::min(Count, (size_t{1} << 19) / (Size + 1) + 2);
  for (Byte *&Each : std::span(Batch, Count)) {
    Each = checkedAllocation(Malloc, Size);
    model::handedOut(Each, Size);
  }
  model::check();
  for (Byte *Each : std::span(Batch, Count))
    Malloc.Release(Each, Size);
}

/// An address left on the stack would pin its object, and hide a miss.
__attribute__((noinline)) void scrubStack() {
  Byte Below[4096];
  explicit_bzero(Below, sizeof Below);
}

/// Objects that die at once, beside a large heap, set off a minor sweep.
void churnOneByOne(size_t Size) {
  const Allocator &Malloc = Allocators[0];
  [[maybe_unused]] static void *const Ballast = Malloc.Allocate(64 << 20);
  for (int Turn = 0; Turn < 300; ++Turn) {
    Byte *Brief = checkedAllocation(Malloc, Size);
    model::handedOut(Brief, Size);
    Malloc.Release(Brief, Size);
  }
  model::check();
}

void moveArea(Area &Watched, Byte *Begin, size_t Size) {
  const size_t Kept = Watched.Size;
  Watched.Begin = Begin;
  Watched.Size = std::min(Size, MaxAreaSize);
  if (Watched.Size > Kept) {
    const Place Added = {&Watched, Kept, Watched.Size - Kept};
    fillBytes(Added.address(), 0, Added.Size);
    model::wrote(Added, Added.address());
  }
}

} // namespace

Mark takeLiveObject() {
  const size_t Choice = takeByte();
  return HandleCount == 0 ? NoPointer : Handles[Choice % HandleCount].Number;
}

void releaseObject(Mark Number) {
  Handle &Slot = handleOf(Number);
  const Handle Released = Slot;
  Slot = Handles[--HandleCount];
  if (Released.Watched != nullptr)
    Released.Watched->Open = false;
  model::freed(Number);
  Released.From->Release(model::object(Number).Begin,
                         model::object(Number).Size);
  model::check();
}

void releaseAllObjects() {
  while (HandleCount != 0)
    releaseObject(Handles[0].Number);
  if (model::promise() == Promise::BeforeReuse)
    sweepStep();
  NewestObject = NoPointer;
}

void allocateStep() {
  const Byte Choice = takeByte();
  const Allocator &From =
      Allocators[Choice < 128 ? 0 : Choice % Allocators.size()];
  const size_t Size = takeObjectSize();
  if (HandleCount == std::size(Handles))
    return;
  model::describeStep(From.Name, {}, Size);
  Byte *Begin = checkedAllocation(From, Size);
  NewestObject = model::allocated(Begin, Size);
  Area *Watched = model::open("heap", Begin, std::min(Size, MaxAreaSize));
  Handles[HandleCount++] = {NewestObject, &From, Watched};
  if (Watched != nullptr) {
    model::describeStep(From.Name, whole(*Watched), NewestObject);
    fillWithDecoys(whole(*Watched));
  }
  model::check();
}

void reallocateStep() {
  const Mark Number = takeLiveObject();
  const size_t Size = takeObjectSize();
  if (Number == NoPointer || !handleOf(Number).From->Resizable)
    return;
  Handle &Resized = handleOf(Number);
  Byte *Old = model::object(Number).Begin;
  model::describeStep("realloc", {Resized.Watched, 0, Size}, Number);
  if (Size == 0) {
    if (resize(Old, SIZE_MAX / 2) != nullptr)
      model::reportFalsePositive("an impossible realloc succeeded");
    return;
  }
  auto *New = static_cast<Byte *>(resize(Old, Size));
  if (New == nullptr)
    model::reportFalsePositive("an allocation failed");
  if (Resized.Watched != nullptr)
    moveArea(*Resized.Watched, New, Size);
  if (New == Old) {
    model::resizedInPlace(Number, Size);
  } else {
    model::freed(Number);
    Resized.Number = NewestObject = model::allocated(New, Size);
  }
  model::check();
}

void freeStep() {
  if (const Mark Number = takeLiveObject(); Number != NoPointer) {
    model::describeStep("free", {}, Number);
    releaseObject(Number);
  }
}

void churnStep() {
  const size_t Size = takeObjectSize();
  const size_t Choice = takeByte();
  const size_t Count = Choice / 8 == 20 ? Choice * 6 : Choice % 16;
  model::describeStep("churn", {}, Size);
  churn(Size, Count);
  model::check();
}

void sweepStep() {
  static const bool SeeksMinorSweeps = variantHas("young");
  scrubStack();
  for (Mark Number = 1; SeeksMinorSweeps && Number <= NewestObject; ++Number)
    if (model::dangles(Number))
      churnOneByOne(model::object(Number).Size);
  sweep();
  model::check();
  if (model::promise() != Promise::BeforeReuse)
    return;
  // A pointer that is still usable is right only if its object is held back.
  for (Mark Number = 1; Number <= NewestObject; ++Number)
    if (model::dangles(Number))
      churn(model::object(Number).Size, 160);
}

} // namespace heap_model
