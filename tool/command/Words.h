// Splitting command lines into words, and finding the words in response files.
#ifndef COHORT_TOOL_COMMAND_WORDS_H
#define COHORT_TOOL_COMMAND_WORDS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"
#include <string>
#include <vector>

namespace cohort {

/// As a POSIX shell splits it, with no expansion.
std::vector<std::string> splitCommand(llvm::StringRef Line);

/// As nvcc splits an option's value: at commas that are not quoted or escaped.
std::vector<std::string> splitList(llvm::StringRef List);

/// Replaces each @FILE and --options-file with the words in the file.
llvm::Expected<std::vector<std::string>>
expandResponseFiles(llvm::ArrayRef<std::string> Words,
                    llvm::StringRef Directory);

/// \p Path as seen from \p Directory, with no "." or ".." parts.
std::string resolvePath(llvm::StringRef Path, llvm::StringRef Directory);

} // namespace cohort

#endif
