// One run of Clang's parser, to a precompiled header or to IR.
#ifndef COHORT_CHECKS_FRONTEND_PARSE_H
#define COHORT_CHECKS_FRONTEND_PARSE_H

#include "checks/frontend/Invocation.h"
#include "checks/frontend/SideLinks.h"
#include "checks/frontend/SourceFiles.h"
#include "checks/frontend/Templates.h"
#include "checks/frontend/nvcc/ReparseRequest.h"
#include "checks/frontend/pch/PchStore.h"
#include "checks/model/SourceLoc.h"
#include "llvm/IR/Module.h"

namespace cohort {

struct ParseRequest {
  const LowerJob &Job;
  const clang::CompilerInvocation &Options;
  llvm::ArrayRef<std::string> ToolchainFolders;
  llvm::IntrusiveRefCntPtr<SourceFiles> Files;
  /// Each builds on the one before, and the parse builds on the last.
  llvm::ArrayRef<Precompiled> Layers;
  /// Directives to read before the main file.
  llvm::StringRef Preface;
  llvm::StringRef MainFile;
  /// See ReparseRequest::Lenient.
  std::set<SourceLoc> Lenient = {};
  /// If another parse might read more, ask for one instead of giving IR.
  bool MayReparse = false;
  /// Ask for it at the first header that needs one, since most files have just
  /// one such header.
  bool IsFirstTry = false;
  /// Fill in PchManifest::Macros.
  bool RecordsMacros = false;
  /// Asked now and then with the directives so far, and at last with all. If it
  /// says no, the parse ends and gives an empty result.
  llvm::function_ref<bool(llvm::ArrayRef<DirectiveUse>, bool IsWhole)> MayGoOn =
      nullptr;
};

/// Gives Clang's bytes, and fills in all of \p Manifest.
std::string precompile(const ParseRequest &Request, PchManifest &Manifest);

struct SideResult {
  /// Null if Clang could not start, which Skipped then says.
  std::unique_ptr<llvm::Module> IR;
  /// Unless this is empty, the rest means nothing.
  ReparseRequest Reparse;
  /// The code that did not compile.
  std::vector<Gap> Skipped;
  TemplateSurvey Templates;
  /// See LoweredUnit.
  std::unique_ptr<llvm::Module> Trials;
  std::vector<TemplateTrial> Tried;
  /// Only if the job IsEdited.
  SideLinks Links;
  /// Of the IR, if it is kept for reuse.
  uint64_t Hash = 0;
  bool IsReused = false;
  /// The user's code has host functions, or might have on the host side.
  bool MayHaveHostCode = true;
};

SideResult compile(const ParseRequest &Request, llvm::LLVMContext &Context);

} // namespace cohort

#endif
