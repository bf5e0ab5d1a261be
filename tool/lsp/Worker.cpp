#include "tool/lsp/Worker.h"
#include "checks/model/Encoding.h"
#include "tool/lsp/Partners.h"
#include "tool/report/Baseline.h"
#include "tool/report/Folding.h"
#include "tool/run/Analyse.h"
#include "tool/run/Join.h"
#include "tool/run/Project.h"
#include "tool/support/Files.h"
#include "tool/support/Text.h"

using namespace llvm;

namespace cohort::tool::lsp {

static bool isSaved(const Buffer &B) {
  return digestOfFile(B.File) == digest(B.Text);
}

/// Under each name by which the compiler may reach the buffer.
static std::vector<Overlay> overlaysOf(const Task &Check) {
  const std::string &Main = Check.Main.Compile.File;
  std::vector<Overlay> Overlays;
  for (const Buffer *B : Check.Open) {
    if (isSaved(*B))
      continue;
    std::string Real = realPath(B->File);
    Overlays.push_back({B->File, B->Text});
    if (Real != B->File)
      Overlays.push_back({Real, B->Text});
    if (Main != Real && Main != B->File && realPath(Main) == Real)
      Overlays.push_back({Main, B->Text});
  }
  return Overlays;
}

/// Those that fail are left out: this document's own findings still stand.
static std::vector<Unit> analysePartners(const Task &Check,
                                         const FileFacts &Facts,
                                         ArrayRef<Overlay> Overlays) {
  std::vector<std::string> Names = looseEnds(Facts);
  if (Names.empty() || Check.Database.empty())
    return {};
  std::optional<Project> Whole =
      expectedToOptional(Project::load(Check.Database));
  if (!Whole)
    return {};
  std::vector<Unit> Units =
      expectedToOptional(
          Check.Planner.planAll(
              findPartners(Whole->commands(), Facts.File, Names), Check.Config))
          .value_or(std::vector<Unit>());
  Cache Store = Check.Opts.Store;
  analyseUnits(Units, Store, {1, Check.Opts.Within.Seconds});
  for (Unit &U : Units) {
    auto IsUnsaved = [&](const Dependency &Read) {
      return any_of(Overlays,
                    [&](const Overlay &O) { return O.File == Read.File; });
    };
    if (any_of(U.Result.Read, IsUnsaved))
      U.Result = analyseUnit(
          U, {U.Compile, Overlays.vec(), Store.pchFolder(), {}}, Cache());
  }
  erase_if(Units, [](const Unit &U) { return U.Result.failed(); });
  return Units;
}

static Expected<Report> reportOn(ArrayRef<Unit> Units, const Task &Check,
                                 Sources &Text) {
  Expected<Report> Result = buildReport(
      Units, joinHere(to_vector(make_pointer_range(Units)), Cache()),
      Check.Config, Text);
  if (!Result)
    return Result;
  if (!Check.Opts.BaselineFile.empty()) {
    Expected<Baseline> Accepted = Baseline::read(Check.Opts.BaselineFile);
    if (!Accepted)
      return Accepted.takeError();
    Accepted->apply(*Result, Units, Text);
  }
  fold(*Result);
  Result->dropMilderThan(Check.Opts.MinSeverity);
  Result->Files.resize(1); // What a partner lacks is not this document's fault.
  return Result;
}

Expected<View> perform(Task Check) {
  Unit &Main = Check.Main;
  const Buffer &Document = Check.Document;
  bool IsMain = realPath(Main.Compile.File) == realPath(Document.File);
  Main.Opts.HoverFile = IsMain ? Main.Compile.File : Document.File;
  LowerJob Job{
      Main.Compile, overlaysOf(Check), Check.Opts.Store.pchFolder(), {}};
  // Precompiling a header that is being edited would be work for nothing.
  if (IsMain || isSaved(Document))
    Job.Shared.InOrder = {{SharedLayer::AllDirectives}};
  Job.IsEdited = IsMain;
  if (!Main.Result.failed())
    Main.Result = analyseUnit(Main, Job, IsMain ? Check.Opts.Store : Cache());
  if (Main.Result.failed())
    return createStringError(Main.Result.Failure);

  FileFacts Facts = decode<FileFacts>(Main.Result.Facts).value_or(FileFacts());
  std::vector<Unit> Units = analysePartners(Check, Facts, Job.Overlays);
  Units.insert(Units.begin(), std::move(Main));
  Sources Text;
  for (const Overlay &O : Job.Overlays)
    Text.overlay(O.File, O.Text);
  Expected<Report> Result = reportOn(Units, Check, Text);
  if (!Result)
    return Result.takeError();

  OpenUris Uris;
  for (const Buffer *B : Check.Open)
    Uris[realPath(B->File)] = B->Uri;
  View Shown = viewOf(Document.File, *Result, Facts.Hovers, Text, Uris);
  for (const Unit &U : Units)
    for (const Dependency &Read : U.Result.Read)
      Shown.Read.push_back(realPath(Read.File));
  return Shown;
}

} // namespace cohort::tool::lsp
