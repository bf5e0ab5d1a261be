// Confines each error to the function that it is in.
#ifndef COHORT_CHECKS_FRONTEND_RECOVERY_H
#define COHORT_CHECKS_FRONTEND_RECOVERY_H

#include "checks/frontend/Definitions.h"
#include "checks/frontend/nvcc/AstFixups.h"
#include "checks/frontend/nvcc/ReparseRequest.h"
#include "checks/model/Gap.h"
#include "clang/Basic/Diagnostic.h"
#include "llvm/ADT/MapVector.h"
#include <optional>

namespace cohort {

struct Failure {
  clang::SourceLocation Loc;
  std::string Reason;
};

class Recovery final : public clang::DiagnosticConsumer {
public:
  /// Call these before the parse starts, and when all work on it is over.
  void attach(clang::Sema &S, const std::set<SourceLoc> &Lenient);
  void detach() { Semantics = nullptr; }
  AstFixups &fixups() { return *Fixups; }
  void HandleDiagnostic(clang::DiagnosticsEngine::Level Level,
                        const clang::Diagnostic &Info) override;
  void noteMissingInclude(clang::SourceLocation Loc, llvm::StringRef Name);

  /// Removes all that CodeGen cannot take. Call it when the parse is over, and
  /// after any further instantiation.
  void dropBrokenCode(Definitions &Defined);

  /// What is left out whether or not anything uses it.
  std::vector<Gap> Skipped;
  /// What might let another parse do better.
  ReparseRequest Reparse;
  /// There was an error that was not tolerated, whether or not it cost
  /// anything.
  bool SawError = false;
  bool SawMissingInclude = false;

private:
  void skip(clang::SourceLocation Loc, const std::string &Message,
            const std::string &Kernel = "");
  void dropDeferredErrors();
  void dropUsersOfBrokenCode(Definitions &Defined);

  clang::Sema *Semantics = nullptr;
  std::optional<AstFixups> Fixups;
  llvm::MapVector<clang::FunctionDecl *, Failure> Broken;
  /// How many of those have lost their bodies.
  size_t Dropped = 0;
  /// The function that the last error was in.
  const clang::FunctionDecl *Failing = nullptr;
  /// That error was not tolerated, so its notes may show what would avoid it.
  bool HasFailed = false;
};

/// Why the function's body was dropped, if it was.
std::optional<Failure> whyBroken(const clang::FunctionDecl &F);

/// As in "'reduce' was not analysed: Reason".
std::string skipMessage(const clang::FunctionDecl &F, llvm::StringRef Reason);

} // namespace cohort

#endif
