#include "origins.h"

#include "fpn/abi.h"
#include "provenance.h"
#include "source_marks.h"

namespace fpn {
namespace {

constexpr uint8_t IsPointer = 0x80;

bool hasWordElements(const Type *T) {
  return T->getScalarType()->isPointerTy() || T->getScalarSizeInBits() == 64;
}

Origin byType(Value *V) {
  return {mayPointIntoHeap(V) ? Origin::Pointer : Origin::Data};
}

Origin ofLoad(LoadInst &Load, unsigned Word) {
  const SourceType Declared = sourceTypeOf(Load);
  if (Load.getPointerAddressSpace() != 0 ||
      (Declared == SourceType::Pointer && Load.getType()->isPtrOrPtrVectorTy()))
    return byType(&Load);
  if (Declared == SourceType::Data && !Load.isAtomic())
    return {};
  return {Origin::Loaded, &Load, Word};
}

/// Follows the instructions that only move a word.
Origin trace(Value *V, unsigned Word) {
  auto *I = dyn_cast<Instruction>(V);
  if (!I)
    return byType(V);
  if (auto *Load = dyn_cast<LoadInst>(I))
    return ofLoad(*Load, Word);
  if (isa<IntToPtrInst>(I) &&
      !isa<LoadInst, PHINode, SelectInst, ExtractElementInst>(I->getOperand(0)))
    return byType(I);
  if (isa<BitCastInst, FreezeInst>(I) ||
      (isa<PtrToIntInst, IntToPtrInst>(I) && hasWordElements(I->getType()) &&
       hasWordElements(I->getOperand(0)->getType())))
    return trace(I->getOperand(0), Word);
  if (!hasWordElements(I->getType()))
    return {};
  if (auto *Extract = dyn_cast<ExtractElementInst>(I);
      Extract && isa<ConstantInt>(Extract->getIndexOperand()))
    return trace(Extract->getVectorOperand(),
                 cast<ConstantInt>(Extract->getIndexOperand())->getZExtValue());
  if (isa<InsertElementInst>(I) && isa<ConstantInt>(I->getOperand(2)))
    return cast<ConstantInt>(I->getOperand(2))->equalsInt(Word)
               ? trace(I->getOperand(1), 0)
               : trace(I->getOperand(0), Word);
  if (auto *Shuffle = dyn_cast<ShuffleVectorInst>(I)) {
    const int Chosen = Shuffle->getMaskValue(Word);
    const unsigned Width =
        cast<FixedVectorType>(I->getOperand(0)->getType())->getNumElements();
    return Chosen < 0 ? Origin{}
                      : trace(I->getOperand(Chosen / Width), Chosen % Width);
  }
  if (isa<PHINode, SelectInst>(I) && !I->getType()->isPtrOrPtrVectorTy())
    return {Origin::Merged, I, Word};
  return byType(V);
}

auto choicesOf(Instruction &Merge) {
  return drop_begin(Merge.operands(), isa<SelectInst>(Merge) ? 1 : 0);
}

} // namespace

Origin Origins::of(Value *V, unsigned Word) {
  const Origin Found = trace(V, Word);
  return Found.Is == Origin::Merged && !mergesPointer(*Found.From, Found.Word)
             ? Origin{}
             : Found;
}

bool Origins::mergesPointer(Instruction &Merge, unsigned Word) {
  constexpr unsigned Budget = 32;
  SmallSetVector<std::pair<Instruction *, unsigned>, 8> Merges;
  Merges.insert({&Merge, Word});
  for (unsigned Next = 0; Next < Merges.size() && Next < Budget; ++Next) {
    const auto [Each, Part] = Merges[Next];
    for (Value *Choice : choicesOf(*Each)) {
      const Origin Found = trace(Choice, Part);
      if (Found.Is == Origin::Merged)
        Merges.insert({Found.From, Found.Word});
      else if (Found.Is != Origin::Data)
        return true;
    }
  }
  return false;
}

Value *Origins::readStatus(Emitter &B, Origin Source) {
  auto *Load = cast<LoadInst>(Source.From);
  const Align Alignment =
      trustedAlignment(Load->getAlign(), Load->getPointerOperand());
  Value *Address =
      B.offsetBy(Load->getPointerOperand(), Source.Word * WordSize);
  Value *Status = B.loadSlotStatus(Address, Alignment);
  // The status may be that of a pointer which only ends in this word.
  Value *Mismatch =
      B.CreateAnd(Alignment >= WordSize
                      ? Status
                      : B.CreateXor(Status, B.CreateTrunc(B.bitsOf(Address),
                                                          B.getInt8Ty())),
                  FPN_STATUS_MISALIGNMENT);
  return B.CreateSelect(B.CreateIsNull(Mismatch), Status, B.getInt8(0));
}

Value *Origins::statusOf(Origin Source) {
  if (Value *Known = Statuses.lookup({Source.From, Source.Word}))
    return Known;
  const auto StatusOfChoice = [&](Value *Choice) {
    const Origin Found = of(Choice, Source.Word);
    return Found.From
               ? statusOf(Found)
               : ConstantInt::get(Type::getInt8Ty(Choice->getContext()),
                                  Found.Is == Origin::Pointer ? IsPointer : 0);
  };
  Emitter B = Emitter::after(*Source.From);
  if (auto *Phi = dyn_cast<PHINode>(Source.From)) {
    PHINode *Status =
        PHINode::Create(B.getInt8Ty(), Phi->getNumIncomingValues(), "", Phi);
    Statuses[{Phi, Source.Word}] = Status;
    for (unsigned I = 0; I < Phi->getNumIncomingValues(); ++I)
      Status->addIncoming(StatusOfChoice(Phi->getIncomingValue(I)),
                          Phi->getIncomingBlock(I));
    return Status;
  }
  Value *Status = nullptr;
  if (auto *Choice = dyn_cast<SelectInst>(Source.From)) {
    Value *IfTrue = StatusOfChoice(Choice->getTrueValue());
    Value *IfFalse = StatusOfChoice(Choice->getFalseValue());
    Value *Condition = Choice->getCondition();
    Status = B.CreateSelect(Condition->getType()->isVectorTy()
                                ? B.CreateExtractElement(Condition, Source.Word)
                                : Condition,
                            IfTrue, IfFalse);
  } else {
    Status = readStatus(B, Source);
  }
  return Statuses[{Source.From, Source.Word}] = Status;
}

Align trustedAlignment(Align Stated, const Value *Address) {
  return ByteLayout && mayPointIntoHeap(Address) ? Align(1) : Stated;
}

} // namespace fpn
