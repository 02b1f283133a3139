#include "writes.h"

#include "barriers.h"
#include "origins.h"
#include "source_marks.h"
#include "stretches.h"

using namespace llvm::PatternMatch;

namespace fpn {
namespace {

Value *wordOf(Emitter &B, Value *V, unsigned Word, unsigned Words) {
  if (Words == 1 && !V->getType()->isVectorTy())
    return B.bitsOf(V);
  if (!V->getType()->isPtrOrPtrVectorTy())
    V = B.CreateBitCast(V, FixedVectorType::get(B.getInt64Ty(), Words));
  return B.bitsOf(B.CreateExtractElement(V, Word));
}

/// One instruction that writes a value.
struct Write {
  Instruction *By;
  Use *Address;
  Use *Stored;
  Align Alignment;
  /// A masked store's or scatter's lanes.
  Use *Mask = nullptr;

  /// Enters the block that runs if word `Word` was written, and gives its
  /// place.
  Place enter(Emitter &B, unsigned Word) const {
    if (Mask)
      B.enterIf(B.CreateExtractElement(*Mask, Word));
    else if (isa<AtomicCmpXchgInst>(By))
      B.enterIf(B.CreateExtractValue(By, 1));
    if (Address->get()->getType()->isVectorTy())
      return {B.CreateExtractElement(*Address, Word), Alignment};
    return {B.offsetBy(*Address, Word * WordSize),
            commonAlignment(Alignment, Word * WordSize)};
  }
};

std::optional<Write> asWrite(Instruction &I) {
  const auto Make = [&](unsigned Address, unsigned Stored, Align Alignment,
                        Use *Mask = nullptr) {
    return Write{&I, &I.getOperandUse(Address), &I.getOperandUse(Stored),
                 trustedAlignment(Alignment, I.getOperand(Address)), Mask};
  };
  if (auto *Store = dyn_cast<StoreInst>(&I))
    return Make(1, 0, Store->getAlign());
  if (auto *Swap = dyn_cast<AtomicCmpXchgInst>(&I))
    return Make(0, 2, Swap->getAlign());
  if (auto *Update = dyn_cast<AtomicRMWInst>(&I);
      Update && Update->getOperation() == AtomicRMWInst::Xchg)
    return Make(0, 1, Update->getAlign());
  if (match(&I, m_CombineOr(m_Intrinsic<Intrinsic::masked_store>(),
                            m_Intrinsic<Intrinsic::masked_scatter>())))
    return Make(1, 0, cast<ConstantInt>(I.getOperand(2))->getAlignValue(),
                &I.getOperandUse(3));
  return std::nullopt;
}

class WritePlanner {
public:
  WritePlanner(Function &F, const PointerFreeLocals &Clean, Edits &Plan)
      : Layout(F.getParent()->getDataLayout()), Clean(Clean), Plan(Plan),
        Tracks(!isOptedOut(F)) {}

  void visit(Instruction &I) {
    const std::optional<Write> Made =
        I.hasMetadata(LLVMContext::MD_nosanitize) ? std::nullopt : asWrite(I);
    if (Made && isa<StoreInst>(I) &&
        (needsNothing(cast<StoreInst>(I)) || addToStretch(*Made)))
      return;
    if (I.mayWriteToMemory() || I.isTerminator())
      endStretches();
    if (Made &&
        Made->Address->get()->getType()->getPointerAddressSpace() == 0 &&
        !Clean.covers(*Made->Address))
      planWords(*Made);
    else if (auto *Block = dyn_cast<MemIntrinsic>(&I))
      planBlock(*Block);
  }

private:
  const DataLayout &Layout;
  const PointerFreeLocals &Clean;
  Edits &Plan;
  bool Tracks;
  Origins Sources;
  SmallVector<Stretch, 4> Open;
  Instruction *LastInStretch = nullptr;

  uint64_t sizeOf(const Write &Made) const {
    return Layout.getTypeStoreSize(Made.Stored->get()->getType());
  }

  /// How many words of it may be pointers.
  unsigned wordsOf(const Write &Made) const {
    const Type *T = Made.Stored->get()->getType();
    const bool IsWords = sizeOf(Made) % WordSize == 0 &&
                         !T->isAggregateType() &&
                         Layout.typeSizeEqualsStoreSize(const_cast<Type *>(T));
    return IsWords ? sizeOf(Made) / WordSize : 0;
  }

  Origin originOf(const Write &Made, unsigned Word) {
    Value *Stored = *Made.Stored;
    const SourceType Declared =
        Made.By->isAtomic() ? SourceType::Unknown : sourceTypeOf(*Made.By);
    const bool HasPointerType = Stored->getType()->isPtrOrPtrVectorTy();
    if (!Tracks || (Declared == SourceType::Data && !HasPointerType))
      return {};
    if (Declared == SourceType::Pointer && HasPointerType)
      return {mayPointIntoHeap(Stored) ? Origin::Pointer : Origin::Data};
    return Sources.of(Stored, Word);
  }

  bool needsNothing(StoreInst &Store) const {
    if (Store.getPointerAddressSpace() != 0 ||
        Clean.covers(Store.getPointerOperand()) ||
        isa<UndefValue>(Store.getValueOperand()))
      return true;
    // Counting and setting flags leave a word the kind of thing that it was.
    Value *Old = nullptr;
    if (match(Store.getValueOperand(),
              m_BinOp(m_Load(m_Value(Old)), m_ConstantInt())) &&
        Old == Store.getPointerOperand())
      return true;
    return !PreventMode && !Store.getFunction()->hasOptNone() &&
           isSmallStepInPlace(Store);
  }

  void addStretch(Instruction &By, const Stretch &Fresh) {
    if (none_of(Open, [&](Stretch &Each) { return Each.absorb(Fresh); }))
      Open.push_back(Fresh);
    LastInStretch = &By;
    if (constexpr unsigned MaxOpen = 8; Open.size() == MaxOpen)
      endStretches();
  }

  bool addToStretch(const Write &Made) {
    if (Made.Stored->get()->getType()->isAggregateType())
      return false;
    for (unsigned Word = 0; Word < wordsOf(Made); ++Word)
      if (originOf(Made, Word).Is != Origin::Data)
        return false;
    const Type *T = Made.Stored->get()->getType();
    const bool IsWord =
        (T->isPointerTy() || T->getPrimitiveSizeInBits() == 64 ||
         T->getPrimitiveSizeInBits() == 32) &&
        !(T->isVectorTy() && T->isPtrOrPtrVectorTy()) &&
        Made.Alignment >= sizeOf(Made);
    addStretch(*Made.By, {Made.Address, splitOffset(*Made.Address, Layout),
                          sizeOf(Made), Made.Alignment,
                          isBenignData(*Made.Stored, Made.Alignment, Layout),
                          IsWord ? Made.Stored : nullptr});
    return true;
  }

  void endStretches() {
    if (!Open.empty())
      Plan.emplace_back([Last = LastInStretch, Stretches = Open] {
        emitStretches(*Last, Stretches);
      });
    Open.clear();
  }

  void planWords(const Write &Made) {
    Type *T = Made.Stored->get()->getType();
    if (T->isAggregateType())
      return planAggregate(Made);
    if (Made.Mask && Layout.getTypeStoreSize(T->getScalarType()) != WordSize)
      return planNarrowLanes(Made);
    if (wordsOf(Made) == 0)
      return planData(Made);
    if (auto *Load = dyn_cast<LoadInst>(Made.Stored->get());
        Load && wordsOf(Made) > 1 && !T->isPtrOrPtrVectorTy() &&
        isa<StoreInst>(Made.By) && originOf(Made, 0).Is == Origin::Loaded &&
        followsQuietly(*Load, *Made.By, false)) {
      Plan.emplace_back([Made, Load, Size = sizeOf(Made)] {
        Emitter B = Emitter::after(*Made.By);
        afterCopy(
            B, {*Made.Address, Made.Alignment},
            {Load->getPointerOperand(),
             trustedAlignment(Load->getAlign(), Load->getPointerOperand())},
            B.getInt64(Size));
      });
      return;
    }
    for (unsigned Word = 0; Word < wordsOf(Made); ++Word)
      planWord(Made, Word);
  }

  /// The word as a pointer, or null if it is none. It becomes a root, which the
  /// integer that carries a union across a call cannot.
  Value *pointerTwinOf(Origin Source, Instruction &Status) const {
    Emitter B = Emitter::after(Status);
    Value *Bits =
        wordOf(B, Source.From, Source.Word,
               Layout.getTypeStoreSize(Source.From->getType()) / WordSize);
    return B.CreateIntToPtr(B.CreateSelect(B.CreateIsNeg(&Status),
                                           B.CreateFreeze(Bits), B.getInt64(0)),
                            B.getPtrTy());
  }

  void planWord(const Write &Made, unsigned Word) {
    const Origin Source = originOf(Made, Word);
    // Reading the source's status only when it matters spares the table's cache
    // lines.
    const bool CanWait = Source.Is == Origin::Loaded && wordsOf(Made) == 1 &&
                         followsQuietly(*Source.From, *Made.By, false);
    Value *Status =
        Source.From && !CanWait ? Sources.statusOf(Source) : nullptr;
    const bool Travels = Status && !PreventMode && !Made.By->isAtomic() &&
                         !Made.Stored->get()->getType()->isPtrOrPtrVectorTy() &&
                         !followsQuietly(*Source.From, *Made.By, true);
    Value *Twin = Travels && isa<Instruction>(Status)
                      ? pointerTwinOf(Source, *cast<Instruction>(Status))
                      : nullptr;
    Plan.emplace_back(
        [Made, Word, Source, Status, Twin, Words = wordsOf(Made)] {
          Emitter B = Emitter::after(*Made.By);
          const Place Slot = Made.enter(B, Word);
          if (Twin) {
            Instruction *Rest = &*B.GetInsertPoint();
            B.enterIfRarely(B.CreateIsNeg(B.bitsOf(Twin)));
            B.CreateAlignedStore(Twin, Slot.Address, Slot.Alignment);
            B.SetInsertPoint(Rest);
          }
          if (Source.Is == Origin::Data)
            return afterData(B, Slot, B.getInt64(WordSize));
          Value *Bits = wordOf(B, *Made.Stored, Word, Words);
          if (Source.Is == Origin::Pointer)
            return afterPointer(B, Slot, Bits);
          afterCopiedWord(B, Slot, Bits, [&] {
            return Status ? Status : Origins::readStatus(B, Source);
          });
        });
  }

  void planData(const Write &Made) {
    Plan.emplace_back([Made, Size = sizeOf(Made)] {
      Emitter B = Emitter::after(*Made.By);
      afterData(B, Made.enter(B, 0), B.getInt64(Size));
    });
  }

  /// Lanes that are switched off may lie outside any object, or on pointers.
  void planNarrowLanes(const Write &Made) {
    const unsigned Lanes =
        cast<FixedVectorType>(Made.Mask->get()->getType())->getNumElements();
    Plan.emplace_back([Made, Lanes, Size = sizeOf(Made)] {
      Emitter B = Emitter::after(*Made.By);
      const bool Scatters = Made.Address->get()->getType()->isVectorTy();
      if (!Scatters && Size <= Emitter::MaxInlineBytes) {
        B.enterIf(B.CreateOrReduce(*Made.Mask));
        B.enterIfRarely(B.anyStatus(*Made.Address, Size, Align(1)));
      }
      Instruction *Next = &*B.GetInsertPoint();
      for (unsigned Lane = 0; Lane < Lanes; ++Lane) {
        B.SetInsertPoint(Next);
        B.enterIf(B.CreateExtractElement(*Made.Mask, Lane));
        Value *Address = Scatters
                             ? B.CreateExtractElement(*Made.Address, Lane)
                             : B.offsetBy(*Made.Address, Lane * (Size / Lanes));
        afterData(B, {Address, Align(1)}, B.getInt64(Size / Lanes));
      }
    });
  }

  /// Clang stores a struct that came back in two registers whole.
  void planAggregate(const Write &Made) {
    // Edits are made last to first, each right after the store, so this runs
    // first.
    planData(Made);
    auto *Struct = dyn_cast<StructType>(Made.Stored->get()->getType());
    for (unsigned Field = 0;
         Tracks && Struct && Field < Struct->getNumElements(); ++Field) {
      if (!isPlainPointer(Struct->getElementType(Field)))
        continue;
      Plan.emplace_back([Made, Field,
                         Offset = Layout.getStructLayout(Struct)
                                      ->getElementOffset(Field)
                                      .getFixedValue()] {
        Emitter B = Emitter::after(*Made.By);
        afterPointer(B,
                     {B.offsetBy(*Made.Address, Offset),
                      commonAlignment(Made.Alignment, Offset)},
                     B.bitsOf(B.CreateExtractValue(*Made.Stored, Field)));
      });
    }
  }

  void planBlock(MemIntrinsic &Block) {
    if (Block.getDestAddressSpace() != 0 || Clean.covers(Block.getRawDest()) ||
        match(Block.getLength(), m_Zero()))
      return;
    const Align Alignment =
        trustedAlignment(Block.getDestAlign().valueOrOne(), Block.getRawDest());
    auto *Copy = dyn_cast<MemTransferInst>(&Block);
    const bool Carries = Tracks && Copy && Copy->getSourceAddressSpace() == 0 &&
                         !Clean.covers(Copy->getRawSource());
    const auto *Size = dyn_cast<ConstantInt>(Block.getLength());
    if (!Carries && Size && Size->getValue().ule(Emitter::MaxInlineBytes)) {
      const uint64_t Bytes = Size->getZExtValue();
      const bool IsBenign = !Copy && isa<Constant>(Block.getArgOperand(1)) &&
                            Alignment >= WordSize &&
                            Bytes % WordSize <= WordSize / 2;
      return addStretch(Block, {&Block.getRawDestUse(),
                                splitOffset(Block.getRawDest(), Layout), Bytes,
                                Alignment, IsBenign, nullptr});
    }
    Plan.emplace_back([&Block, Copy, Carries, Alignment] {
      Instruction *Next = Block.getNextNode();
      Emitter B = Emitter::after(Block);
      if (!Carries)
        return afterData(B, {Block.getRawDest(), Alignment}, Block.getLength());
      const Place From = {Copy->getRawSource(),
                          trustedAlignment(Copy->getSourceAlign().valueOrOne(),
                                           Copy->getRawSource())};
      afterCopy(B, {Block.getRawDest(), Alignment}, From, Block.getLength());
      if (PreventMode && isa<MemMoveInst>(Block)) {
        Emitter(&Block).callPlain("__fpn_moving",
                                  {Block.getRawDest(), Block.getLength()});
        Emitter(Next).callPlain("__fpn_moving", {B.getInt64(0), B.getInt64(0)});
      }
    });
  }
};

} // namespace

void planWrites(Function &F, const PointerFreeLocals &Clean, Edits &Plan) {
  WritePlanner Planner(F, Clean, Plan);
  for (Instruction *I : to_vector(make_pointer_range(instructions(F))))
    Planner.visit(*I);
}

} // namespace fpn
