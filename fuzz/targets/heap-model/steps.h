// The steps that input bytes choose among. Each acts through operations.h and
// tells the model what it did. One that has nothing to act on does nothing.
#pragma once

#include "model.h"

namespace heap_model {

// input.cpp: operands. Past the end of the input, every byte is zero.

void setInput(std::span<const Byte> Bytes);
bool hasInput();
Byte takeByte();
template <class T> const T &takeOneOf(std::span<const T> Choices) {
  return Choices[takeByte() % Choices.size()];
}
/// Mostly near the start of an area, so that steps meet each other.
Place takePlace(size_t Size, size_t Alignment);
size_t takeObjectSize();

struct Pointer {
  Byte *Value;
  Mark Target;
};
/// Into a live object or just past its end; null if there is none.
Pointer takePointer();
/// Mostly the address of a live object, which makes it a decoy.
uint64_t takeInteger();
/// Fills new bytes with decoys as read(2) would: unseen by FPN.
void fillWithDecoys(Place Where);

// object_steps.cpp

/// A random live object, or NoPointer.
Mark takeLiveObject();
void releaseObject(Mark Number);
void releaseAllObjects();
void allocateStep();
void reallocateStep();
void freeStep();
void churnStep();
void sweepStep();

// store_steps.cpp

void storePointerStep();
void storeOtherPointerStep();
void sprayStep();
void libraryStoreStep();
void storeIntegerStep();
void fillStep();
void copyBytesStep();
void copyPointersStep();
void copyIntegersStep();
void sortStep();

// mapping_steps.cpp

void mappingStep();
void unmapAll();

// scope_steps.cpp: these run further steps, up to the one that returns.

void frameStep();
void foreignFrameStep();
void holdStep();

// thread_steps.cpp

void becomeThreaded();
void threadStep();
void helperStep();
void raceStep();
void freeElsewhereOrForkStep();
void stopHelper();

// target.cpp

bool variantHas(const char *Word);
void runSteps();
/// Runs one step of those that run no others.
void runSimpleStep();

} // namespace heap_model
