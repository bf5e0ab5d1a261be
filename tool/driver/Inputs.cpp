#include "tool/driver/Inputs.h"
#include "tool/run/Project.h"
#include "tool/run/UnitPlanner.h"
#include "tool/support/Files.h"
#include "tool/support/Text.h"
#include "llvm/Support/FileSystem.h"
#include <set>

using namespace llvm;

namespace cohort {
namespace {

class CommandFinder {
public:
  CommandFinder(const Flags &Given, std::vector<std::string> &Read)
      : Given(Given), Read(Read) {}

  Expected<std::vector<CompileCommand>> findAll() {
    std::vector<CompileCommand> Commands;
    for (const std::string &File : Given.Files) {
      auto Found = find(absolutePath(File));
      if (!Found)
        return Found.takeError();
      append_range(Commands, *Found);
    }
    if (!Given.Files.empty())
      return Commands;

    if (Given.BuildPath.empty() || Given.CompileFlags)
      return createStringError("no input: name files, or give -p BUILD_DIR "
                               "alone (see --help)");
    Expected<Project &> Whole = load(Given.BuildPath);
    if (!Whole)
      return Whole.takeError();
    if (Whole->commands().empty())
      return createStringError("the database in '" + Given.BuildPath +
                               "' compiles no CUDA file");
    return Whole->commands().vec();
  }

private:
  Expected<Project &> load(const std::string &Path) {
    auto Known = Projects.find(Path);
    if (Known != Projects.end())
      return Known->second;
    Expected<Project> Loaded = Project::load(Path);
    if (!Loaded)
      return Loaded.takeError();
    Read.push_back(Project::fileOf(Path));
    return Projects.emplace(Path, std::move(*Loaded)).first->second;
  }

  Expected<std::vector<CompileCommand>> find(const std::string &File) {
    std::string Database = Given.BuildPath;
    if (Given.CompileFlags)
      Database.clear();
    else if (Database.empty())
      Database = Project::findDatabase(File).value_or("");

    std::optional<CompileCommand> Borrowed;
    if (!Database.empty()) {
      Expected<Project &> Known = load(Database);
      if (!Known)
        return Known.takeError();
      if (auto Commands = Known->commandsFor(File); !Commands.empty())
        return Commands;
      if (!Given.BuildPath.empty())
        Borrowed = Known->borrowCommand(File);
    }
    if (sys::fs::is_directory(File))
      return createStringError("'" + File +
                               "' is a folder, and no compile database lists a "
                               "CUDA file in it");
    if (Borrowed && sys::fs::exists(File) && !Given.Quiet)
      tell("note", "'" + File + "' is not in the database, so it takes the " +
                       "flags of the nearest file that is");
    return std::vector{Borrowed.value_or(commandFromFlags(
        File, Given.CompileFlags.value_or(std::vector<std::string>())))};
  }

  const Flags &Given;
  std::vector<std::string> &Read;
  std::map<std::string, Project> Projects;
};

} // namespace

/// Deals the files out in order of name, so that neighbours, which cost about
/// the same, go to different shards.
static void keepShard(std::vector<CompileCommand> &Commands, Shard Part) {
  std::map<std::string, unsigned> Owners;
  for (const CompileCommand &Command : Commands)
    Owners[Command.File];
  for (auto [Index, Entry] : enumerate(Owners))
    Entry.second = Index % Part.Count + 1;
  erase_if(Commands, [&](const CompileCommand &Command) {
    return Owners[Command.File] != Part.Index;
  });
}

Expected<Inputs> findInputs(const Flags &Given, Shard Part,
                            Configuration &Config) {
  Inputs Result;
  auto Commands = CommandFinder(Given, Result.Read).findAll();
  if (!Commands)
    return Commands.takeError();
  keepShard(*Commands, Part);

  UnitPlanner Planner({Given.CudaPath, Given.Architecture, {}, {}});
  for (const CompileCommand &Command : *Commands) {
    Expected<const Settings &> For = Config.settingsFor(Command.File);
    if (!For)
      return For.takeError();
    append_range(Result.Read, For->Files);
    auto Units = Planner.plan(Command, *For);
    if (!Units)
      return Units.takeError();
    append_range(Result.Units, *Units);
  }
  for (Unit &U : Result.Units)
    if (auto Failure =
            sys::fs::access(U.Compile.File, sys::fs::AccessMode::Exist))
      U.Result.Failure =
          "cannot read '" + U.Compile.File + "': " + Failure.message();
  putInOrder(Result.Units);

  if (Part.Count == 1 &&
      all_of(Result.Units, [](const Unit &U) { return U.Result.failed(); }))
    return createStringError(Result.Units.front().Result.Failure);
  return Result;
}

} // namespace cohort
