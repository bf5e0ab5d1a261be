#include "tool/run/Join.h"
#include "checks/model/Encoding.h"
#include "tool/support/Text.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;

namespace cohort::tool {

ProjectReport joinHere(ArrayRef<const Unit *> Units, const Cache &Store,
                       Limits Within) {
  TimeTraceScope Timer("Join");
  std::vector<FileFacts> Files;
  std::vector<Options> Opts;
  for (const Unit *U : Units) {
    std::optional<FileFacts> Facts = decode<FileFacts>(U->Result.Facts);
    if (!Facts)
      reportFatalInternalError("facts do not decode");
    Files.push_back(std::move(*Facts));
    Opts.push_back(U->Opts);
  }
  auto InChildren = [&](size_t Count, function_ref<std::string(size_t)> Work,
                        function_ref<void(size_t, StringRef)> Done) {
    runInChildren(Count, Within, Work,
                  [&](size_t Index, Expected<std::string> Bytes) {
                    if (auto Result = expectedToOptional(std::move(Bytes)))
                      Done(Index, *Result);
                  });
  };
  return joinFiles(
      Files, Opts,
      {[&](StringRef Key) { return Store.load(Key); },
       [&](StringRef Key, StringRef Bytes) { Store.store(Key, Bytes); }},
      Within.Jobs > 1 ? ParallelRunner(InChildren) : nullptr);
}

static Expected<ProjectReport> tryJoin(ArrayRef<const Unit *> Units,
                                       const Cache &Store, Limits Within,
                                       function_ref<void()> Waiting = nullptr) {
  std::string Key = "join";
  for (const Unit *U : Units)
    Key += digest(U->Result.Facts) + digest(encode(U->Opts));
  if (auto Known = decode<ProjectReport>(Store.load(Key).value_or("")))
    return std::move(*Known);

  std::optional<Expected<std::string>> Sent;
  Within.Seconds *= static_cast<double>(Units.size());
  runInChildren(
      1, Within, [&](size_t) { return encode(joinHere(Units, Store, Within)); },
      [&](size_t, Expected<std::string> Result) {
        Sent.emplace(std::move(Result));
      },
      [&](size_t) {
        if (Waiting)
          Waiting();
      });
  Expected<std::string> &Bytes = *Sent;
  if (!Bytes)
    return Bytes.takeError();
  std::optional<ProjectReport> Report = decode<ProjectReport>(*Bytes);
  if (!Report || Report->Files.size() != Units.size())
    return createStringError("the worker gave no result");
  Store.store(Key, *Bytes);
  return std::move(*Report);
}

/// Given units whose join fails, finds the first whose presence makes it fail.
static const Unit *findCulprit(ArrayRef<const Unit *> Units, Limits Within) {
  size_t Good = 0;
  size_t Bad = Units.size();
  while (Bad - Good > 1) {
    size_t Middle = (Good + Bad) / 2;
    bool Works =
        expectedToOptional(tryJoin(Units.take_front(Middle), Cache(), Within))
            .has_value();
    (Works ? Good : Bad) = Middle;
  }
  return Units[Good];
}

ProjectReport joinUnits(MutableArrayRef<Unit> Units, const Cache &Store,
                        Limits Within, function_ref<void()> Waiting) {
  std::vector<const Unit *> Sound;
  for (const Unit &U : Units)
    if (!U.Result.failed())
      Sound.push_back(&U);

  ProjectReport Report;
  while (!Sound.empty()) {
    Expected<ProjectReport> Joined = tryJoin(Sound, Store, Within, Waiting);
    if (Joined) {
      Report = std::move(*Joined);
      break;
    }
    const Unit *Culprit = findCulprit(Sound, Within);
    Units[Culprit - Units.data()].Result.fail(
        Joined.takeError(), "while joining it with the other files: ");
    erase(Sound, Culprit);
  }

  std::vector<FileOutcome> Outcomes(Units.size());
  for (auto [U, Outcome] : zip(Sound, Report.Files))
    Outcomes[U - Units.data()] = std::move(Outcome);
  Report.Files = std::move(Outcomes);
  return Report;
}

} // namespace cohort::tool
