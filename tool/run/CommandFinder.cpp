#include "tool/run/CommandFinder.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace cohort::tool {

Expected<Project &> CommandFinder::load(const std::string &Path) {
  auto Known = Projects.find(Path);
  if (Known != Projects.end())
    return Known->second;
  Expected<Project> Loaded = Project::load(Path);
  if (!Loaded)
    return Loaded.takeError();
  Databases.push_back(Project::fileOf(Path));
  return Projects.emplace(Path, std::move(*Loaded)).first->second;
}

Expected<std::vector<CompileCommand>> CommandFinder::findAll() {
  Expected<Project &> Whole = load(BuildPath);
  if (!Whole)
    return Whole.takeError();
  if (Whole->commands().empty())
    return createStringError("'" + Project::fileOf(BuildPath) +
                             "' compiles no CUDA file");
  return Whole->commands().vec();
}

Expected<std::vector<CompileCommand>>
CommandFinder::find(const std::string &File) {
  std::string Database = Flags ? "" : BuildPath;
  if (Database.empty() && !Flags)
    Database = Project::findDatabase(File).value_or("");

  std::optional<CompileCommand> Borrowed;
  if (!Database.empty()) {
    Expected<Project &> Known = load(Database);
    if (!Known)
      return Known.takeError();
    if (auto Commands = Known->commandsFor(File); !Commands.empty())
      return Commands;
    // One that was merely found nearby may be another project's.
    if (!BuildPath.empty())
      Borrowed = Known->borrowCommand(File);
  }
  if (sys::fs::is_directory(File))
    return createStringError("'" + File +
                             "' is a folder, and no compile database lists a "
                             "CUDA file in it");
  if (!Borrowed)
    return std::vector{
        commandFromFlags(File, Flags.value_or(std::vector<std::string>()))};
  if (sys::fs::exists(File))
    Borrowers.push_back(File);
  return std::vector{*Borrowed};
}

} // namespace cohort::tool
