// Puts what was found in each file together.
#ifndef COHORT_CHECKS_ENGINE_REPORTBUILDER_H
#define COHORT_CHECKS_ENGINE_REPORTBUILDER_H

#include "checks/model/FileFacts.h"

namespace cohort {

class ReportBuilder {
public:
  /// \p Out has what belongs to no one of \p Kernels.
  void add(const FileFacts &File, FileOutcome Out,
           llvm::ArrayRef<KernelReport> Kernels);
  ProjectReport finish();

private:
  ProjectReport Report;
  /// The sites of functions that no kernel of their file calls.
  std::vector<SiteVerdict> Uncalled;
};

} // namespace cohort

#endif
