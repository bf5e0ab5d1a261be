// The units that a command line names.
#ifndef COHORT_TOOL_DRIVER_INPUTS_H
#define COHORT_TOOL_DRIVER_INPUTS_H

#include "tool/driver/Flags.h"
#include "tool/run/FactsFile.h"

namespace cohort::tool {

struct Inputs {
  /// In order. Empty only for a shard.
  std::vector<Unit> Units;
  /// The databases and settings files that were read.
  std::vector<std::string> Read;
};

llvm::Expected<Inputs> findInputs(const Flags &Given, Shard Part,
                                  Configuration &Config);

} // namespace cohort::tool

#endif
