// Source text and paths may hold any bytes; what we print may not.
#ifndef COHORT_TOOL_SUPPORT_TEXT_H
#define COHORT_TOOL_SUPPORT_TEXT_H

#include "llvm/ADT/StringRef.h"
#include "llvm/ADT/Twine.h"
#include <string>

namespace cohort::tool {

constexpr llvm::StringRef ByteOrderMark = "\xEF\xBB\xBF";

/// With U+FFFD in place of bytes that are not UTF-8.
std::string validUtf8(llvm::StringRef Text);

/// One line that is safe on a terminal: control characters and bytes that are
/// not UTF-8 appear as <1B>.
std::string printable(llvm::StringRef Text);

/// As in "1 file" and "2 files".
std::string counted(size_t Count, llvm::StringRef Noun);

/// 32 hexadecimal digits. Stored in baselines, so it must never change.
std::string digest(llvm::StringRef Bytes);

/// Prints "cohort-tidy: <Level>: <Message>" on standard error.
void tell(llvm::StringRef Level, const llvm::Twine &Message);

} // namespace cohort::tool

#endif
