#include "checks/device/solve/Evaluator.h"

using namespace llvm;

namespace cohort {

static uint64_t scramble(uint64_t Seed) {
  Seed = (Seed ^ Seed >> 31) * 0x9E3779B97F4A7C15;
  Seed = (Seed ^ Seed >> 29) * 0xBF58476D1CE4E5B9;
  return Seed ^ Seed >> 32;
}

static Actor blockOf(Actor Who) { return Who - threadOf(Who); }

/// Of two values that are not both known, the one that says the most.
static Outcome worse(Outcome A, Outcome B) { return A.Is >= B.Is ? A : B; }

Actor Evaluator::leader(TermRef T, Actor Who) const {
  Uniformity Uniform = Traced.Pool.uniformity(T);
  return (Uniform.Reach >= Given.Together ? 0 : blockOf(Who)) +
         Uniform.Threads->Leader[threadOf(Who)];
}

int64_t Evaluator::defaultFor(TermRef T, uint64_t Seed) const {
  Seed = scramble(Seed);
  if (T->From == Origin::Real && T->Bits >= 32)
    return fromReal(1 + double(Seed % 1024) / 8, T->Bits);
  if (T->From == Origin::Pointer)
    return int64_t(Seed % 0xFFFF + 1) << 36;
  if (T->has(Data))
    return T->Bits == 1 ? Seed % 2 : Seed % 7 + 1;
  if (T->Bits <= 8)
    return 1;
  return Given.Small ? 2 : T->From == Origin::GridSize ? 64 : 2048;
}

Outcome Evaluator::input(TermRef T, Actor Who) {
  if (T->From == Origin::StillLooping)
    return stillLooping(T->Loop, Who);
  if (T == Trial.first)
    return Outcome::of(Trial.second);
  if (T->From == Origin::Iteration && Outer)
    return Outer->value(T, Who);
  Actor Leader = leader(T, Who);
  int64_t Number = 0;
  if (auto Chosen = Given.Chosen.find({T, Leader});
      Chosen != Given.Chosen.end())
    Number = Chosen->second;
  else if (T->From == Origin::Iteration)
    Number = Given.LastIterations ? lastIteration(T->Loop).value_or(0) : 0;
  else if (T->From != Origin::BlockIndex)
    Number = defaultFor(T, uint64_t{T->Id} << 16 | Leader);
  if (T->From == Origin::BlockIndex)
    Number = std::min(Number, value(T->Operands[0], Who).Number - 1);
  return T->Bits == 0
             ? Outcome()
             : Outcome::of(std::clamp(wrap(Number, T->Bits), T->Min, T->Max));
}

Outcome Evaluator::sum(TermRef T, Actor Who) {
  if (T->Bits == 0)
    return {};
  uint64_t Total = T->at(threadOf(Who));
  Outcome Worst = Outcome::of(0);
  for (auto [Operand, Factor] : zip(T->Operands, T->Factors)) {
    Outcome Part = value(Operand, Who);
    Total += uint64_t(Factor) * Part.Number;
    Worst = worse(Worst, Part);
  }
  if (!Worst.known())
    return Worst;
  // An index that overflows is outside what the analysis speaks of.
  int64_t Result = wrap(Total, T->Bits);
  return Result >= T->Min && Result <= T->Max ? Outcome::of(Result) : Outcome();
}

Outcome Evaluator::choose(TermRef T, Actor Who) {
  Outcome Condition = value(T->Operands[0], Who);
  if (Condition.known())
    return value(T->Operands[Condition.Number != 0 ? 1 : 2], Who);
  Outcome Then = value(T->Operands[1], Who), Else = value(T->Operands[2], Who);
  bool Same = Then.known()
                  ? Else.is(Then.Number)
                  : Then.Is == Outcome::Undefined && Else.Is == Then.Is;
  // With one side unknown, the choice may make no difference.
  if (Same || (T->Bits == 1 && (!Then.known() || !Else.known())))
    return Same ? Then : Outcome();
  return Condition;
}

Outcome Evaluator::apply(TermRef T, Actor Who) {
  Outcome Worst = Outcome::of(0), First, Last;
  uint64_t Hash = T->Identity;
  for (auto [Index, Operand] : enumerate(T->Operands)) {
    Last = value(Operand, Who);
    First = Index == 0 ? Last : First;
    if (Last.is(0) &&
        is_contained({Operation::And, Operation::Mul, Operation::FMul}, T->Op))
      return Last;
    Hash = scramble(Hash + Last.Number);
    Worst = worse(Worst, Last);
  }
  if (!Worst.known())
    return Worst;
  if (T->Bits != 0 && T->is(TermKind::Apply) && T->Op != Operation::Opaque)
    if (std::optional<int64_t> Result = fold(
            T->Op, T->Bits, T->Operands[0]->Bits, First.Number, Last.Number))
      return Outcome::of(*Result);
  return Guessing ? Outcome::of(wrap(Hash >> 2 & 0x3FFFFFFF, T->Bits))
                  : Outcome();
}

Outcome Evaluator::shuffle(TermRef T, Actor Who) {
  Outcome Source = value(T->Operands[1], Who);
  if (!Source.known())
    return Source;
  Outcome Present = uint64_t(Source.Number) < Traced.Pool.threads()
                        ? value(T->Operands[2], blockOf(Who) + Source.Number)
                        : Outcome::of(0);
  if (Present.is(1) && T->Event != NoEvent)
    if (TermRef Mask = Traced.Events[T->Event].mask())
      if (Outcome Lanes = value(Mask, Who);
          Lanes.known() && (Lanes.Number >> threadOf(Who) % WarpSize & 1) != 0)
        Present = Outcome::of(Lanes.Number >> Source.Number % WarpSize & 1);
  if (Present.is(1))
    return value(T->Operands[0], blockOf(Who) + Source.Number);
  if (!Present.known() || T->Event == NoEvent)
    return {};
  return {Outcome::Undefined, uint16_t(threadOf(Who)), uint32_t(T->Event),
          Source.Number};
}

Outcome Evaluator::gather(TermRef T, Actor Who) {
  ThreadSet Group = Traced.Pool.everyone();
  if (T->Operands.size() > 2) {
    Outcome Mask = value(T->Operands[2], Who);
    if (!Mask.known())
      return Mask;
    Group = Group & ThreadSet::ofWarp(threadOf(Who) / WarpSize, Mask.Number);
  }
  Outcome Own =
      T->How == Mode::MatchAny ? value(T->Operands[0], Who) : Outcome::of(1);
  Outcome Worst = Own.known() && T->How == Mode::Reduce ? Outcome() : Own;
  unsigned Voters = 0, Ayes = 0;
  uint32_t Ballot = 0;
  for (unsigned Thread : Group) {
    Outcome Active = value(T->Operands[1], blockOf(Who) + Thread);
    if (Active.is(0))
      continue;
    Outcome Vote = Active.known() ? value(T->Operands[0], blockOf(Who) + Thread)
                                  : Outcome();
    if (T->From == Origin::None && Vote.known() &&
        T->How == (Vote.is(1) ? Mode::Any : Mode::All))
      return Outcome::of(Vote.is(1));
    Worst = worse(Worst, Vote);
    ++Voters;
    if (Vote.is(Own.Number)) {
      ++Ayes;
      Ballot |= 1U << Thread % WarpSize;
    }
  }
  if (!Worst.known())
    return Worst;
  if (T->From == Origin::Elect)
    return Outcome::of(unsigned(countr_zero(Ballot)) ==
                       threadOf(Who) % WarpSize);
  switch (T->How) {
  case Mode::All:
    return Outcome::of(Ayes == Voters);
  case Mode::Any:
    return Outcome::of(Ayes != 0);
  case Mode::Same:
    return Outcome::of(Ayes == 0 || Ayes == Voters);
  case Mode::Population:
    return Outcome::of(Ayes);
  default:
    return Outcome::of(wrap(Ballot, T->Bits));
  }
}

Outcome Evaluator::load(TermRef T, Actor Who) {
  Outcome Address = value(T->Operands[0], Who);
  if (!Address.known() || T->Bits == 0)
    return Address.known() ? Outcome() : Address;
  if (T->From != Origin::SharedMemory) {
    auto Chosen = Given.Memory.find(Address.Number);
    return Outcome::of(wrap(Chosen != Given.Memory.end()
                                ? Chosen->second
                                : defaultFor(T, Address.Number),
                            T->Bits));
  }
  Found Store = findStore(T, Who);
  if (Store.Is == Outcome::Undefined)
    return {Outcome::Undefined, uint16_t(threadOf(Who)), uint32_t(T->Event),
            Address.Number};
  // What was never written stays undefined on its way through shared memory.
  // Other undefined values are at fault where they are stored.
  Outcome Result = Store.Value ? value(Store.Value, Store.Writer) : Outcome();
  if (Result.known())
    return Outcome::of(wrap(Result.Number + Store.Added, T->Bits));
  return isUnwritten(Result) ? Result : Outcome();
}

Outcome Evaluator::compute(TermRef T, Actor Who) {
  switch (T->Kind) {
  case TermKind::Input:
    return input(T, Who);
  case TermKind::Unknown:
    return {};
  case TermKind::Select:
  case TermKind::Decision:
    return choose(T, Who);
  case TermKind::Load:
    return load(T, Who);
  case TermKind::Shuffle:
    return shuffle(T, Who);
  case TermKind::Gather:
    return gather(T, Who);
  case TermKind::AssumedUniform: {
    Outcome Result = value(T->Operands[0], leader(T, Who));
    return Result.known() ? Result : Outcome();
  }
  case TermKind::RootOnly: {
    Outcome Holds = value(T->Operands[1], Who);
    if (Holds.is(0))
      return {Outcome::Undefined, uint16_t(threadOf(Who)), uint32_t(T->Event),
              0};
    return Holds.known() ? value(T->Operands[0], Who) : Outcome();
  }
  case TermKind::Linear:
    return sum(T, Who);
  default:
    return apply(T, Who);
  }
}

Outcome Evaluator::value(TermRef T, Actor Who) {
  if (T->is(TermKind::Threads))
    return Outcome::of(T->at(threadOf(Who)));
  if (T->is(TermKind::Linear))
    return sum(T, Who);
  // Threads that agree on a value need not agree on whether it is defined.
  Actor Leader = leader(T, Who);
  Actor Owner = T->has(MayBeUndefined) ? Who : Leader;
  if (const Outcome *Found = Known.find(T, Owner))
    return *Found;
  if (--Fuel < 0)
    return {};
  Outcome Result = compute(T, Who);
  // That a loop lasts beyond the iterations that were tried is no free choice.
  auto IsUntried = [&] {
    return T->is(TermKind::Input) && T->From == Origin::StillLooping &&
           value(Traced.Loops[T->Loop].Counter, Who).Number >
               int64_t(Limits.Device.IterationTrials);
  };
  if (T->Bits == 1 && Result.Is == Outcome::Unknown && !IsUntried())
    if (auto Chosen = Given.Chosen.find({T, Leader});
        Chosen != Given.Chosen.end())
      Result = Outcome::of(Chosen->second);
  Known.set(T, Owner, Result);
  return Result;
}

Reach Evaluator::reach(TermRef Truth) {
  if (Truth->isFixed())
    return {*Truth->Members, *Truth->Members};
  if (auto Found = Reaches.find(Truth); Found != Reaches.end())
    return Found->second;
  Reach Result;
  if (Truth->is(TermKind::Decision)) {
    Reach If = reach(Truth->Operands[0]);
    Reach Then = If.Possible.empty() ? Reach() : reach(Truth->Operands[1]);
    Reach Else =
        If.Sure == Traced.Pool.everyone() ? Reach() : reach(Truth->Operands[2]);
    Result.Sure = (If.Sure & Then.Sure) | (Else.Sure - If.Possible) |
                  (Then.Sure & Else.Sure);
    Result.Possible = (If.Possible & Then.Possible) | (Else.Possible - If.Sure);
  } else {
    bool Uniform = Traced.Pool.isUniform(Truth);
    for (unsigned Thread = 0; Thread < (Uniform ? 1 : Traced.Pool.threads());
         ++Thread) {
      Outcome Holds = value(Truth, Thread);
      if (Holds.is(1))
        Result.Sure.insert(Thread);
      if (!Holds.is(0))
        Result.Possible.insert(Thread);
    }
    for (ThreadSet *Set : {&Result.Sure, &Result.Possible})
      if (Uniform && !Set->empty())
        *Set = Traced.Pool.everyone();
  }
  return Reaches[Truth] = Result;
}

} // namespace cohort
