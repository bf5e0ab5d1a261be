// Runs the engine on the file that clang-tidy is looking at.
#ifndef COHORT_TOOL_PLUGIN_CHECKFILE_H
#define COHORT_TOOL_PLUGIN_CHECKFILE_H

#include "tool/report/Report.h"

namespace cohort::tool {

/// The values of our options in clang-tidy's settings, which its own command
/// line may have changed. Empty where it has none.
struct HostOptions {
  std::string Scope;
  std::string Contracts;
};

/// Reports every check, and leaves the choice to clang-tidy. The engine needs
/// a host and a device pass of its own, so it starts from the compile command
/// that clang-tidy's command line leads to.
llvm::Expected<Report> checkFile(const std::string &File,
                                 const HostOptions &Host, Sources &Text);

} // namespace cohort::tool

#endif
