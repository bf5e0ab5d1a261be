#include "checks/frontend/SourceFiles.h"
#include "checks/model/Encoding.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"
#include <sys/stat.h>

using namespace llvm;

namespace cohort {
namespace {

struct EmbeddedFile {
  StringLiteral Name;
  StringLiteral Text;
};

constexpr EmbeddedFile EmbeddedFiles[] = {
#include "Embedded.inc"
};

/// A file that is read once, so that its hash is that of what Clang sees.
class LoadedFile final : public vfs::File {
public:
  LoadedFile(vfs::Status Stat, std::unique_ptr<MemoryBuffer> Text)
      : Stat(std::move(Stat)), Text(std::move(Text)) {}

  ErrorOr<vfs::Status> status() override { return Stat; }
  ErrorOr<std::unique_ptr<MemoryBuffer>> getBuffer(const Twine &, int64_t, bool,
                                                   bool) override {
    if (!Text)
      return std::make_error_code(std::errc::bad_file_descriptor);
    return std::move(Text);
  }
  std::error_code close() override { return {}; }

private:
  vfs::Status Stat;
  std::unique_ptr<MemoryBuffer> Text;
};

} // namespace

std::string builtinPath(const Twine &Name) {
  return (BuiltinRoot + "/" + Name).str();
}

std::string tidyPath(StringRef Path) {
  SmallString<256> Tidy(Path);
  sys::path::remove_dots(Tidy, /*remove_dot_dot=*/true);
  if (Path.contains("/../") && !sys::fs::equivalent(Path, Tidy) &&
      sys::fs::exists(Path) && sys::fs::real_path(Path, Tidy))
    return Path.str();
  return std::string(Tidy);
}

SourceFiles::SourceFiles(const LowerJob &Job)
    : ProxyFileSystem(vfs::createPhysicalFileSystem()),
      Memory(makeIntrusiveRefCnt<vfs::InMemoryFileSystem>()) {
  // A build folder that is gone matters only to relative paths.
  if (setCurrentWorkingDirectory(Job.Compile.Directory))
    std::ignore = setCurrentWorkingDirectory("/");
  for (const EmbeddedFile &File : EmbeddedFiles)
    Memory->addFile(builtinPath(File.Name), 0,
                    MemoryBuffer::getMemBuffer(File.Text));
  for (const Overlay &Unsaved : Job.Overlays)
    replace(Unsaved.File, Unsaved.Text);
}

void SourceFiles::replace(StringRef Path, StringRef Text) {
  FileSystem *Holder = nullptr;
  if (ErrorOr<vfs::Status> Stat = locate(Path.str(), Holder)) {
    Replaced[Stat->getUniqueID()] = Text.str();
    return;
  }
  Memory->addFile(Path, 0, MemoryBuffer::getMemBufferCopy(Text));
  HasUnsavedFiles = true;
}

void SourceFiles::addScratch(StringRef Path, StringRef Bytes) {
  Scratch.insert(Path.str());
  Memory->addFile(Path, 0, MemoryBuffer::getMemBuffer(Bytes, Path, false));
}

std::string SourceFiles::absolute(const Twine &Path) const {
  SmallString<256> Result;
  Path.toVector(Result);
  std::ignore = makeAbsolute(Result);
  return std::string(Result);
}

ErrorOr<vfs::Status> SourceFiles::locate(const std::string &Path,
                                         FileSystem *&Holder) {
  if (!StringRef(Path).starts_with(BuiltinRoot)) {
    Holder = &getUnderlyingFS();
    ErrorOr<vfs::Status> Stat = Holder->status(Path);
    if (Stat || !HasUnsavedFiles)
      return Stat;
  }
  Holder = Memory.get();
  return Holder->status(Path);
}

ErrorOr<vfs::Status> SourceFiles::status(const Twine &Path) {
  std::string Absolute = absolute(Path);
  FileSystem *Holder = nullptr;
  ErrorOr<vfs::Status> Stat = locate(Absolute, Holder);
  if (!Stat) {
    Absent.insert(Absolute);
    return Stat;
  }
  if (auto It = Replaced.find(Stat->getUniqueID()); It != Replaced.end())
    Stat = vfs::Status::copyWithNewSize(*Stat, It->second.size());
  return vfs::Status::copyWithNewName(*Stat, Path);
}

/// LLVM's status lacks the time of the last change, which no program can set.
uint64_t SourceFiles::hashStatus(const std::string &Path) const {
  constexpr time_t CoarsestTick = 2;
  struct stat Disk{};
  if (StringRef(Path).starts_with(BuiltinRoot) ||
      stat(Path.c_str(), &Disk) != 0 ||
      Replaced.count({Disk.st_dev, Disk.st_ino}) != 0 ||
      Disk.st_ctim.tv_sec + CoarsestTick >= time(nullptr))
    return 0;
  std::array<uint64_t, 5> Fields = {
      Disk.st_dev, Disk.st_ino, uint64_t(Disk.st_size),
      uint64_t(Disk.st_ctim.tv_sec), uint64_t(Disk.st_ctim.tv_nsec)};
  return xxh3_64bits(encode(Fields));
}

bool SourceFiles::matches(const std::string &Path, const Fingerprint &Old) {
  if (Old.Status == 0 || Old.Status != hashStatus(Path))
    return openFileForRead(Path) && Read[Path].Text == Old.Text;
  Read[Path] = Old;
  return true;
}

ErrorOr<std::unique_ptr<vfs::File>>
SourceFiles::openFileForRead(const Twine &Path) {
  std::string Absolute = absolute(Path);
  FileSystem *Holder = nullptr;
  ErrorOr<vfs::Status> Stat = locate(Absolute, Holder);
  if (!Stat) {
    Absent.insert(Absolute);
    return Stat.getError();
  }
  // A pipe or a device might never end.
  if (!Stat->isRegularFile())
    return std::make_error_code(Stat->isDirectory()
                                    ? std::errc::is_a_directory
                                    : std::errc::invalid_argument);

  bool IsScratch = Scratch.count(Absolute) != 0;
  uint64_t Before = hashStatus(Absolute);
  auto It = Replaced.find(Stat->getUniqueID());
  ErrorOr<std::unique_ptr<MemoryBuffer>> Text =
      It != Replaced.end() ? MemoryBuffer::getMemBufferCopy(It->second, Path)
                           : Holder->getBufferForFile(Absolute, -1, !IsScratch,
                                                      /*IsVolatile=*/true);
  if (!Text)
    return Text.getError();
  if (!IsScratch)
    Read[Absolute] = {xxh3_64bits((*Text)->getBuffer()), Before};
  return std::make_unique<LoadedFile>(
      vfs::Status::copyWithNewSize(vfs::Status::copyWithNewName(*Stat, Path),
                                   (*Text)->getBufferSize()),
      std::move(*Text));
}

} // namespace cohort
