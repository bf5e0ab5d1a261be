#include "tool/run/Join.h"
#include "checks/model/Encoding.h"
#include "tool/support/Text.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;

namespace cohort::tool {

ProjectReport joinHere(ArrayRef<const Unit *> Units, const Cache &Store) {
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
  return joinFiles(
      Files, Opts,
      {[&](StringRef Key) { return Store.load(Key); },
       [&](StringRef Key, StringRef Bytes) { Store.store(Key, Bytes); }});
}

static Expected<ProjectReport> tryJoin(ArrayRef<const Unit *> Units,
                                       const Cache &Store, double Seconds,
                                       function_ref<void()> Waiting = nullptr) {
  std::string Key = "join";
  for (const Unit *U : Units)
    Key += digest(U->Result.Facts) + digest(encode(U->Opts));
  if (auto Known = decode<ProjectReport>(Store.load(Key).value_or("")))
    return std::move(*Known);

  std::optional<Expected<std::string>> Sent;
  runInChildren(
      1, {1, Seconds * static_cast<double>(Units.size())},
      [&](size_t) { return encode(joinHere(Units, Store)); },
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
static const Unit *findCulprit(ArrayRef<const Unit *> Units, double Seconds) {
  size_t Good = 0;
  size_t Bad = Units.size();
  while (Bad - Good > 1) {
    size_t Middle = (Good + Bad) / 2;
    bool Works =
        expectedToOptional(tryJoin(Units.take_front(Middle), Cache(), Seconds))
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
    Expected<ProjectReport> Joined =
        tryJoin(Sound, Store, Within.Seconds, Waiting);
    if (Joined) {
      Report = std::move(*Joined);
      break;
    }
    const Unit *Culprit = findCulprit(Sound, Within.Seconds);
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
