// The files as one parse sees them, and a record of what it looked at.
#ifndef COHORT_CHECKS_FRONTEND_SOURCEFILES_H
#define COHORT_CHECKS_FRONTEND_SOURCEFILES_H

#include "checks/frontend/Lower.h"
#include "llvm/Support/VirtualFileSystem.h"
#include <map>
#include <set>

namespace cohort {

/// Where the embedded headers appear. Nothing under it is on disk.
constexpr llvm::StringLiteral BuiltinRoot = "/cohort-builtin";

std::string builtinPath(const llvm::Twine &Name);

/// Absolute and without dots, if that still names the same file.
std::string tidyPath(llvm::StringRef Path);

/// What a file was when it was read.
struct Fingerprint {
  uint64_t Text = 0;
  /// Of its identity, size and times on disk. 0 if those say nothing: the text
  /// came from elsewhere, or a change within the same tick may yet follow.
  uint64_t Status = 0;

  template <class Self, class Fn> static void fields(Self &S, Fn Field) {
    Field(S.Text, S.Status);
  }
};

class SourceFiles final : public llvm::vfs::ProxyFileSystem {
public:
  explicit SourceFiles(const LowerJob &Job);

  /// Shows \p Text as the file, under whichever name it is opened.
  void replace(llvm::StringRef Path, llvm::StringRef Text);
  /// Adds a file under BuiltinRoot that no record mentions. \p Bytes must
  /// outlive this object.
  void addScratch(llvm::StringRef Path, llvm::StringRef Bytes);

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine &Path) override;
  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>>
  openFileForRead(const llvm::Twine &Path) override;
  bool exists(const llvm::Twine &Path) override { return bool(status(Path)); }
  /// Whether the file has that text still. It counts as read.
  bool matches(const std::string &Path, const Fingerprint &Old);

  /// Each file that was opened, by absolute path.
  std::map<std::string, Fingerprint> Read;
  /// The paths that were asked for and do not exist.
  std::set<std::string> Absent;

private:
  uint64_t hashStatus(const std::string &Path) const;
  std::string absolute(const llvm::Twine &Path) const;
  llvm::ErrorOr<llvm::vfs::Status> locate(const std::string &Path,
                                          FileSystem *&Holder);

  llvm::IntrusiveRefCntPtr<llvm::vfs::InMemoryFileSystem> Memory;
  std::map<llvm::sys::fs::UniqueID, std::string> Replaced;
  std::set<std::string> Scratch;
  bool HasUnsavedFiles = false;
};

} // namespace cohort

#endif
