#include "checks/frontend/Origin.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/Attr.h"
#include "clang/AST/GlobalDecl.h"
#include "clang/AST/Mangle.h"
#include "clang/Basic/FileManager.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/Support/Path.h"

using namespace clang;
using namespace llvm;

namespace cohort {

SourceLoc placeOf(SourceLocation Loc, const SourceManager &Sources) {
  if (Loc.isInvalid())
    return {};
  PresumedLoc Place = Sources.getPresumedLoc(Sources.getFileLoc(Loc));
  if (Place.isInvalid())
    return {};
  SmallString<256> Path(Place.getFilename());
  Sources.getFileManager().makeAbsolutePath(Path); // #line may name any path.
  sys::path::remove_dots(Path, /*remove_dot_dot=*/true);
  return {std::string(Path), Place.getLine(), Place.getColumn()};
}

bool isInCccl(StringRef Path) {
  return Path.contains("/cub/") || Path.contains("/thrust/") ||
         Path.contains("/libcudacxx/") || Path.contains("/cuda/std/") ||
         Path.contains("/cuda/__") || Path.contains("/nv/detail/") ||
         ((Path.contains("/cuda/") || Path.contains("/nv/")) &&
          !sys::path::has_extension(Path));
}

bool isInCohort(StringRef Path) {
  return Path.contains("/include/cohort/") ||
         sys::path::parent_path(Path).ends_with("/cohort") ||
         Path.contains("/cohort/detail/");
}

bool isInDeviceAlgorithm(StringRef Path) {
  return Path.contains("/cub/device/") || Path.contains("/cub/agent/") ||
         Path.contains("/cub/grid/") || Path.contains("/thrust/system/cuda/");
}

/// A project may have a namespace "cuda" or "cohort" of its own, so the file
/// must lie where the library's headers do as well.
static bool isLibraryNamespace(StringRef Name, StringRef Path) {
  if (Name == "cub" || Name == "thrust" || Name == "cuda")
    return isInCccl(Path);
  if (Name == "cooperative_groups")
    return Path.contains("/cooperative_groups");
  return Name == "cohort" && isInCohort(Path);
}

bool isLibrary(const Decl &D) {
  const SourceManager &Sources = D.getASTContext().getSourceManager();
  SourceLocation Loc = Sources.getExpansionLoc(D.getLocation());
  if (Loc.isInvalid() || Sources.isInSystemHeader(Loc))
    return true;
  if (Sources.isWrittenInMainFile(Loc))
    return false;
  for (const DeclContext *Scope = D.getDeclContext(); Scope;
       Scope = Scope->getParent())
    if (const auto *Namespace = dyn_cast<NamespaceDecl>(Scope))
      if (isLibraryNamespace(Namespace->getName(), Sources.getFilename(Loc)))
        return true;
  return false;
}

bool isBindingGlue(const Decl &D) {
  for (const DeclContext *Scope = D.getDeclContext(); Scope;
       Scope = Scope->getParent())
    if (const auto *Namespace = dyn_cast<NamespaceDecl>(Scope);
        Namespace && Namespace->getName() == "pybind11")
      return isLibrary(D);
  return false;
}

static std::string ownName(const NamedDecl &D) {
  if (const auto *Class = dyn_cast<CXXRecordDecl>(&D)) {
    if (Class->isLambda())
      return "lambda";
    if (const TypedefNameDecl *Alias = Class->getTypedefNameForAnonDecl())
      return Alias->getName().str();
  }
  if (isa<CXXConstructorDecl, CXXDestructorDecl>(D))
    return (isa<CXXDestructorDecl>(D) ? "~" : "") +
           ownName(*cast<CXXMethodDecl>(D).getParent());
  return D.getNameAsString();
}

std::string plainName(const NamedDecl &D) {
  if (const auto *Method = dyn_cast<CXXMethodDecl>(&D))
    if (isLambdaCallOperator(Method))
      return "lambda";
  std::string Name = ownName(D);
  for (const DeclContext *Scope = D.getDeclContext();
       Scope && !Scope->isFunctionOrMethod(); Scope = Scope->getParent()) {
    if (!isa<NamespaceDecl, RecordDecl>(Scope) || Scope->isInlineNamespace())
      continue;
    std::string Outer = ownName(*cast<NamedDecl>(Scope));
    // cooperative_groups has a using-directive in place of an inline namespace.
    if (!Outer.empty() && Outer != "__v1")
      Name.insert(0, Outer + "::");
  }
  return Name;
}

std::string kernelNameOf(const FunctionDecl &F) {
  return F.hasAttr<CUDAGlobalAttr>() ? plainName(F) : "";
}

std::unique_ptr<MangleContext> createKernelMangler(ASTContext &Context) {
  return std::unique_ptr<MangleContext>(Context.createMangleContext(
      sideOf(Context) == Side::Device ? nullptr : Context.getAuxTargetInfo()));
}

std::string kernelSymbol(const FunctionDecl &Kernel, MangleContext &Mangler) {
  if (!Mangler.shouldMangleDeclName(&Kernel))
    return Kernel.getName().str();
  std::string Name;
  raw_string_ostream Out(Name);
  Mangler.mangleName(GlobalDecl(&Kernel, KernelReferenceKind::Kernel), Out);
  return Name;
}

Side sideOf(const ASTContext &Context) {
  return Context.getLangOpts().CUDAIsDevice ? Side::Device : Side::Host;
}

bool runsOn(const FunctionDecl &F, Side Which) {
  bool OnDevice = F.hasAttr<CUDADeviceAttr>() || F.hasAttr<CUDAGlobalAttr>();
  return Which == Side::Device ? OnDevice
                               : !OnDevice || F.hasAttr<CUDAHostAttr>();
}

bool isMarkedForDevice(const FunctionDecl &F) {
  const auto *Device = F.getAttr<CUDADeviceAttr>();
  return F.hasAttr<CUDAGlobalAttr>() || (Device && !Device->isImplicit());
}

} // namespace cohort
