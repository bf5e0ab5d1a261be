#include "checks/frontend/pch/IncludeGraph.h"
#include "checks/frontend/Invocation.h"
#include "clang/Frontend/CompilerInvocation.h"
#include "clang/Lex/DependencyDirectivesScanner.h"
#include "clang/Lex/HeaderSearchOptions.h"
#include "llvm/Support/Path.h"

using namespace llvm;
namespace scan = clang::dependency_directives_scan;

namespace cohort {

using Owner = IncludeGraph::Owner;

/// libstdc++ reads these only in modes that CUDA code does not use.
static bool isForSpecialMode(StringRef Name) {
  return Name.starts_with("debug/") || Name.starts_with("parallel/") ||
         Name.starts_with("pstl/");
}

static Owner ownerOf(const clang::HeaderSearchOptions::Entry &Entry,
                     const Invocation &Stages, const Toolkit &Cuda) {
  StringRef Path = Entry.Path;
  if (!is_contained(Stages.ToolchainFolders, Path))
    return Owner::User;
  bool IsToolkit = is_contained(Cuda.Parts, Path) ||
                   (Cuda.Root != "/usr" && Path == Cuda.Root + "/include");
  return IsToolkit || Path.ends_with("/cccl") || Path.contains("c++") ||
                 Path.ends_with("/cuda_wrappers")
             ? Owner::Library
             : Owner::System;
}

IncludeGraph::IncludeGraph(const LowerJob &Job) : Disk(Job) {
  auto Stages = expectedToOptional(makeInvocation(Job.Compile, Side::Device));
  if (!Stages)
    return;
  auto Entries = Stages->Project.Options->getHeaderSearchOpts().UserEntries;
  std::stable_partition(Entries.begin(), Entries.end(), [](const auto &Each) {
    return Each.Group < clang::frontend::System;
  });
  for (const auto &Entry : Entries)
    Folders.push_back({Entry.Path, ownerOf(Entry, *Stages, Job.Compile.Cuda),
                       Entry.Group == clang::frontend::Quoted});
}

IncludeGraph::File *IncludeGraph::open(StringRef Path, Owner From,
                                       size_t Folder) {
  if (auto Known = ByPath.find(Path); Known != ByPath.end())
    return Known->second;
  auto Stat = Disk.status(Path);
  if (!Stat || !Stat->isRegularFile())
    return ByPath[Path] = nullptr;
  std::string Tidy = tidyPath(Path);
  File *Found = ByPath.lookup(Tidy);
  if (!Found)
    Found = ByPath[Tidy] = &Files.emplace_back(File{Tidy, From, Folder});
  return ByPath[Path] = Found;
}

IncludeGraph::File *IncludeGraph::find(StringRef Header, const File *Includer,
                                       bool IsNext) {
  StringRef Name = withoutQuotes(Header);
  bool IsQuoted = Header.front() == '"';
  if (sys::path::is_absolute(Name))
    return open(Name, Owner::User, 0);
  if (IsQuoted && Includer && !IsNext)
    if (File *Beside =
            open((sys::path::parent_path(Includer->Path) + "/" + Name).str(),
                 Includer->From, Includer->Folder))
      return Beside;
  for (size_t At = IsNext && Includer ? Includer->Folder + 1 : 0;
       At < Folders.size(); ++At)
    if (IsQuoted || !Folders[At].IsForQuotes)
      if (File *Found =
              open((Folders[At].Path + "/" + Name).str(), Folders[At].From, At))
        return Found;
  return nullptr;
}

static bool opensCondition(scan::DirectiveKind Kind) {
  return Kind == scan::pp_if || Kind == scan::pp_ifdef ||
         Kind == scan::pp_ifndef;
}

static bool isOtherArm(scan::DirectiveKind Kind) {
  return Kind == scan::pp_elif || Kind == scan::pp_elifdef ||
         Kind == scan::pp_elifndef || Kind == scan::pp_else;
}

static void scanDirectives(StringRef Text, IncludeGraph::File &Into) {
  SmallVector<scan::Token, 0> Tokens;
  SmallVector<scan::Directive, 0> Found;
  if (clang::scanSourceForDependencyDirectives(Text, Tokens, Found))
    return;
  Into.Weight = Text.count(';') + Found.size();
  // A directive's tokens start with '#' and its own name.
  auto Spelling = [&](const scan::Token &Each) {
    return Text.substr(Each.Offset, Each.Length);
  };
  auto Operand = [&](const scan::Directive &D) {
    return D.Tokens.size() > 2 ? Spelling(D.Tokens[2]) : StringRef();
  };
  struct Condition {
    bool IsGuard;
    /// The macro that the current arm needs, and the one that the next does.
    StringRef Needs, ElseNeeds;
  };
  // What "#ifdef M" and "#if defined(M)" need.
  auto Needed = [&](const scan::Directive &D) -> StringRef {
    if (D.Kind == scan::pp_ifdef)
      return Operand(D);
    bool IsPlain = Operand(D) == "defined" && D.Tokens.size() > 4 &&
                   none_of(D.Tokens, [](const scan::Token &Each) {
                     return Each.is(clang::tok::pipepipe);
                   });
    return IsPlain ? Spelling(D.Tokens[3 + D.Tokens[3].is(clang::tok::l_paren)])
                   : "";
  };
  SmallVector<Condition> Open;
  for (auto [Index, D] : enumerate(Found)) {
    if (opensCondition(D.Kind)) {
      bool IsNegative = D.Kind == scan::pp_ifndef;
      bool IsGuard = IsNegative && Into.Directives.empty() &&
                     Index + 1 < Found.size() &&
                     Found[Index + 1].Kind == scan::pp_define &&
                     Operand(Found[Index + 1]) == Operand(D);
      Open.push_back({IsGuard, Needed(D), IsNegative ? Operand(D) : ""});
    } else if (isOtherArm(D.Kind) && !Open.empty()) {
      Open.back() = {
          false, D.Kind == scan::pp_else ? Open.back().ElseNeeds : Needed(D),
          ""};
    } else if (D.Kind == scan::pp_endif && !Open.empty()) {
      Open.pop_back();
    }

    StringRef Name = Operand(D);
    bool IsInclude =
        (D.Kind == scan::pp_include || D.Kind == scan::pp_include_next) &&
        Name.size() > 2 && StringRef("<\"").contains(Name.front());
    if (IsInclude || D.Kind == scan::pp_define) {
      IncludeGraph::Directive &Made = Into.Directives.emplace_back();
      Made.IsDefine = !IsInclude;
      Made.Name = Name;
      Made.IsIncludeNext = D.Kind == scan::pp_include_next;
      for (const Condition &Around : Open) {
        Made.IsConditional |= !Around.IsGuard;
        if (!Around.Needs.empty())
          Made.Needs.emplace_back(Around.Needs);
      }
    }
  }
}

const IncludeGraph::File &IncludeGraph::linked(File &Includer) {
  if (std::exchange(Includer.IsLinked, true))
    return Includer;
  if (auto Text = Disk.getBufferForFile(Includer.Path))
    scanDirectives((*Text)->getBuffer(), Includer);
  if (Includer.From != Owner::User)
    erase_if(Includer.Directives, [](const Directive &D) {
      return D.IsDefine || isForSpecialMode(withoutQuotes(D.Name));
    });
  for (Directive &D : Includer.Directives)
    if (!D.IsDefine)
      D.Target = find(D.Name, &Includer, D.IsIncludeNext);
  return Includer;
}

size_t IncludeGraph::addUnread(ArrayRef<StringRef> Headers, const FileSet &Read,
                               FileSet &Added) {
  size_t Cost = 0;
  SmallVector<File *> Pending;
  for (StringRef Header : Headers)
    Pending.push_back(find(Header, nullptr));
  while (!Pending.empty()) {
    File *Next = Pending.pop_back_val();
    if (!Next || Read.contains(Next) || !Added.insert(Next).second)
      continue;
    Cost += linked(*Next).Weight;
    for (const Directive &D : Next->Directives)
      if (D.Target)
        Pending.push_back(D.Target);
  }
  return Cost;
}

void IncludeGraph::read(ArrayRef<StringRef> Headers, FileSet &Read) {
  addUnread(Headers, {}, Read);
}

size_t IncludeGraph::costOf(ArrayRef<StringRef> Headers, const FileSet &Read) {
  FileSet Added;
  return addUnread(Headers, Read, Added);
}

} // namespace cohort
