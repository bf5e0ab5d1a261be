// Translates nvcc's flags, and Clang's, into those that decide what code means.
#ifndef COHORT_TOOL_COMMAND_FLAGS_H
#define COHORT_TOOL_COMMAND_FLAGS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include <string>
#include <vector>

namespace cohort {

enum class Driver : uint8_t { Nvcc, Clang };

struct Flags {
  /// For Clang, each in one word: "-DN=1", "-isystemdir", "-std=c++17". Paths
  /// are as they were written.
  std::vector<std::string> Arguments;
  /// As they were written: "compute_80", "native".
  std::vector<std::string> Architectures;
  /// From -x.
  std::string Language;
  /// From -ccbin.
  std::string HostCompiler;
  /// From Clang's --cuda-path.
  std::string CudaPath;
};

/// Takes either driver's flags; \p Style decides only whether commas separate
/// values. Drops what it does not know. Reads no file and no variable.
Flags translateFlags(llvm::ArrayRef<std::string> Words, Driver Style);

/// The index of the compiler in a command, past launchers such as ccache.
size_t findCompiler(llvm::ArrayRef<std::string> Command);

/// By the compiler's name or, failing that, by its flags.
Driver driverOf(llvm::StringRef Compiler, llvm::ArrayRef<std::string> Words);

} // namespace cohort

#endif
