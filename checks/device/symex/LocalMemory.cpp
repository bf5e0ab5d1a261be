#include "checks/device/symex/LocalMemory.h"

using namespace llvm;

namespace cohort {

void LocalMemory::forEachPiece(
    Range Where, function_ref<void(Range, const Cell &, uint64_t)> Each) const {
  auto At = Cells.upper_bound(Where.Start);
  if (At != Cells.begin())
    --At;
  for (; At != Cells.end() && At->first < Where.end(); ++At) {
    uint64_t Start = std::max(At->first, Where.Start);
    uint64_t End = std::min(At->first + At->second.Size, Where.end());
    if (Start < End)
      Each({Start, End - Start}, At->second, Start - At->first);
  }
}

TermRef LocalMemory::valueOf(const Cell &Whole, uint64_t Offset, uint64_t Size,
                             TermRef Guard) const {
  auto Piece = [&](const Layer &L) {
    return Size == Whole.Size ? L.Value : Pool->part(L.Value, Offset, Size);
  };
  SmallVector<Layer> Visible;
  TermRef Result = nullptr;
  for (const Layer &L : reverse(Whole.Layers)) {
    TermRef Sees = Pool->given(L.Guard, Guard);
    if (Sees == Pool->truth(true)) {
      Result = Piece(L);
      break;
    }
    if (!Pool->never(Sees))
      Visible.push_back({Sees, Piece(L)});
  }
  Result = Result ? Result : Pool->varying(bitsFor(Size));
  for (const Layer &L : reverse(Visible))
    Result = Pool->select(L.Guard, L.Value, Result);
  return Result;
}

TermRef LocalMemory::load(Range Where, TermRef Guard) const {
  unsigned Bits = bitsFor(Where.Size);
  if (Bits == 0)
    return Pool->havoc(0, contents(Where, Guard));
  TermRef Result = nullptr;
  uint64_t Covered = 0;
  forEachPiece(Where, [&](Range Piece, const Cell &Whole, uint64_t Offset) {
    TermRef Value =
        Pool->resize(valueOf(Whole, Offset, Piece.Size, Guard), Bits);
    if (Piece.Start != Where.Start)
      Value = Pool->applyNumber(Operation::Shl, Value,
                                8 * (Piece.Start - Where.Start));
    Result = Result ? Pool->apply(Operation::Or, Result, Value) : Value;
    Covered += Piece.Size;
  });
  // Bytes that no thread has set are padding, if others are set.
  return Covered != 0 ? Result : Pool->varying(Bits);
}

SmallVector<TermRef> LocalMemory::contents(Range Where, TermRef Guard) const {
  SmallVector<TermRef> Values;
  forEachPiece(Where, [&](Range Piece, const Cell &Whole, uint64_t Offset) {
    Values.push_back(valueOf(Whole, Offset, Piece.Size, Guard));
  });
  return Values;
}

void LocalMemory::splitAt(uint64_t Address) {
  auto At = Cells.lower_bound(Address);
  if (At == Cells.begin())
    return;
  --At;
  if (At->first + At->second.Size <= Address)
    return;
  Cell &Low = At->second;
  uint64_t Offset = Address - At->first;
  Cell High{Low.Size - Offset, {}};
  for (Layer &L : Low.Layers) {
    High.Layers.push_back({L.Guard, Pool->part(L.Value, Offset, High.Size)});
    L.Value = Pool->part(L.Value, 0, Offset);
  }
  Low.Size = Offset;
  Cells.emplace(Address, std::move(High));
}

void LocalMemory::addLayer(Cell &To, Layer New) {
  erase_if(To.Layers, [&](const Layer &Old) {
    return Pool->implies(Old.Guard, New.Guard);
  });
  To.Layers.push_back(New);
  // Two arms of a branch that both set it cover the threads of the whole.
  while (To.Layers.size() > 1) {
    Layer &Below = To.Layers[To.Layers.size() - 2], Top = To.Layers.back();
    TermRef Both = Pool->either(Below.Guard, Top.Guard);
    bool Rejoins = Both->Id < Below.Guard->Id && Both->Id < Top.Guard->Id;
    if (!Rejoins && To.Layers.size() <= Limits.Device.LocalLayers)
      break;
    Below = {Both, Pool->select(Pool->given(Top.Guard, Both), Top.Value,
                                Below.Value)};
    To.Layers.pop_back();
  }
}

void LocalMemory::store(Range Where, TermRef Value, TermRef Guard) {
  if (Where.Size == 0)
    return;
  Written.push_back(Where);
  // Most stores replace one whole variable.
  if (auto Same = Cells.find(Where.Start);
      Same != Cells.end() && Same->second.Size == Where.Size &&
      Same->second.Layers.size() == 1 &&
      Pool->implies(Same->second.Layers.front().Guard, Guard)) {
    Same->second.Layers.front() = {Guard, Value};
    return;
  }
  splitAt(Where.Start);
  splitAt(Where.end());
  auto First = Cells.lower_bound(Where.Start),
       End = Cells.lower_bound(Where.end());
  // Keep the value whole if it hides all that was there.
  if (std::all_of(First, End, [&](const auto &Entry) {
        return all_of(Entry.second.Layers, [&](const Layer &Old) {
          return Pool->implies(Old.Guard, Guard);
        });
      })) {
    Cells.erase(First, End);
    Cells[Where.Start] = {Where.Size, {{Guard, Value}}};
    return;
  }
  auto Next = First;
  for (uint64_t At = Where.Start; At < Where.end(); ++Next) {
    if (Next == End || Next->first != At)
      Next = Cells.emplace_hint(
          Next, At, Cell{(Next == End ? Where.end() : Next->first) - At, {}});
    Cell &Piece = Next->second;
    addLayer(Piece,
             {Guard, Piece.Size == Where.Size
                         ? Value
                         : Pool->part(Value, At - Where.Start, Piece.Size)});
    At += Piece.Size;
  }
}

void LocalMemory::copy(Range From, uint64_t To, TermRef Guard) {
  SmallVector<std::pair<Range, TermRef>> Pieces;
  forEachPiece(From, [&](Range Piece, const Cell &Whole, uint64_t Offset) {
    Pieces.emplace_back(Range{To + Piece.Start - From.Start, Piece.Size},
                        valueOf(Whole, Offset, Piece.Size, Guard));
  });
  for (auto [Where, Value] : Pieces)
    store(Where, Value, Guard);
}

void LocalMemory::havoc(Range Where, ArrayRef<TermRef> Causes, TermRef Guard) {
  SmallVector<TermRef> Sources = contents(Where, Guard);
  append_range(Sources, Causes);
  store(Where, Pool->havoc(bitsFor(Where.Size), Sources), Guard);
}

} // namespace cohort
