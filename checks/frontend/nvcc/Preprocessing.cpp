#include "checks/frontend/nvcc/Preprocessing.h"
#include "checks/frontend/Origin.h"
#include "clang/Lex/Pragma.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;
using namespace llvm;

namespace cohort {
namespace {

class LoopPragmas final : public PPCallbacks {
public:
  explicit LoopPragmas(Preprocessor &PP) : PP(PP) {}

  /// Replaces the parser's handlers, which it has added by the first file. The
  /// parser later removes ours by name, so the preprocessor never deletes them.
  void FileChanged(SourceLocation, FileChangeReason, SrcMgr::CharacteristicKind,
                   FileID) override {
    if (std::exchange(IsDone, true))
      return;
    for (EmptyPragmaHandler *Handler : {&Unroll, &NoUnroll}) {
      PP.RemovePragmaHandler(Handler);
      PP.AddPragmaHandler(Handler);
    }
  }

  /// nvcc preprocesses twice, so a macro can expand to a #pragma. Such a macro
  /// is defined again without it.
  void MacroDefined(const Token &Name, const MacroDirective *Made) override {
    const MacroInfo &Old = *Made->getMacroInfo();
    ArrayRef<Token> Body = Old.tokens();
    if (Old.isFunctionLike() || Body.size() < 2 || Body[0].isNot(tok::hash) ||
        Body[1].isNot(tok::identifier) ||
        !Body[1].getIdentifierInfo()->isStr("pragma"))
      return;
    MacroInfo *Empty = PP.AllocateMacroInfo(Old.getDefinitionLoc());
    Empty->setDefinitionEndLoc(Old.getDefinitionEndLoc());
    PP.appendDefMacroDirective(Name.getIdentifierInfo(), Empty);
  }

private:
  Preprocessor &PP;
  EmptyPragmaHandler Unroll{"unroll"};
  EmptyPragmaHandler NoUnroll{"nounroll"};
  bool IsDone = false;
};

/// Shows the project's files the macros of nvcc in place of Clang's. Libraries
/// keep Clang's, as they would otherwise use nvcc's or GCC's own builtins.
class CompilerMacros final : public PPCallbacks {
public:
  explicit CompilerMacros(Preprocessor &PP) : PP(PP) {}

  void FileChanged(SourceLocation Loc, FileChangeReason,
                   SrcMgr::CharacteristicKind Kind, FileID) override {
    Compiler Shown = Kind == SrcMgr::C_User ? compilerFor(Loc) : Clang;
    for (StringRef Macro : {"__NVCC__", "__NVCC_DIAG_PRAGMA_SUPPORT__",
                            "CUDA_DOUBLE_MATH_FUNCTIONS"})
      define(Macro, Shown != Clang, Loc);
    define("__CUDA__", Shown == Clang, Loc);
    define("__clang__", Shown != Nvcc, Loc);
  }

private:
  enum Compiler : uint8_t { Clang, NvccOverClang, Nvcc };

  /// Any header but a .cuh may be a general library, which chooses between
  /// the extensions of GCC and Clang. It sees nvcc with Clang for the host.
  Compiler compilerFor(SourceLocation Loc) {
    const SourceManager &Sources = PP.getSourceManager();
    auto [Entry, IsNew] = Chosen.try_emplace(Sources.getFileID(Loc));
    if (!IsNew)
      return Entry->second;
    StringRef Name = Sources.getFilename(Loc);
    return Entry->second = Entry->first == Sources.getMainFileID() ? Nvcc
                           : isInCccl(Name) || isInCohort(Name)    ? Clang
                           : Name.ends_with(".cu") || Name.ends_with(".cuh")
                               ? Nvcc
                               : NvccOverClang;
  }

  void define(StringRef Macro, bool IsWanted, SourceLocation Loc) {
    if (IsWanted == PP.isMacroDefined(Macro))
      return;
    IdentifierInfo *Name = PP.getIdentifierInfo(Macro);
    if (!IsWanted) {
      PP.appendMacroDirective(Name, new (PP.getPreprocessorAllocator())
                                        UndefMacroDirective(Loc));
      return;
    }
    Token One;
    One.startToken();
    One.setKind(tok::numeric_constant);
    PP.CreateString("1", One);
    MacroInfo *Body = PP.AllocateMacroInfo(Loc);
    Body->setTokens(One, PP.getPreprocessorAllocator());
    Body->setDefinitionEndLoc(Loc);
    PP.appendDefMacroDirective(Name, Body);
  }

  Preprocessor &PP;
  DenseMap<FileID, Compiler> Chosen;
};

} // namespace

void ignoreLoopPragmas(Preprocessor &PP) {
  PP.addPPCallbacks(std::make_unique<LoopPragmas>(PP));
}

void ignoreDiagnosticPragmas(Preprocessor &PP) {
  PP.getDiagnostics().ResetPragmas();
  for (StringRef Compiler : {"GCC", "clang"}) {
    auto Handler = std::make_unique<EmptyPragmaHandler>("diagnostic");
    PP.RemovePragmaHandler(Compiler, Handler.get());
    PP.AddPragmaHandler(Compiler, Handler.release());
  }
}

void poseAsNvcc(Preprocessor &PP) {
  PP.addPPCallbacks(std::make_unique<CompilerMacros>(PP));
}

} // namespace cohort
