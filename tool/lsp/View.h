// What the editor is shown of one document.
#ifndef COHORT_TOOL_LSP_VIEW_H
#define COHORT_TOOL_LSP_VIEW_H

#include "tool/report/Report.h"
#include "llvm/Support/JSON.h"

namespace cohort::tool::lsp {

/// From 0, in UTF-16 code units.
struct Range {
  unsigned Line = 0;
  unsigned Start = 0;
  unsigned End = 0;

  template <class Self, class Fn> static void fields(Self &S, Fn Field) {
    Field(S.Line, S.Start, S.End);
  }
};

llvm::json::Value toJSON(const Range &R);

/// Text that belongs to a place.
struct Item {
  Range At;
  std::string Text;

  template <class Self, class Fn> static void fields(Self &S, Fn Field) {
    Field(S.At, S.Text);
  }
};

struct View {
  /// The text of each is JSON: a Diagnostic, or a CodeAction.
  std::vector<Item> Diagnostics;
  std::vector<Item> Actions;
  /// The text of each is plain.
  std::vector<Item> Values;
  std::vector<Item> Sites;
  /// The real paths of the files that it depends on.
  std::vector<std::string> Read;

  llvm::json::Array diagnostics() const;
  llvm::json::Array actionsIn(unsigned FirstLine, unsigned LastLine) const;
  llvm::json::Value hoverAt(unsigned Line, unsigned Character) const;

  template <class Self, class Fn> static void fields(Self &S, Fn Field) {
    Field(S.Diagnostics, S.Actions, S.Values, S.Sites, S.Read);
  }
};

/// The editor's name for each open file, by its real path.
using OpenUris = llvm::StringMap<std::string>;

/// Each finding is anchored at the first step of its chain that is in \p File.
View viewOf(llvm::StringRef File, const Report &Result,
            llvm::ArrayRef<Note> Hovers, Sources &Text, const OpenUris &Uris);

/// Says why a document could not be checked.
View viewOfFailure(llvm::Error Cause);

} // namespace cohort::tool::lsp

#endif
