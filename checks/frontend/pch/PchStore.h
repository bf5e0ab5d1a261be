// Precompiled headers that processes share through a folder.
#ifndef COHORT_CHECKS_FRONTEND_PCH_PCHSTORE_H
#define COHORT_CHECKS_FRONTEND_PCH_PCHSTORE_H

#include "checks/frontend/SourceFiles.h"
#include "checks/frontend/pch/MacroRecord.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/MemoryBuffer.h"
#include <vector>

namespace cohort {

struct PchInput {
  std::string Path;
  Fingerprint Hash;

  template <class Self, class Fn> static void fields(Self &S, Fn Field) {
    Field(S.Path, S.Hash);
  }
};

struct PchManifest {
  std::vector<PchInput> Inputs;
  std::vector<std::string> Absent;
  /// The numbers of the functions that must be loaded though nothing uses them.
  std::vector<uint64_t> Roots;
  /// Why the header cannot be used, if so. Storing this spares others the try.
  std::string Problem;
  /// It holds declarations that did not compile.
  bool HasErrors = false;
  /// A layer of moved headers has the first, and any other the second.
  MacroRecord Macros;
  std::vector<DirectiveUse> Directives;

  template <class Self, class Fn> static void fields(Self &S, Fn Field) {
    Field(S.Inputs, S.Absent, S.Roots, S.Problem, S.HasErrors, S.Macros,
          S.Directives);
  }
};

/// Whether the files that it names are as they were.
bool isCurrent(const PchManifest &Manifest, SourceFiles &Files);

struct Precompiled {
  PchManifest Manifest;
  /// What Clang reads. It lies in Storage.
  llvm::StringRef Bytes;
  /// Tells this build of the header from any other.
  uint64_t Checksum = 0;
  std::unique_ptr<llvm::MemoryBuffer> Storage;
};

/// The header stored under \p Key if it is intact and \p IsCurrent, else the
/// one that \p Build gives, which is then stored. Of several processes that
/// want the same header, one builds it and the rest wait. A folder that is
/// unnamed or cannot be written only costs time.
Precompiled findOrBuild(llvm::StringRef Folder, llvm::StringRef Key,
                        llvm::function_ref<bool(const Precompiled &)> IsCurrent,
                        llvm::function_ref<std::string(PchManifest &)> Build);

} // namespace cohort

#endif
