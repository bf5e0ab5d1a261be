// The envelope of cache entries and facts files.
#ifndef COHORT_TOOL_RUN_STORED_H
#define COHORT_TOOL_RUN_STORED_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace cohort::tool {

/// As in "0.1.0".
llvm::StringRef version();

/// Differs between any two builds that may analyse differently.
llvm::StringRef buildId();

/// Puts a line before the bytes, with the format, the build and a checksum.
std::string seal(llvm::StringRef Bytes);

/// Fails unless this build sealed exactly these bytes. The error reads as the
/// end of a sentence about the file.
llvm::Expected<llvm::StringRef> unseal(llvm::StringRef Sealed);

} // namespace cohort::tool

#endif
