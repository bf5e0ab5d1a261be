// From analysed units to what the user asked to see and to keep.
#ifndef COHORT_TOOL_DRIVER_OUTPUT_H
#define COHORT_TOOL_DRIVER_OUTPUT_H

#include "tool/driver/Flags.h"
#include "tool/report/Baseline.h"
#include "tool/report/Lines.h"

namespace cohort::tool {

class Output {
public:
  /// Reads the baseline and the filters, so that a fault in one shows before
  /// the analysis and not after.
  static llvm::Expected<Output> prepare(const Flags &Given,
                                        llvm::ArrayRef<Unit> Units);

  /// Returns whether the run passes.
  llvm::Expected<bool> deliver(llvm::ArrayRef<Unit> Units,
                               ProjectReport Project, Configuration &Config,
                               size_t FromCache);

private:
  explicit Output(const Flags &Given) : Given(&Given) {}

  llvm::Error applyBaseline(Report &Result, llvm::ArrayRef<Unit> Units);
  llvm::Error deliverFixes(const Report &Result, llvm::ArrayRef<Unit> Units);
  void print(const Report &Result);

  const Flags *Given;
  std::string Root;
  Sources Text;
  std::optional<Baseline> Accepted;
  std::optional<LineFilter> Lines;
  std::optional<Change> Diff;
};

} // namespace cohort::tool

#endif
