#include "steps.h"

#include <algorithm>
#include <cstring>

namespace heap_model {
namespace {

constexpr size_t Word = sizeof(void *);

void store(const Way<void(void *, void *)> &How, Place To, Pointer Stored) {
  How.Run(To.address(), Stored.Value);
  for (size_t Offset = 0; Offset < To.Size; Offset += Word)
    model::wrotePointer(To.part(Offset, Word), Stored.Value, Stored.Target);
}

void storeSomewhere(Pointer Stored) {
  const auto &How = takeOneOf(PointerStores);
  if (const Place To = takePlace(How.Size, How.Alignment)) {
    model::describeStep(How.Name, To, Stored.Target);
    store(How, To, Stored);
  }
}

size_t takeLength(size_t Unit) {
  const size_t Choice = takeByte();
  const size_t Length = Choice < 224 ? Choice % 56 : (Choice - 223) * 75;
  return Length - Length % Unit;
}

/// Copies in one of the ways, and returns the destination.
Place copy(std::span<const Way<Copy>> Ways) {
  const Way<Copy> &How = takeOneOf(Ways);
  const size_t Size = How.Size != 0 ? How.Size : takeLength(How.Alignment);
  const Place From = takePlace(Size, How.Alignment);
  const Place To = takePlace(Size, How.Alignment);
  if (!From || !To || (To.overlaps(From) && &How != ByteCopies.data()))
    return {};
  model::describeStep(How.Name, To,
                      (From.In - model::areas().data()) * 100000 + From.Offset);
  How.Run(To.address(), From.address(), Size);
  model::copied(To, From);
  return To;
}

} // namespace

void storePointerStep() { storeSomewhere(takePointer()); }

/// Pointers that lead to no heap object must never change.
void storeOtherPointerStep() {
  const auto Address = reinterpret_cast<uintptr_t>(takePointer().Value);
  const uintptr_t Values[] = {
      0,
      ~uintptr_t{0},
      reinterpret_cast<uintptr_t>(globalBytes().data()),
      Address | uintptr_t{0x2a} << 56,
      Address | uintptr_t{0x01} << 48,
  };
  const uintptr_t Value = takeOneOf<uintptr_t>(Values);
  storeSomewhere({reinterpret_cast<Byte *>(Value), NoPointer});
}

/// Many slots for one object, as indexes grow in stages.
void sprayStep() {
  const Pointer Stored = takePointer();
  const size_t Stride = takeOneOf<size_t>({{64, 8, 72, 13, 200}});
  const size_t Count = takeByte() * size_t{4};
  const auto &How = PointerStores[Stride % Word == 0 ? 0 : 1];
  const Place First = takePlace(Word, How.Alignment);
  if (!First)
    return;
  model::describeStep("spray", First, Stored.Target);
  const size_t Room = (First.In->Size - First.Offset - Word) / Stride + 1;
  for (size_t I = 0; I < std::min(Count, Room); ++I)
    store(How, First.part(I * Stride, Word), Stored);
}

void libraryStoreStep() {
  const auto &How = takeOneOf(LibraryStores);
  const Place To = takePlace(How.Size, How.Alignment);
  const Mark Target = takeLiveObject();
  if (!To || Target == NoPointer)
    return;
  for (Area &Each : model::areas()) {
    const Place Text = {&Each, 0, 2};
    if (!Each.Open || Each.Begin != model::object(Target).Begin ||
        Each.Size < Text.Size || To.overlaps(Text))
      continue;
    model::describeStep(How.Name, To, Target);
    fillBytes(Each.Begin, 'x', 1);
    fillBytes(Each.Begin + 1, 0, 1);
    model::wrote(Text, "x");
    How.Run(reinterpret_cast<char **>(To.address()),
            reinterpret_cast<char *>(Each.Begin));
    model::wrotePointer(To, Each.Begin, Target);
  }
}

void storeIntegerStep() {
  const auto &How = takeOneOf(IntegerStores);
  const Place To = takePlace(How.Size, How.Alignment);
  const uint64_t Value = takeInteger();
  if (!To)
    return;
  model::describeStep(How.Name, To, Value);
  How.Run(To.address(), Value);
  const uint64_t Repeated[] = {Value, Value};
  model::wrote(To, Repeated);
}

void fillStep() {
  static Byte Bytes[MaxAreaSize];
  const Place To = takePlace(takeLength(1), 1);
  const Byte Choice = takeByte();
  if (!To)
    return;
  const int Value = Choice < 192 ? 0 : Choice;
  model::describeStep("memset", To, Value);
  fillBytes(To.address(), Value, To.Size);
  model::wrote(To, std::memset(Bytes, Value, To.Size));
}

void copyBytesStep() { copy(ByteCopies); }

void copyPointersStep() {
  const Place To = copy(PointerCopies);
  for (size_t Offset = 0; Offset < To.Size; Offset += Word) {
    // Pointers that lie across the words were cut up and put together again.
    model::doubt(To.part(Offset, Word - 1));
    model::mayBePointer(To.part(Offset, Word));
  }
}

void copyIntegersStep() {
  if (const Place To = copy(IntegerCopies))
    model::doubt(To);
}

void sortStep() {
  const size_t Size = takeOneOf<size_t>({{8, 16, 40}});
  const size_t Count = 2 + takeByte() % 7;
  const Place Records = takePlace(Size * Count, Word);
  if (!Records)
    return;
  model::check();
  const Byte *Keys = Records.In->Expected + Records.Offset;
  size_t Ranks[8] = {};
  for (size_t I = 0; I < Count; ++I)
    for (size_t J = 0; J < Count; ++J) {
      const int Order = compareRecords(Keys + I * Size, Keys + J * Size);
      if (Order == 0 && I != J)
        return; // qsort may put equal records in any order.
      Ranks[I] += Order > 0;
    }
  model::describeStep("qsort", Records, Size);
  sortRecords(Records.address(), Count, Size);
  static Area Before;
  Before.Size = Records.Size;
  model::copied(whole(Before), Records);
  for (size_t I = 0; I < Count; ++I)
    model::copied(Records.part(Ranks[I] * Size, Size),
                  {&Before, I * Size, Size});
}

} // namespace heap_model
