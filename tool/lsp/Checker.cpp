#include "tool/lsp/Checker.h"
#include "checks/facts/Encoding.h"
#include "tool/report/Baseline.h"
#include "tool/run/Analyse.h"
#include "tool/run/Join.h"
#include "tool/run/Project.h"
#include "tool/support/Files.h"
#include "tool/support/Text.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cohort::tool::lsp {

static std::string stampOf(const std::string &Database) {
  sys::fs::file_status Status;
  if (Database.empty() || sys::fs::status(Project::fileOf(Database), Status))
    return "";
  return Database +
         encode(Status.getLastModificationTime().time_since_epoch().count());
}

/// Of the files that include a header, its namesake is likeliest to use it all.
static std::optional<CompileCommand> pick(ArrayRef<CompileCommand> Commands,
                                          StringRef File) {
  if (Commands.empty())
    return std::nullopt;
  for (const CompileCommand &Command : Commands)
    if (sys::path::stem(Command.File) == sys::path::stem(File))
      return Command;
  return Commands.front();
}

static std::optional<CompileCommand> choose(const Buffer &Document,
                                            std::optional<Project> Database,
                                            ArrayRef<std::string> Flags) {
  StringRef File = Document.File;
  std::optional<CompileCommand> Found;
  if (Database)
    Found = pick(Database->commandsFor(File), File);
  else if (isHeader(File))
    Found = pick(
        Project::around(sys::path::parent_path(File), Flags).commandsFor(File),
        File);
  if (Found || !Document.IsCuda)
    return Found;
  if (Database)
    Found = Database->borrowCommand(File);
  return Found ? Found : commandFromFlags(File, Flags);
}

Expected<std::optional<CompileCommand>>
Checker::commandFor(const Buffer &Document) {
  std::string Path = Opts.CompileFlags ? "" : Opts.BuildPath;
  if (Path.empty() && !Opts.CompileFlags)
    Path = Project::findDatabase(Document.File).value_or("");
  std::string Stamp = stampOf(Path);
  auto Known = Choices.find(Document.File);
  if (Known != Choices.end() && Known->second.Stamp == Stamp)
    return Known->second.Command;

  std::optional<Project> Database;
  if (!Path.empty())
    if (Error Failure = Project::load(Path).moveInto(Database))
      return Failure;
  if (Database && Database->commands().empty())
    Database.reset();
  std::optional<CompileCommand> Command =
      choose(Document, std::move(Database),
             Opts.CompileFlags.value_or(std::vector<std::string>()));
  Choices[Document.File] = {Stamp, Command};
  return Command;
}

/// Under each name by which the compiler may reach the buffer. A saved buffer
/// needs none, and then spoils no precompiled header.
static std::vector<Overlay> overlaysOf(ArrayRef<const Buffer *> Open,
                                       const std::string &Main) {
  std::vector<Overlay> Overlays;
  for (const Buffer *B : Open) {
    if (digestOfFile(B->File) == digest(B->Text))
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

static Expected<View> check(Unit U, const Buffer &Document,
                            ArrayRef<const Buffer *> Open,
                            Configuration &Config, const ServerOptions &Opts) {
  bool IsMain = realPath(U.Compile.File) == realPath(Document.File);
  U.Opts.HoverFile = IsMain ? U.Compile.File : Document.File;
  LowerJob Job{U.Compile,
               overlaysOf(Open, U.Compile.File),
               Opts.Store.pchFolder(),
               {LowerJob::AllDirectives}};
  // Precompiling a header that is being edited would be work for nothing.
  if (!IsMain && digestOfFile(Document.File) != digest(Document.Text))
    Job.SharedDirectives.clear();
  if (!U.Result.failed())
    U.Result = analyseUnit(U, Job, Cache());
  if (U.Result.failed())
    return createStringError(U.Result.Failure);

  Sources Text;
  for (const Overlay &O : Job.Overlays)
    Text.overlay(O.File, O.Text);
  Expected<Report> Result = buildReport(U, joinHere(&U), Config, Text);
  if (!Result)
    return Result.takeError();
  if (!Opts.BaselineFile.empty()) {
    Expected<Baseline> Accepted = Baseline::read(Opts.BaselineFile);
    if (!Accepted)
      return Accepted.takeError();
    Accepted->apply(*Result, U, Text);
  }

  OpenUris Uris;
  for (const Buffer *B : Open)
    Uris[realPath(B->File)] = B->Uri;
  View Shown = viewOf(Document.File, *Result,
                      decode<FileFacts>(U.Result.Facts)->Hovers, Text, Uris);
  for (const Dependency &Read : U.Result.Read)
    Shown.Read.push_back(realPath(Read.File));
  return Shown;
}

Expected<std::unique_ptr<Child>> Checker::start(const Buffer &Document,
                                                ArrayRef<const Buffer *> Open) {
  auto Command = commandFor(Document);
  if (!Command)
    return Command.takeError();
  if (!*Command)
    return nullptr;
  Configuration Config(Opts.Config); // Anew, since its files may have changed.
  Expected<const Settings &> For = Config.settingsFor((*Command)->File);
  if (!For)
    return For.takeError();
  auto Units = Planner.plan(**Command, *For);
  if (!Units)
    return Units.takeError();
  return Child::start(
      [&] {
        Expected<View> Shown =
            check(Units->back(), Document, Open, Config, Opts);
        return encode(Shown ? *Shown : viewOfFailure(Shown.takeError()));
      },
      Opts.Within.Seconds);
}

} // namespace cohort::tool::lsp
