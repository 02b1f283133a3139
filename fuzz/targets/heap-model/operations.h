// What a program does to memory. Only operations.cpp is compiled with FPN; the
// rest of the target decides what to do and what must come of it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace heap_model {

using Byte = unsigned char;

/// One way to do something, for places of a given size and alignment.
template <class Function> struct Way {
  const char *Name;
  size_t Size;
  size_t Alignment;
  Function *Run;
};

/// These store the pointer in every word of the place.
extern const std::span<const Way<void(void *Place, void *Value)>> PointerStores;
/// These store the integer's low bytes, repeated if the place is larger.
extern const std::span<const Way<void(void *Place, uint64_t Value)>>
    IntegerStores;

using Copy = void(void *To, void *From, size_t Size);
/// These carry tracking. A size of zero stands for any multiple of Alignment.
extern const std::span<const Way<Copy>> ByteCopies;
/// These read their source as pointers, whatever it holds.
extern const std::span<const Way<Copy>> PointerCopies;
/// These read it as integers, so they may or may not carry tracking.
extern const std::span<const Way<Copy>> IntegerCopies;

void fillBytes(void *Place, int Value, size_t Size);
void swapPointers(void **First, void **Second);
/// By their first words, without the bits that a sweep may set during a sort.
int compareRecords(const void *Left, const void *Right);
void sortRecords(void *Records, size_t Count, size_t Size);

struct Allocator {
  const char *Name;
  size_t Alignment;
  bool Zeroes;
  bool Resizable;
  void *(*Allocate)(size_t Size);
  void (*Release)(void *Object, size_t Size);
};
extern const std::span<const Allocator> Allocators;
void *resize(void *Object, size_t Size);

/// Calls of the C library that store `Text` in `Place`; Text is "x".
extern const std::span<const Way<void(char **Place, char *Text)>> LibraryStores;

void *mapPages(void *Address, size_t Size);
void *movePages(void *Pages, size_t Size, void *Destination);
void unmapPages(void *Pages, size_t Size);
void protectPages(void *Pages, size_t Size, bool Writable);
void discardPages(void *Pages, size_t Size);
void sweep();

std::span<Byte> globalBytes();
std::span<Byte> threadLocalBytes();

/// These lend `Body` some bytes of a frame, then leave the frame in their way.
using FrameBody = void(Byte *Bytes, size_t Size);
extern const std::span<const Way<void(FrameBody *Body)>> Frames;

/// These keep two pointers in locals while `Body` runs, `Depth` calls down,
/// and then show what became of them.
struct Holding {
  void (*Body)();
  void (*Show)(void *First, void *Second);
  unsigned Depth;
};
using Hold = void(void *First, void *Second, const Holding &How);
extern const std::span<const Way<Hold>> Holds;

} // namespace heap_model
