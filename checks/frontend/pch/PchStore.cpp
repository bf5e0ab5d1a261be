// A stored header is one file, replaced atomically:
//   Clang's bytes | manifest | size of the manifest | checksum of all before
#include "checks/frontend/pch/PchStore.h"
#include "checks/model/Encoding.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace cohort {

/// Raise it when the layout changes, or what a parse does to the AST.
static constexpr unsigned FormatVersion = 9;
static constexpr size_t WordSize = sizeof(uint64_t);

namespace {

/// The system drops the lock when the process ends, however it ends.
class FileLock {
public:
  explicit FileLock(const Twine &Path) {
    if (!sys::fs::openFileForWrite(Path, Descriptor, sys::fs::CD_OpenAlways))
      std::ignore = sys::fs::lockFile(Descriptor);
  }
  FileLock(const FileLock &) = delete;
  FileLock &operator=(const FileLock &) = delete;
  ~FileLock() {
    if (Descriptor >= 0)
      std::ignore = sys::Process::SafelyCloseFileDescriptor(Descriptor);
  }

private:
  int Descriptor = -1;
};

} // namespace

bool isCurrent(const PchManifest &Manifest, SourceFiles &Files) {
  return all_of(Manifest.Inputs,
                [&](const PchInput &Input) {
                  return Files.matches(Input.Path, Input.Hash);
                }) &&
         none_of(Manifest.Absent,
                 [&](const std::string &Path) { return Files.exists(Path); });
}

static void appendWord(std::string &Bytes, uint64_t Word) {
  Bytes.resize(Bytes.size() + WordSize);
  support::endian::write64le(&Bytes[Bytes.size() - WordSize], Word);
}

static uint64_t takeWord(StringRef &Bytes) {
  Bytes = Bytes.drop_back(WordSize);
  return support::endian::read64le(Bytes.end());
}

static std::optional<Precompiled> unpack(std::unique_ptr<MemoryBuffer> Stored) {
  StringRef Bytes = Stored->getBuffer();
  if (Bytes.size() < 2 * WordSize)
    return std::nullopt;
  uint64_t Checksum = takeWord(Bytes);
  if (Checksum != xxh3_64bits(Bytes))
    return std::nullopt;
  uint64_t Size = takeWord(Bytes);
  std::optional<PchManifest> Manifest =
      decode<PchManifest>(Bytes.take_back(Size));
  if (!Manifest || Size > Bytes.size())
    return std::nullopt;
  return Precompiled{std::move(*Manifest), Bytes.drop_back(Size), Checksum,
                     std::move(Stored)};
}

static std::optional<Precompiled>
load(const std::string &Path,
     function_ref<bool(const Precompiled &)> IsCurrent) {
  int Descriptor = -1;
  if (sys::fs::openFileForRead(Path, Descriptor))
    return std::nullopt;
  auto Stored = MemoryBuffer::getOpenFile(
      sys::fs::convertFDToNativeFile(Descriptor), Path, -1,
      /*RequiresNullTerminator=*/false);
  // Whoever bounds the folder's size deletes the longest unused first.
  std::ignore = sys::fs::setLastAccessAndModificationTime(
      Descriptor, std::chrono::system_clock::now());
  std::ignore = sys::Process::SafelyCloseFileDescriptor(Descriptor);
  if (!Stored)
    return std::nullopt;
  std::optional<Precompiled> Header = unpack(std::move(*Stored));
  if (!Header || !IsCurrent(*Header))
    return std::nullopt;
  return Header;
}

static Precompiled build(function_ref<std::string(PchManifest &)> Build) {
  Precompiled Header;
  std::string Bytes = Build(Header.Manifest);
  size_t Size = Bytes.size();
  Bytes += encode(Header.Manifest);
  appendWord(Bytes, Bytes.size() - Size);
  Header.Checksum = xxh3_64bits(Bytes);
  appendWord(Bytes, Header.Checksum);
  Header.Storage = MemoryBuffer::getMemBufferCopy(Bytes);
  Header.Bytes = Header.Storage->getBuffer().take_front(Size);
  return Header;
}

static void store(const std::string &Path, StringRef Bytes) {
  int Descriptor = -1;
  SmallString<256> Temporary;
  if (sys::fs::createUniqueFile(Path + ".%%%%%%%%", Descriptor, Temporary))
    return;
  raw_fd_ostream Out(Descriptor, /*shouldClose=*/true);
  Out << Bytes;
  Out.close();
  if (Out.has_error() || sys::fs::rename(Temporary, Path))
    std::ignore = sys::fs::remove(Temporary);
  Out.clear_error();
}

Precompiled findOrBuild(StringRef Folder, StringRef Key,
                        function_ref<bool(const Precompiled &)> IsCurrent,
                        function_ref<std::string(PchManifest &)> Build) {
  if (Folder.empty() || sys::fs::create_directories(Folder))
    return build(Build);

  XXH128_hash_t Hash = xxh3_128bits(arrayRefFromStringRef(Key));
  std::string Stem = formatv("{0}/v{1}-{2:x-16}{3:x-16}", Folder, FormatVersion,
                             Hash.high64, Hash.low64);
  std::string Path = Stem + ".pch";
  if (std::optional<Precompiled> Header = load(Path, IsCurrent))
    return std::move(*Header);

  FileLock Lock(Stem + ".lock");
  if (std::optional<Precompiled> Header = load(Path, IsCurrent))
    return std::move(*Header);
  Precompiled Header = build(Build);
  store(Path, Header.Storage->getBuffer());
  return Header;
}

} // namespace cohort
