// What a finding is known by when its lines move. Baselines and code-scanning
// services store these values, so their recipes must never change.
#ifndef COHORT_TOOL_REPORT_IDENTITY_H
#define COHORT_TOOL_REPORT_IDENTITY_H

#include "tool/report/Report.h"

namespace cohort::tool {

struct Identity {
  std::string Check;
  /// Relative.
  std::string File;
  std::string Function;
  /// The warning's line, less its layout and any comment that ends it.
  std::string Code;
  /// A digest of the code along the rest of the chain. It tells apart warnings
  /// on lines that read the same.
  std::string Chain;

  auto key() const { return std::tie(File, Function, Check, Code, Chain); }
};

Identity identify(const Finding &F, llvm::StringRef Root, Sources &Text);

/// Gives each warning a fingerprint of its own.
void addFingerprints(Report &Result, llvm::StringRef Root, Sources &Text);

} // namespace cohort::tool

#endif
