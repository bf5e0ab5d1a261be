#include "checks/frontend/CompileSide.h"
#include "checks/frontend/pch/SideReuse.h"
#include "clang/Frontend/CompilerInvocation.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cohort {

/// The errors that remain after this many are reported as code not parsed.
static constexpr unsigned MaxReparses = 6;

namespace {

/// Compiles one side: the prelude, the shared includes, and then the file.
class SideCompiler {
public:
  SideCompiler(const LowerJob &Job, Invocation Stages)
      : Job(Job), Stages(std::move(Stages)) {}

  Error addPrelude();
  /// False if the file must read those directives itself.
  bool addLayer(const PrefixLayer &Layer);
  /// Gives nothing if the order of the moved headers turns out to matter.
  SideResult compileFile(LoweredUnit &Unit, const Progress &State,
                         unsigned Round);

private:
  IntrusiveRefCntPtr<SourceFiles> openFiles(ArrayRef<Overlay> Edits) const;
  Precompiled obtain(const Stage &With, const PrefixLayer &Layer);
  StringRef preface() const;
  bool allowsMoving(ArrayRef<DirectiveUse> InFile, bool IsWhole) const;

  const LowerJob &Job;
  Invocation Stages;
  std::vector<Precompiled> Layers;
  /// The main file of each layer, which Clang may open again.
  std::vector<StringRef> Texts;
  ArrayRef<Overlay> Blanked;
  /// The layers after the prelude, as they were asked for.
  std::vector<const PrefixLayer *> Added;
};

} // namespace

IntrusiveRefCntPtr<SourceFiles>
SideCompiler::openFiles(ArrayRef<Overlay> Edits) const {
  auto Files = makeIntrusiveRefCnt<SourceFiles>(Job);
  for (const Overlay &Edit : Edits)
    Files->replace(Edit.File, Edit.Text);
  for (auto [Index, Text] : enumerate(Texts))
    Files->addScratch(builtinPath("layer" + Twine(Index)), Text);
  return Files;
}

StringRef SideCompiler::preface() const {
  return Layers.size() == 1 ? StringRef(Stages.Project.Preface) : StringRef();
}

Precompiled SideCompiler::obtain(const Stage &With, const PrefixLayer &Layer) {
  std::string Key = With.Key + '\n' + Layer.Key;
  if (!Layers.empty())
    Key += utostr(Layers.back().Checksum);

  auto IsCurrent = [&](const Precompiled &Found) {
    return isCurrent(Found.Manifest, *openFiles(Layer.Blanked));
  };
  auto Build = [&](PchManifest &Manifest) {
    std::string Main = builtinPath("layer" + Twine(Layers.size()));
    ParseRequest Request{Job,
                         *With.Options,
                         Stages.ToolchainFolders,
                         openFiles(Layer.Blanked),
                         Layers,
                         preface(),
                         Main};
    Request.RecordsMacros = !Layer.Moved.empty();
    return precompile(Request, Manifest);
  };
  return findOrBuild(Job.PchDirectory, Key, IsCurrent, Build);
}

Error SideCompiler::addPrelude() {
  static const PrefixLayer Prelude{
      "#include <cohort_prelude.cuh>\n", {}, {}, {}};
  Texts.push_back(Prelude.Text);
  Precompiled Header = obtain(Stages.Prelude, Prelude);
  if (!Header.Manifest.Problem.empty())
    return createStringError(
        formatv("cannot read the headers of the CUDA Toolkit at '{0}': {1}",
                Job.Compile.Cuda.Root, Header.Manifest.Problem));
  Layers.push_back(std::move(Header));
  return Error::success();
}

bool SideCompiler::addLayer(const PrefixLayer &Layer) {
  Texts.push_back(Layer.Text);
  Precompiled Header = obtain(Stages.Project, Layer);
  auto IsOpen = [&](const PchInput &Input) {
    return any_of(Layer.OpenFiles, [&](StringRef Open) {
      return sys::path::filename(Open) == sys::path::filename(Input.Path) &&
             (Open == Input.Path || sys::fs::equivalent(Open, Input.Path));
    });
  };
  if (!Header.Manifest.Problem.empty() ||
      any_of(Header.Manifest.Inputs, IsOpen))
    return false;
  Layers.push_back(std::move(Header));
  Added.push_back(&Layer);
  Blanked = Layer.Blanked;
  return true;
}

bool SideCompiler::allowsMoving(ArrayRef<DirectiveUse> InFile,
                                bool IsWhole) const {
  std::vector<DirectiveUse> All;
  for (auto [Header, Layer] : zip_equal(drop_begin(Layers), Added)) {
    append_range(All, map_range(Layer->Preceding, DirectiveUse::include));
    append_range(All, Header.Manifest.Directives);
  }
  append_range(All, InFile);
  return all_of(zip_equal(drop_begin(Layers), Added), [&](auto Each) {
    auto &[Header, Layer] = Each;
    return Header.Manifest.Macros.allowsMoving(Layer->Moved, All, IsWhole);
  });
}

SideResult SideCompiler::compileFile(LoweredUnit &Unit, const Progress &State,
                                     unsigned Round) {
  IntrusiveRefCntPtr<SourceFiles> Files = openFiles(Blanked);
  ParseRequest Request{Job,
                       *Stages.Project.Options,
                       Stages.ToolchainFolders,
                       Files,
                       Layers,
                       preface(),
                       Job.Compile.File,
                       State.Lenient,
                       Round < MaxReparses,
                       Round == 0};
  auto KeepsMeaning = [&](ArrayRef<DirectiveUse> InFile, bool IsWhole) {
    return allowsMoving(InFile, IsWhole);
  };
  if (any_of(Added, [](auto *Layer) { return !Layer->Moved.empty(); }))
    Request.MayGoOn = KeepsMeaning;
  SideResult Result =
      Job.IsEdited && State.Lenient.empty()
          ? compileOrReuse(Request, Stages.Prelude.Key + utostr(State.Reparses),
                           State.MayReuse, *Unit.Context)
          : compile(Request, *Unit.Context);
  if (!Result.IR && Result.Skipped.empty())
    return Result;

  for (const auto &[Path, Hash] : Files->Read)
    Unit.Dependencies.push_back(Path);
  append_range(Unit.AbsentPaths, Files->Absent);
  for (const Precompiled &Header : Layers) {
    for (const PchInput &Input : Header.Manifest.Inputs)
      Unit.Dependencies.push_back(Input.Path);
    append_range(Unit.AbsentPaths, Header.Manifest.Absent);
  }
  return Result;
}

void Progress::planLayers(LoweredUnit &Unit) {
  const SharingPlan &Plan = Job.Shared;
  Shared = prefixLayers(Job, isReordered() ? Plan.Reordered : Plan.InOrder,
                        Unit.AbsentPaths);
  auto Own = find_if(Shared, [](auto &Each) { return Each.Moved.empty(); });
  if (HasOwnRewrites)
    Shared.erase(Own, Shared.end());
  else if (Own != Shared.end())
    Own->Key += Rewrites;
}

/// Parses again, with what the last parse asked for, for as long as that may
/// help.
static Expected<SideResult> compileWithReparses(Progress &State, Side Which,
                                                LoweredUnit &Unit) {
  Expected<Invocation> Stages = makeInvocation(State.Job.Compile, Which);
  if (!Stages)
    return Stages.takeError();
  append_range(Unit.ToolchainFolders, Stages->ToolchainFolders);
  for (unsigned Round = 0;; ++Round) {
    SideCompiler Compiler(State.Job, *Stages);
    if (Error Failure = Compiler.addPrelude())
      return Failure;
    for (const PrefixLayer &Layer : State.Shared)
      if (!Compiler.addLayer(Layer))
        break;
    SideResult Result = Compiler.compileFile(Unit, State, Round);
    if (Result.Reparse.empty())
      return Result;
    ++State.Reparses;
    State.Lenient.merge(Result.Reparse.Lenient);
    Result.Reparse.applyEdits(State.Job);
    for (const auto &[Path, Changes] : Result.Reparse.Edits)
      if (Path != State.Job.Compile.File) {
        State.HasOwnRewrites |= Round > 0 && !State.Job.IsEdited;
        State.Rewrites += Path;
        for (size_t Offset : make_first_range(Changes))
          State.Rewrites += ':' + utostr(Offset);
      }
    if (!Result.Reparse.Edits.empty())
      State.planLayers(Unit);
  }
}

/// A name may clash with one from a header that was moved ahead of it. So any
/// error is met again with the includes in their own order.
static Expected<SideResult> compileInAnyOrder(Progress &State, Side Which,
                                              LoweredUnit &Unit) {
  if (State.isReordered()) {
    Progress Attempt = State;
    Expected<SideResult> Result = compileWithReparses(Attempt, Which, Unit);
    if (!Result || (Result->IR && Result->Skipped.empty())) {
      State = std::move(Attempt);
      return Result;
    }
    State.Job.Shared.Reordered.clear();
    State.planLayers(Unit);
  }
  return compileWithReparses(State, Which, Unit);
}

Expected<SideResult> compileSide(Progress &State, Side Which,
                                 LoweredUnit &Unit) {
  const LowerJob &Job = State.Job;
  SideResult Result;
  if (Error Failure = compileInAnyOrder(State, Which, Unit).moveInto(Result))
    return Failure;
  if (!Result.IR)
    return createStringError(Result.Skipped.front().Message);
  unsigned Number = 0;
  StringRef(Job.Compile.Architecture)
      .split('_')
      .second.consumeInteger(10, Number);
  for (Module *IR : {Result.IR.get(), Result.Trials.get()})
    if (IR)
      IR->setModuleFlag(Module::Warning, "cohort.arch", Number);
  return Result;
}

} // namespace cohort
