// What precompiling and compiling have in common.
#ifndef COHORT_CHECKS_FRONTEND_PARSEACTION_H
#define COHORT_CHECKS_FRONTEND_PARSEACTION_H

#include "checks/frontend/Parse.h"
#include "checks/frontend/Recovery.h"
#include "clang/Frontend/FrontendAction.h"

namespace cohort {

/// Parses the file, drops what is broken, and calls finish.
class ParseAction : public clang::ASTFrontendAction {
public:
  explicit ParseAction(const ParseRequest &Request) : Request(Request) {}

  void run();

protected:
  /// False ends the parse.
  virtual bool afterDeclaration() { return true; }
  /// All text is read, and Clang is about to instantiate the function templates
  /// that were called. A precompiled header does not get here.
  virtual void afterText() {}
  virtual void afterAll();
  virtual void finish() = 0;

  std::unique_ptr<clang::ASTConsumer>
  CreateASTConsumer(clang::CompilerInstance &, llvm::StringRef) override;
  void ExecuteAction() override;

  const ParseRequest &Request;
  Definitions Defined;
  Recovery Errors;
  bool HasHiddenCode = false;
  std::vector<DirectiveUse> Directives;

private:
  class EndOfText;
  class Recorder;

  void loadRoots();
};

} // namespace cohort

#endif
