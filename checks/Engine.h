// The two steps of the analysis: each file alone, then all of them together.
#ifndef COHORT_CHECKS_ENGINE_H
#define COHORT_CHECKS_ENGINE_H

#include "checks/model/FileFacts.h"
#include "llvm/Support/Error.h"

namespace cohort {

struct LoweredUnit;

struct ContractsFile {
  std::string Path;
  std::string Text;

  template <class Self, class Fn> static void fields(Self &S, Fn Field) {
    Field(S.Path, S.Text);
  }
};

/// All that a result depends on, besides the code.
struct Options {
  /// The narrowest sync that cohort-hidden-sync reports.
  Scope HiddenSyncScope = Scope::Block;
  /// These add to the built-in contracts, and override them.
  std::vector<ContractsFile> Contracts;
  /// The properties to prove. Participation is, whatever this says.
  ByGuarantee<bool> Verify;
  /// The file to fill in FileFacts::Hovers for, if any.
  std::string HoverFile;
  /// The stage to print on standard error, if any: "ir", "launches", "trace" or
  /// "obligations". It changes no result, so it is not stored.
  std::string Dump;

  template <class Self, class Fn> static void fields(Self &S, Fn Field) {
    Field(S.HiddenSyncScope, S.Contracts, S.Verify[Guarantee::Races],
          S.Verify[Guarantee::Deadlocks], S.HoverFile);
  }
};

/// Names the file, line and cause of the first fault in the contracts. The
/// other two functions take only options that pass.
llvm::Error validate(const Options &Opts);

/// Keeps parts of an analysis for a later one.
struct PartCache {
  llvm::function_ref<std::optional<std::string>(llvm::StringRef Key)> Load;
  llvm::function_ref<void(llvm::StringRef Key, llvm::StringRef Bytes)> Store;
};

/// It uses up \p Unit, but leaves the freeing of its device code to the caller.
/// It needs \p Cache only if the unit has a DeviceHash.
FileFacts analyseFile(LoweredUnit &Unit, const Options &Opts,
                      PartCache Cache = {});

/// Runs Work(0) to Work(Count - 1) at once, each on a copy of this process, and
/// hands their results to Done. It may leave out any of them.
using ParallelRunner = llvm::function_ref<void(
    size_t Count, llvm::function_ref<std::string(size_t)> Work,
    llvm::function_ref<void(size_t, llvm::StringRef)> Done)>;

/// Analyses again whatever depends on another file. \p Opts has the options of
/// each file.
ProjectReport joinFiles(llvm::ArrayRef<FileFacts> Files,
                        llvm::ArrayRef<Options> Opts, PartCache Cache,
                        ParallelRunner Runner);

} // namespace cohort

#endif
