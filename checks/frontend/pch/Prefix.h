// Moves the directives that start a file into headers that can be precompiled.
//
// If a file's first directive is an include, that header's own first directives
// come before the file's, and so on inwards. So two files can share a library's
// header even if each includes it through a different header of its own.
#ifndef COHORT_CHECKS_FRONTEND_PCH_PREFIX_H
#define COHORT_CHECKS_FRONTEND_PCH_PREFIX_H

#include "checks/frontend/SourceFiles.h"

namespace cohort {

/// The directives that start a file.
class Prefix {
public:
  explicit Prefix(const LowerJob &Job) : Compile(Job.Compile), Disk(Job) {
    addFile(Compile.File);
  }

  struct Step {
    /// Its file, as an index into Files.
    unsigned Depth;
    size_t Begin;
    size_t End;
    /// The same directive, in a form that means the same from any folder.
    std::string Text;
    /// What it includes, in that form, or empty.
    std::string Header;
    bool IsUserHeader = false;

    /// Whether it includes what the prelude has read, or one of \p Moved.
    bool isRedundant(llvm::ArrayRef<MovedHeader> Moved) const;
  };

  const std::set<std::string> &absentPaths() const { return Disk.Absent; }

  /// The file itself, its first include, that header's first include, and so
  /// on.
  std::vector<Overlay> Files;
  std::vector<Step> Steps;

private:
  void addFile(const std::string &Path);
  std::string findUserHeader(llvm::StringRef Header, llvm::StringRef Includer);

  const Compilation &Compile;
  SourceFiles Disk;
};

struct PrefixLayer {
  /// The directives to precompile, on top of the layers before.
  std::string Text;
  /// Equal for layers that read the same text.
  std::string Key;
  /// Files with the directives of this layer and those before blanked out.
  std::vector<Overlay> Blanked;
  /// The files that were in the middle of being read. If the layer reads one of
  /// them, the includes form a cycle and it cannot stand in for them.
  std::vector<std::string> OpenFiles;
  /// If there are any, Text includes just these.
  std::vector<MovedHeader> Moved = {};
  /// The moved headers that the file includes just before Text.
  std::vector<std::string> Preceding = {};
};

/// The layers that \p Plan asks for. A layer names the user's headers by their
/// full paths, so Clang does not search for them. The paths that were tried in
/// vain on its behalf are added to \p AbsentPaths.
std::vector<PrefixLayer> prefixLayers(const LowerJob &Job,
                                      llvm::ArrayRef<SharedLayer> Plan,
                                      std::vector<std::string> &AbsentPaths);

} // namespace cohort

#endif
