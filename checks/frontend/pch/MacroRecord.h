// Tells whether reading libraries' headers sooner than a file includes them
// has changed what the preprocessor made of either.
#ifndef COHORT_CHECKS_FRONTEND_PCH_MACRORECORD_H
#define COHORT_CHECKS_FRONTEND_PCH_MACRORECORD_H

#include "checks/frontend/Lower.h"

namespace clang {
class Preprocessor;
} // namespace clang

namespace cohort {

/// A directive outside the toolchain's headers. Names are kept as hashes.
struct DirectiveUse {
  enum Kind : uint8_t { Define, DefineWithParameters, Undefine, Test, Include };

  Kind Does = Define;
  /// The macro, or the header as it is spelt.
  uint64_t Name = 0;

  static DirectiveUse include(llvm::StringRef Header);

  template <class Self, class Fn> static void fields(Self &S, Fn Field) {
    Field(S.Does, S.Name);
  }
};

/// Adds them to \p Uses in order, but each test and include only once.
void listDirectives(clang::Preprocessor &PP,
                    llvm::ArrayRef<std::string> ToolchainFolders,
                    std::vector<DirectiveUse> &Uses);

/// How the includes of one layer of moved headers deal with macros.
struct MacroRecord {
  // Each list is in rising order.

  /// Every identifier that they spell.
  std::vector<uint64_t> Identifiers;
  /// Those that they test, change or follow with a parenthesis.
  std::vector<uint64_t> Invoked;
  /// Those that are macros, or were.
  std::vector<uint64_t> Macros;
  /// For each include, the macros that it defines or undefines.
  std::vector<std::vector<uint64_t>> Changed;

  /// Call these before and after the parse.
  void start(clang::Preprocessor &PP);
  void finish(clang::Preprocessor &PP);

  /// Whether \p Uses include each of \p Headers, and before that neither change
  /// a macro that it would see nor test one that it changes. Without \p
  /// IsWhole, more uses will follow.
  bool allowsMoving(llvm::ArrayRef<MovedHeader> Headers,
                    llvm::ArrayRef<DirectiveUse> Uses, bool IsWhole) const;

  template <class Self, class Fn> static void fields(Self &S, Fn Field) {
    Field(S.Identifiers, S.Invoked, S.Macros, S.Changed);
  }
};

} // namespace cohort

#endif
