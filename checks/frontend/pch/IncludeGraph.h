// What the files of one command include, read with no preprocessor.
#ifndef COHORT_CHECKS_FRONTEND_PCH_INCLUDEGRAPH_H
#define COHORT_CHECKS_FRONTEND_PCH_INCLUDEGRAPH_H

#include "checks/frontend/SourceFiles.h"
#include "checks/frontend/pch/Directives.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringMap.h"
#include <deque>

namespace cohort {

class IncludeGraph {
public:
  struct File;
  using FileSet = llvm::DenseSet<const File *>;

  /// For the jobs whose search paths and overlays are those of \p Job.
  explicit IncludeGraph(const LowerJob &Job);

  /// Adds to \p Read what includes of \p Headers may read.
  void read(llvm::ArrayRef<llvm::StringRef> Headers, FileSet &Read);
  /// Estimates the work of parsing them once \p Read has been, in statements
  /// and directives.
  size_t costOf(llvm::ArrayRef<llvm::StringRef> Headers, const FileSet &Read);

  enum class Owner : uint8_t {
    User,
    System,
    /// The C++ library's or the toolkit's.
    Library,
  };

  struct Directive {
    /// A header with its quotes or brackets, or the macro that it defines.
    std::string Name;
    bool IsDefine = false;
    bool IsIncludeNext = false;
    /// It stands under a condition other than the file's include guard.
    bool IsConditional = false;
    /// The macros that those conditions need to be defined.
    std::vector<std::string> Needs = {};
    /// What it includes, once File::IsLinked.
    File *Target = nullptr;
  };

  struct File {
    std::string Path;
    Owner From = Owner::User;
    /// The folder that it was found in, as an index into Folders.
    size_t Folder = 0;
    bool IsLinked = false;
    size_t Weight = 0;
    std::vector<Directive> Directives = {};
  };

  /// These give null where there is no such file.
  File *open(llvm::StringRef Path, Owner From = Owner::User, size_t Folder = 0);
  File *find(llvm::StringRef Header, const File *Includer = nullptr,
             bool IsNext = false);
  /// Scans the file and finds its headers, the first time.
  const File &linked(File &Includer);

private:
  struct SearchFolder {
    std::string Path;
    Owner From;
    bool IsForQuotes;
  };

  size_t addUnread(llvm::ArrayRef<llvm::StringRef> Headers, const FileSet &Read,
                   FileSet &Added);

  SourceFiles Disk;
  std::vector<SearchFolder> Folders;
  std::deque<File> Files;
  /// Null where there is no file.
  llvm::StringMap<File *> ByPath;
};

} // namespace cohort

#endif
