// Neighbouring stores of data, which share one barrier.
#pragma once

#include "provenance.h"

namespace fpn {

/// Data that a run of stores has written next to each other.
struct Stretch {
  /// The store of its first byte. Operands are read late, as other edits
  /// replace them.
  Use *Address;
  BaseAndOffset Start;
  uint64_t Size;
  Align Alignment;
  /// It cannot turn a word with a stale status into a heap address, unless
  /// pointers straddle words.
  bool IsBenign;
  /// The value, if the stretch is one aligned word or half word.
  Use *Word;

  /// Returns false if `Next` is not next to it.
  bool absorb(const Stretch &Next);
};

/// See Stretch::IsBenign.
bool isBenignData(const Value *Stored, Align Alignment,
                  const DataLayout &Layout);

void emitStretches(Instruction &Last, ArrayRef<Stretch> Stretches);

} // namespace fpn
