#include "checks/frontend/pch/SideReuse.h"
#include "checks/model/Encoding.h"
#include "checks/model/PackedModule.h"
#include "clang/Basic/LangOptions.h"
#include "clang/Frontend/CompilerInvocation.h"
#include "clang/Lex/Lexer.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;
namespace tok = clang::tok;

namespace cohort {
namespace {

struct StoredSide {
  /// The checksum of the last precompiled header.
  uint64_t Layer = 0;
  std::string Text;
  std::string Bitcode;
  // See SideResult.
  std::vector<Gap> Skipped;
  TemplateSurvey Templates;
  SideLinks Links;

  template <class Self, class Fn> static void fields(Self &S, Fn Field) {
    Field(S.Layer, S.Text, S.Bitcode, S.Skipped, S.Templates, S.Links);
  }
};

} // namespace

/// The text from the opening to the closing brace of the function that is named
/// at the start of \p Text. Empty if it holds a directive other than
/// "#pragma unroll", which could act outside it.
static StringRef bodyAfter(StringRef Text, const clang::LangOptions &Language) {
  clang::Lexer Raw({}, Language, Text.begin(), Text.begin(), Text.end());
  const char *Start = nullptr;
  int Parentheses = 0, Braces = 0;
  clang::Token Next;
  for (Raw.LexFromRawLexer(Next); Next.isNot(tok::eof);
       Raw.LexFromRawLexer(Next)) {
    const char *End = Raw.getBufferLocation();
    StringRef Rest(End, Text.end() - End);
    if (Next.is(tok::hash) && !Rest.ltrim().starts_with("pragma unroll"))
      break;
    Parentheses += int{Next.is(tok::l_paren)} - int{Next.is(tok::r_paren)};
    if (!Start && Next.is(tok::l_brace) && Parentheses == 0)
      Start = End - 1;
    if (!Start && Next.is(tok::semi))
      break;
    if (Start)
      Braces += int{Next.is(tok::l_brace)} - int{Next.is(tok::r_brace)};
    if (Start && Braces == 0)
      return {Start, static_cast<size_t>(End - Start)};
  }
  return {};
}

/// How far the text moves the line and the column of what follows it.
static std::pair<size_t, size_t> extentOf(StringRef Text) {
  return {Text.count('\n') + Text.count('\r'),
          Text.size() - (Text.find_last_of("\r\n") + 1)};
}

/// Both texts end in a NUL.
static bool differsOnlyInBodies(const StoredSide &Stored, StringRef New,
                                const clang::LangOptions &Language) {
  StringRef Old = Stored.Text;
  for (uint32_t Offset : Stored.Links.ForeignBodies) {
    StringRef Name = StringRef(Stored.Text).substr(Offset);
    StringRef OldBody = bodyAfter(Name, Language);
    if (OldBody.empty() || Name.begin() < Old.begin())
      continue;
    size_t Before = OldBody.begin() - Old.begin();
    if (New.take_front(Before + 1) != Old.take_front(Before + 1))
      return false;
    StringRef NewBody = bodyAfter(New.drop_front(Before), Language);
    if (NewBody.empty())
      return false;
    Old = Old.drop_front(Before + OldBody.size());
    New = New.drop_front(Before + NewBody.size());
    // A column matters only if code follows on the last line.
    auto [Lines, Columns] = extentOf(OldBody);
    bool EndsLine = Old.starts_with("\n") || Old.starts_with("\r");
    if (Lines != extentOf(NewBody).first ||
        (!EndsLine && Columns != extentOf(NewBody).second))
      return false;
  }
  return Old == New;
}

SideResult compileOrReuse(const ParseRequest &Request, StringRef Key,
                          bool MayReuse, LLVMContext &Context) {
  SourceFiles &Files = *Request.Files;
  auto Text = Files.getBufferForFile(Request.MainFile);
  if (!Text)
    return compile(Request, Context);
  uint64_t Layer = Request.Layers.back().Checksum;
  SideResult Result;
  auto Reuse = [&](const Precompiled &Found) {
    std::optional<StoredSide> Stored =
        MayReuse ? decode<StoredSide>(Found.Bytes) : std::nullopt;
    if (!Stored || Stored->Layer != Layer ||
        !differsOnlyInBodies(*Stored, (*Text)->getBuffer(),
                             Request.Options.getLangOpts()) ||
        !isCurrent(Found.Manifest, Files))
      return false;
    Result.IR = expectedToOptional(unpackModule(Stored->Bitcode, Context))
                    .value_or(nullptr);
    Result.Skipped = std::move(Stored->Skipped);
    Result.Templates = std::move(Stored->Templates);
    Result.Links = std::move(Stored->Links);
    Result.Hash = xxh3_64bits(Stored->Bitcode);
    return Result.IsReused = Result.IR != nullptr;
  };
  auto Build = [&](PchManifest &Manifest) -> std::string {
    Result = compile(Request, Context);
    // The device side reports errors in host code too, which an edit may mend.
    if (!Result.IR || !Result.Reparse.empty() || Result.Trials ||
        (Request.Options.getLangOpts().CUDAIsDevice && !Result.Skipped.empty()))
      return "";
    for (const auto &[Path, Hash] : Files.Read)
      if (Path != Request.MainFile)
        Manifest.Inputs.push_back({Path, Hash});
    append_range(Manifest.Absent, Files.Absent);
    std::string Bitcode = packModule(*Result.IR);
    Result.Hash = xxh3_64bits(Bitcode);
    return encode(StoredSide{Layer, (*Text)->getBuffer().str(),
                             std::move(Bitcode), Result.Skipped,
                             Result.Templates, Result.Links});
  };
  const Compilation &Compile = Request.Job.Compile;
  findOrBuild(Request.Job.PchDirectory,
              ("side\n" + Key + encode(Compile)).str(), Reuse, Build);
  return Result;
}

} // namespace cohort
