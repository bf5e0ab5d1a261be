// The user's device function templates, which have code only if instantiated.
#ifndef COHORT_CHECKS_FRONTEND_TEMPLATES_H
#define COHORT_CHECKS_FRONTEND_TEMPLATES_H

#include "checks/model/Gap.h"
#include <vector>

namespace clang {
class FunctionDecl;
} // namespace clang

namespace cohort {

struct Definitions;

struct TemplateSurvey {
  std::vector<SourceLoc> Instantiated;
  /// The plain names of the user's kernels and kernel templates.
  std::vector<std::string> Kernels;
  /// For the uninstantiated that are kernels, or appear to sync.
  std::vector<Gap> Gaps;

  template <class Self, class Fn> static void fields(Self &S, Fn Field) {
    Field(S.Instantiated, S.Kernels, S.Gaps);
  }
};

/// Adds to \p Unused the kernel templates of the main file that have no
/// instantiation.
TemplateSurvey
surveyTemplates(const Definitions &Defined,
                std::vector<const clang::FunctionDecl *> &Unused);

} // namespace cohort

#endif
