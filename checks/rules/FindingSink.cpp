#include "checks/rules/FindingSink.h"
#include "checks/rules/Wording.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cohort {

std::string keyOf(const SourceLoc &Loc) {
  return formatv("{0}:{1}:{2};", Loc.File, Loc.Line, Loc.Column);
}

Report &Report::note(const SourceLoc &At, const Twine &Message) {
  Note New{At, Message.str()};
  if (At && none_of(Out.What.Notes, [&](const Note &Old) {
        return Old.Loc == At && Old.Message == New.Message;
      }))
    Out.What.Notes.push_back(std::move(New));
  return *this;
}

Report &Report::note(const Instruction &At, const Twine &Message) {
  return note(Code.placeOf(At).Loc, Message);
}

Report &Report::trail(const Instruction &At, const Twine &Message) {
  Place Where = Code.placeOf(At);
  if (!Message.isTriviallyEmpty())
    note(Where.Loc, Message);
  Out.What.Calls.push_back(Where.Loc);
  for (const Note &Call : Where.Calls) {
    note(Call.Loc, Call.Message);
    Out.What.Calls.push_back(Call.Loc);
  }
  return *this;
}

bool Report::mentionsLineOf(const SourceLoc &Loc) const {
  auto Same = [&](const SourceLoc &Other) {
    return Other.Line == Loc.Line && Other.File == Loc.File;
  };
  return Same(Out.What.Loc) || any_of(Out.What.Notes, [&](const Note &Each) {
           return Same(Each.Loc);
         });
}

Report &Report::distinguishBy(const Instruction &At) {
  Out.What.Key += keyOf(Code.placeOf(At).Loc);
  return *this;
}

Report &Report::refutes(const Instruction &Sync) {
  Out.Refutes.push_back(&Sync);
  return *this;
}

Report &Report::example(Evaluator &Run, ArrayRef<TermRef> Causes) {
  DenseSet<TermRef> Used = inputsOf(Causes);
  SmallVector<std::string> Values;
  for (const auto &[Name, T] : Run.trace().Named) {
    ArrayRef<TermRef> Parts =
        T->is(TermKind::Linear) ? T->Operands : ArrayRef(T);
    if (any_of(Parts, [&](TermRef Part) { return Used.contains(Part); }) &&
        Run.value(T, 0).known())
      Values.push_back(Name + " = " + itostr(Run.value(T, 0).Number));
  }
  const FunctionInfo *Info = Code.infoOf(Run.trace().Plan.kernel());
  if (!Values.empty() && Info)
    note(Info->Loc, "for example with " + join(Values, ", "));
  return *this;
}

Report &Report::parting(const Trace &Traced, unsigned EventIndex,
                        const Split &Parted) {
  Evaluator Run(Traced, Parted.Given);
  const Branch *At = partingOf(Run, EventIndex, Parted);
  if (!At)
    return *this;
  const Event &E = Traced.Events[EventIndex];
  const Loop *Around = Traced.Plan.loops().getLoopFor(At->At->getParent());
  bool One = Parted.Skipping.size() == 1 && !Parted.acrossBlocks();
  std::string Verb = One ? "s" : "";
  Verb = Run.value(E.Exited, Parted.Skipper).is(1)
             ? "return" + Verb + " before it"
         : Around && Around->isLoopExiting(At->At->getParent()) &&
                 Around->contains(E.At)
             ? "leave" + Verb + " the loop before it"
             : "skip" + Verb + " it";
  Cause Why = causeOf(Traced, *At, Parted.Reacher, Parted.Skipper);
  SourceLoc Condition = Code.placeOf(*At->At).Loc;
  if (const auto *Test = dyn_cast<Instruction>(At->At->getOperand(0)))
    if (SourceLoc Own = Code.placeOf(*Test).Loc;
        Own.File == Condition.File && Own.Line == Condition.Line)
      Condition = Own;
  note(Condition ? Condition : Out.What.Loc,
       (Parted.acrossBlocks() ? "other blocks" : Parted.Skipping.describe()) +
           " " + Verb + " because this condition depends on " + Why.Text);
  if (Why.At && Code.placeOf(*Why.At).Loc.Line != Condition.Line)
    note(*Why.At, "that comes from here");
  distinguishBy(*At->At);
  return Parted.acrossBlocks() ? *this : example(Run, {At->Condition});
}

std::string FindingSink::kernelName() const {
  const FunctionInfo *Info = Code.infoOf(Kernel);
  return Info ? Info->Name : Kernel.getName().str();
}

SourceLoc FindingSink::kernelLoc() const {
  const FunctionInfo *Info = Code.infoOf(Kernel);
  return Info && !Info->IsLibrary ? Info->Loc : SourceLoc();
}

Reported &FindingSink::start(Check Id, const SourceLoc &Loc,
                             const Twine &Message) {
  Finding &New = All.emplace_back().What;
  New.Id = Id;
  New.Loc = Loc;
  New.Message = Message.str();
  New.Function = kernelName();
  New.Key = infoOf(Id).Name.str() + keyOf(Loc);
  return All.back();
}

Report FindingSink::at(Check Id, const Instruction &At, const Twine &Message) {
  Place Where = Code.placeOf(At);
  Reported &New = start(Id, Where.Loc, Message);
  if (Where.Function)
    New.What.Function = Where.Function->Name;
  return Report(Code, New).trail(At, Twine());
}

Report FindingSink::atLaunch(Check Id, const Twine &Message) {
  Reported &New = start(Id, Source ? Source->Loc : SourceLoc(), Message);
  New.What.Key += keyOf(kernelLoc());
  return {Code, New};
}

std::vector<Reported> FindingSink::take() {
  std::vector<Reported> Result;
  for (Reported &Each : All) {
    if (!Each.What.Loc)
      continue;
    Report Notes(Code, Each);
    std::string Sizes = Block ? describe(*Block) : "";
    if (Block && !Supplied)
      Notes.note(Source && Source->Loc ? Source->Loc : kernelLoc(),
                 "the block's size is not known; the threads are given for " +
                     Sizes);
    else if (Block && Source && Each.What.Loc != Source->Loc)
      Notes.note(Source->Loc, "launched here with a block of " + Sizes);
    for (const Note &Call :
         Source ? ArrayRef(Source->Calls) : ArrayRef<Note>()) {
      Notes.note(Call.Loc, Call.Message);
      if (Each.What.Loc == Source->Loc)
        Each.What.Calls.push_back(Call.Loc);
    }
    Result.push_back(std::move(Each));
  }
  All.clear();
  return Result;
}

} // namespace cohort
