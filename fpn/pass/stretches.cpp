#include "stretches.h"

#include "barriers.h"

namespace fpn {

bool Stretch::absorb(const Stretch &Next) {
  if (Next.Start.Base != Start.Base ||
      Size + Next.Size > Emitter::MaxInlineBytes)
    return false;
  if (Next.Start.Offset + static_cast<int64_t>(Next.Size) == Start.Offset)
    std::tie(Address, Start, Alignment) =
        std::tie(Next.Address, Next.Start, Next.Alignment);
  else if (Start.Offset + static_cast<int64_t>(Size) != Next.Start.Offset)
    return false;
  Size += Next.Size;
  IsBenign &= Next.IsBenign;
  Word = nullptr;
  return true;
}

/// Whether a constant of less than a word cannot complete a heap address.
static bool isBenignConstant(const APInt &Constant, Align Alignment) {
  constexpr uint64_t LowestUpperHalf = 0x100;
  constexpr uint64_t HighestUpperHalf = 0x7FFF;
  if (Alignment < Constant.getBitWidth() / 8)
    return false;
  if (Alignment >= WordSize)
    return true;
  if (Constant.getBitWidth() == 32)
    return Constant.ult(LowestUpperHalf) || Constant.ugt(HighestUpperHalf);
  // An address ends in two zero bytes, and no constant knows the rest.
  return !Constant.isZero() || Alignment >= WordSize / 2;
}

bool isBenignData(const Value *Stored, Align Alignment,
                  const DataLayout &Layout) {
  const uint64_t Size = Layout.getTypeStoreSize(Stored->getType());
  if (const auto *Constant = dyn_cast<ConstantInt>(Stored);
      Constant && Size <= WordSize / 2 && isPowerOf2_64(Size))
    return isBenignConstant(Constant->getValue().zext(8 * Size), Alignment);
  if (Alignment < WordSize)
    return false;
  if (Size % WordSize != 0)
    return Size <= WordSize / 2;
  return isa<Constant>(Stored) ||
         (Stored->getType()->isPtrOrPtrVectorTy() &&
          !mayPointIntoHeap(Stored)) ||
         (Stored->getType()->getScalarType()->isDoubleTy() &&
          isa<BinaryOperator, UnaryOperator, SIToFPInst, UIToFPInst>(Stored)) ||
         (Stored->getType()->isIntegerTy(64) &&
          ComputeMaxSignificantBits(Stored, Layout) <= 40);
}

void emitStretches(Instruction &Last, ArrayRef<Stretch> Stretches) {
  Instruction *Next = Last.getNextNode();
  const auto Clear = [&](Instruction *Before, const Stretch &Each) {
    Emitter B(Before);
    B.SetCurrentDebugLocation(Last.getDebugLoc());
    if (Each.Word && !Each.IsBenign)
      afterDataWord(B, {*Each.Address, Each.Alignment}, *Each.Word);
    else
      afterData(B, {*Each.Address, Each.Alignment}, B.getInt64(Each.Size));
  };
  for (const Stretch &Each : Stretches)
    if (!Each.IsBenign)
      Clear(Next, Each);
  if (none_of(Stretches, [](const Stretch &Each) { return Each.IsBenign; }))
    return;
  Emitter B(Next);
  B.enterIfRarely(B.watchesAll());
  for (const Stretch &Each : Stretches)
    if (Each.IsBenign)
      B.callQuick("__fpn_clear", {*Each.Address, B.getInt64(Each.Size)});
}

} // namespace fpn
