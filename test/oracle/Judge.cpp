#include "test/oracle/Judge.h"
#include "test/oracle/Execute.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace oracle {
namespace {

/// A witness that has not shown yet gets this many inputs in all.
constexpr unsigned InputsForWitness = 400;
constexpr unsigned InputsForMaybe = 40;

Expected<json::Value> runTool(StringRef Tool, StringRef Source) {
  SmallString<128> Input;
  SmallString<128> Output;
  int Descriptor = -1;
  if (std::error_code Failed =
          sys::fs::createTemporaryFile("oracle", "cu", Descriptor, Input))
    return createFileError("a temporary file", Failed);
  Output = Input;
  Output += ".json";
  FileRemover RemoveInput(Input);
  FileRemover RemoveOutput(Output);
  raw_fd_ostream(Descriptor, /*shouldClose=*/true) << Source;
  std::string Problem;
  int Status = sys::ExecuteAndWait(
      Tool,
      {Tool, "--verify", "--format=json", "--quiet",
       "--checks=-cohort-hidden-sync", Input, "--", "-arch=sm_90"},
      std::nullopt, {std::nullopt, StringRef(Output), std::nullopt}, 0, 0,
      &Problem);
  if (Status != 0 && Status != 1)
    return createStringError(Tool + " ended with " + Twine(Status) + " " +
                             Problem);
  auto Text = MemoryBuffer::getFile(Output);
  if (!Text)
    return createFileError(Output, Text.getError());
  return json::parse((*Text)->getBuffer());
}

/// The threads of "only threads 0-15, 32 and 40-47 of 64", if it lists all.
std::optional<Threads> namedThreads(StringRef Message) {
  static const Regex Pattern("only threads? (([-0-9, ]|and)+) of [0-9]+ reach");
  SmallVector<StringRef, 3> Match;
  if (!Pattern.match(Message, &Match))
    return std::nullopt;
  SmallVector<StringRef, 8> Spans;
  SplitString(Match[1], Spans, ", and");
  Threads Named;
  for (StringRef Span : Spans) {
    auto [From, To] = Span.split('-');
    unsigned First = 0;
    unsigned Last = 0;
    if (!to_integer(From, First) || !to_integer(To.empty() ? From : To, Last))
      return std::nullopt;
    for (; First <= Last && First < Named.size(); ++First)
      Named.set(First);
  }
  return Named;
}

void forEachObject(const json::Object &Parent, StringRef Key,
                   function_ref<void(const json::Object &)> Visit) {
  if (const json::Array *Items = Parent.getArray(Key))
    for (const json::Value &Item : *Items)
      if (const json::Object *Object = Item.getAsObject())
        Visit(*Object);
}

class Trial {
public:
  Trial(const std::vector<Kernel> &Kernels, const Settings &With,
        Counts &Totals)
      : Kernels(Kernels), With(With), Totals(Totals), Done(Kernels.size()) {
    for (auto [Index, K] : enumerate(Kernels))
      for (const Body &Function : K.Functions)
        claimLines(Function, Index);
  }

  void checkVerdict(const json::Object &Site) {
    unsigned Line = Site.getInteger("line").value_or(0);
    StringRef Verdict = Site.getString("verdict").value_or("");
    ++Totals[Verdict.str()];
    Judged.insert(Line);
    if (Verdict == "proved" || With.AssumeProved)
      checkProof(Line, "false proof");
  }

  /// A sync with no verdict is taken to be dead code, so it must not split.
  void checkSilence() {
    for (unsigned Line : SyncLines)
      if (!Judged.count(Line))
        checkProof(Line, "split with no verdict");
  }

  void checkFinding(const json::Object &Finding) {
    StringRef Check = Finding.getString("check").value_or("");
    StringRef Message = Finding.getString("message").value_or("");
    unsigned Line = Finding.getInteger("line").value_or(0);
    auto Owner = Owners.find(Line);
    if (!Check.consume_front("cohort-") || Owner == Owners.end() ||
        !is_contained({"divergent-sync", "warp-mask", "missing-sync"}, Check))
      return;
    // A helper that only dead code calls is judged for blocks of any shape.
    bool HasLaunch = false;
    forEachObject(Finding, "notes", [&](const json::Object &Note) {
      HasLaunch |=
          Note.getString("message").value_or("").starts_with("launched");
    });
    if (!HasLaunch) {
      ++Totals["findings with no launch"];
      return;
    }
    bool IsMaybe = Message.contains("may ");
    std::optional<Threads> Named = IsMaybe || Check != "divergent-sync"
                                       ? std::nullopt
                                       : namedThreads(Message);
    bool Shows = runUntil(
        Owner->second,
        IsMaybe && !With.Strict ? InputsForMaybe : InputsForWitness, [&] {
          const Observed &At = Seen[Line];
          if (Check == "missing-sync")
            return At.Conflict;
          return Named ? At.Arrivals.count(*Named) != 0
                       : !At.Arrivals.empty() || At.BadLane;
        });
    // These two checks say what happens if the line is reached.
    IsMaybe |= Check != "divergent-sync" && !Seen[Line].Reached;
    IsMaybe |= Seen[Line].AfterUndefined;
    IsMaybe |= Check == "missing-sync" && accessesVary(Finding, Line);
    std::string Kind = (Check + (IsMaybe ? " 'may'" : "") + " witness").str();
    ++Totals[Kind + (Shows ? " reproduced" : " not reproduced")];
    if (!Shows && (!IsMaybe || With.Strict))
      Failures.push_back({Owner->second, "false " + Kind, Line, Message.str()});
  }

  std::vector<Failure> Failures;

private:
  /// The input decides who touches what, in one of a finding's accesses.
  bool accessesVary(const json::Object &Finding, unsigned Line) {
    auto IsSteady = [&](unsigned Access) {
      const auto &Patterns = Seen[Access].Patterns;
      return !Patterns.empty() &&
             Patterns.begin()->second == Done[Owners[Line]];
    };
    bool Varies = !IsSteady(Line);
    forEachObject(Finding, "notes", [&](const json::Object &Note) {
      unsigned Other = Note.getInteger("line").value_or(0);
      Varies |= AccessLines.count(Other) && !IsSteady(Other);
    });
    return Varies;
  }

  void claimLines(const Body &Statements, size_t Index) {
    for (const Stmt &S : Statements) {
      Owners[S.Line] = Index;
      if (S.Kind >= Do::Barrier && S.Kind <= Do::ShuffleXor)
        SyncLines.push_back(S.Line);
      if (S.Kind >= Do::LoadShared && S.Kind <= Do::CountShared)
        AccessLines.insert(S.Line);
      for (const Body &Inner : S.Bodies)
        claimLines(Inner, Index);
    }
  }

  bool runUntil(size_t Index, unsigned Inputs, function_ref<bool()> Shows) {
    while (!Shows() && Done[Index] < Inputs)
      execute(Kernels[Index], Done[Index]++, Seen);
    return Shows();
  }

  void checkProof(unsigned Line, const char *Kind) {
    auto Owner = Owners.find(Line);
    if (Owner != Owners.end() && runUntil(Owner->second, With.Inputs, [&] {
          return !Seen[Line].Split.empty();
        }))
      Failures.push_back({Owner->second, Kind, Line, Seen[Line].Split});
  }

  const std::vector<Kernel> &Kernels;
  const Settings &With;
  Counts &Totals;
  /// For each kernel, the inputs that it has run on.
  std::vector<unsigned> Done;
  std::map<unsigned, size_t> Owners;
  std::vector<unsigned> SyncLines;
  std::unordered_set<unsigned> AccessLines;
  std::unordered_set<unsigned> Judged;
  Observations Seen;
};

} // namespace

Expected<std::vector<Failure>> judge(std::vector<Kernel> &Kernels,
                                     const Settings &With, Counts &Totals) {
  Expected<json::Value> Output = runTool(With.Tool, print(Kernels));
  if (!Output)
    return Output.takeError();
  const json::Object *Report = Output->getAsObject();
  if (!Report || !Report->getArray("verdicts"))
    return createStringError("the report has no verdicts");
  bool IsWhole = true;
  forEachObject(*Report, "files", [&](const json::Object &File) {
    IsWhole &= File.getString("status") == "analysed";
  });
  if (!IsWhole)
    return createStringError("the kernels from seed " +
                             Twine(Kernels.front().Seed) +
                             " on were not wholly analysed");
  Trial Case(Kernels, With, Totals);
  forEachObject(*Report, "findings",
                [&](const json::Object &F) { Case.checkFinding(F); });
  forEachObject(*Report, "verdicts",
                [&](const json::Object &Site) { Case.checkVerdict(Site); });
  Case.checkSilence();
  return std::move(Case.Failures);
}

} // namespace oracle
