// One source file as IR.
#ifndef COHORT_CHECKS_MODEL_LOWEREDUNIT_H
#define COHORT_CHECKS_MODEL_LOWEREDUNIT_H

#include "checks/model/Gap.h"
#include "checks/model/SourceLoc.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"
#include <memory>
#include <vector>

namespace cohort {

/// A kernel template that is tried with plausible arguments.
struct TemplateTrial {
  SourceLoc Loc;
  /// It has several integer parameters, which may have to fit each other.
  bool HasRelatedSizes = false;
};

/// All modules are as CodeGen leaves them: no LLVM pass has run, and there are
/// line tables with columns but no lifetime markers. Every function that has a
/// declaration in the source carries a FunctionInfo (see IRInfo.h). The module
/// flag "cohort.arch" is the architecture's number, as in 90.
struct LoweredUnit {
  std::string File;
  std::unique_ptr<llvm::LLVMContext> Context;
  /// Holds the user's uncalled device functions too. Null if there is no device
  /// code.
  std::unique_ptr<llvm::Module> Device;
  /// Tells whether Device has changed since the file's last edit. 0 if nobody
  /// edits it, or if that is not known.
  uint64_t DeviceHash = 0;
  /// Null if the host code can tell nothing. Each kernel's host-side stub, and
  /// its handle if it has one, has the attribute "cohort.kernel", whose value
  /// is the kernel's name in the device module.
  std::unique_ptr<llvm::Module> Host;
  /// What was left out, and why. If there is any, the file is partial.
  std::vector<Note> Skipped;
  /// The file's kernel templates that have no instantiation, with plausible
  /// arguments. Null if none was tried.
  std::unique_ptr<llvm::Module> Trials;
  std::vector<TemplateTrial> Tried;
  /// For each stated launch: why it did not compile here, or nothing.
  std::vector<std::string> LaunchErrors;
  /// If there are such launches: the plain names of the file's kernels.
  std::vector<std::string> KernelNames;
  /// The code in Skipped, and the templates that have no instantiation and are
  /// kernels or appear to sync.
  std::vector<Gap> Gaps;
  /// The user's device function templates that do have one. These are no gap,
  /// even if another file leaves them uninstantiated.
  std::vector<SourceLoc> InstantiatedTemplates;
  /// Every file that was read.
  std::vector<std::string> Dependencies;
  /// Where an include was looked for in vain: the result holds only while none
  /// of these files and folders exists.
  std::vector<std::string> AbsentPaths;
  /// The include folders of the compiler, the system and the toolkit.
  std::vector<std::string> ToolchainFolders;
};

} // namespace cohort

#endif
