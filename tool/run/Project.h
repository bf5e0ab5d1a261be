// Which compile commands check a file.
#ifndef COHORT_TOOL_RUN_PROJECT_H
#define COHORT_TOOL_RUN_PROJECT_H

#include "tool/command/Database.h"
#include "llvm/ADT/StringMap.h"

namespace cohort::tool {

bool isHeader(llvm::StringRef File);

/// The CUDA commands of a compile database, or of a folder that has none.
class Project {
public:
  /// \p Path is a compile_commands.json or its folder.
  static llvm::Expected<Project> load(llvm::StringRef Path);
  static std::string fileOf(llvm::StringRef Path);
  /// The .cu files in a folder and in the folders near it, with \p Flags.
  static Project around(llvm::StringRef Folder,
                        llvm::ArrayRef<std::string> Flags);
  /// The compile_commands.json above a file or in a build folder there, if any.
  static std::optional<std::string> findDatabase(llvm::StringRef File);

  llvm::ArrayRef<CompileCommand> commands() const { return Commands; }

  /// Those of the file, of the files under a folder, or else of the files that
  /// include it.
  std::vector<CompileCommand> commandsFor(llvm::StringRef Path);
  /// For a file that has none: that of its nearest neighbour.
  std::optional<CompileCommand> borrowCommand(llvm::StringRef File) const;

private:
  explicit Project(std::vector<CompileCommand> Commands);

  llvm::ArrayRef<std::string> includesOf(const std::string &File);
  bool includes(const CompileCommand &Command, llvm::StringRef Header);

  std::vector<CompileCommand> Commands;
  /// The real path of each command's file.
  std::vector<std::string> RealFiles;
  llvm::StringMap<std::vector<std::string>> Includes;
};

} // namespace cohort::tool

#endif
