// The preprocessor directives that start a file, found without preprocessing.
#ifndef COHORT_CHECKS_FRONTEND_PCH_DIRECTIVES_H
#define COHORT_CHECKS_FRONTEND_PCH_DIRECTIVES_H

#include "llvm/ADT/StringRef.h"
#include <vector>

namespace cohort {

struct Directive {
  /// From the '#' to just before the line's end, as offsets in the file.
  size_t Begin = 0;
  size_t End = 0;
  /// As in "include".
  llvm::StringRef Name;
  /// What follows the name, comments included.
  llvm::StringRef Rest;

  /// For an include: the file's name with its quotes or brackets, else empty.
  llvm::StringRef header() const;
};

/// As in "vector" for "<vector>".
inline llvm::StringRef withoutQuotes(llvm::StringRef Header) {
  return Header.drop_front().drop_back();
}

struct FileStart {
  /// The macro of an include guard that opens the file.
  llvm::StringRef Guard;
  /// The includes, defines and undefs that come before any code or conditional.
  std::vector<Directive> Directives;
  /// The start of a line where one more include can go.
  size_t IncludeOffset = 0;
};

/// \p Text has no lone CR: see withLineFeeds.
FileStart scanFileStart(llvm::StringRef Text);

} // namespace cohort

#endif
