#include "checks/frontend/SideLinks.h"
#include "checks/frontend/Origin.h"
#include "checks/frontend/nvcc/AstFixups.h"
#include "checks/model/IRInfo.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/Mangle.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;
using namespace llvm;

namespace cohort {

/// A kernel may be instantiated on such a type, and keeps its name when the
/// type changes.
static bool definesTypeForDevice(Stmt &S) {
  if (const auto *Lambda = dyn_cast<LambdaExpr>(&S))
    return isMarkedForDevice(*Lambda->getCallOperator());
  const auto *Declarations = dyn_cast<DeclStmt>(&S);
  return Declarations && any_of(Declarations->decls(), IsaPred<TagDecl>);
}

/// \p OnDevice has the places of the functions in the device's IR.
static bool isForHostAlone(const FunctionDecl &F,
                           ArrayRef<SourceLoc> OnDevice) {
  const SourceManager &Sources = F.getASTContext().getSourceManager();
  SourceLoc Start = placeOf(F.getLocation(), Sources),
            End = placeOf(F.getEndLoc(), Sources);
  return !runsOn(F, Side::Device) && !isDefaultConstructorOrDestructor(F) &&
         !F.getDeclaredReturnType()->getContainedAutoType() &&
         !anyStatement(F.getBody(), definesTypeForDevice) &&
         none_of(OnDevice, [&](const SourceLoc &Loc) {
           return Start < Loc && Loc < End;
         });
}

SideLinks findSideLinks(ASTContext &Context, const Definitions &Defined,
                        const llvm::Module &IR) {
  const SourceManager &Sources = Context.getSourceManager();
  bool IsDevice = sideOf(Context) == Side::Device;
  std::vector<SourceLoc> OnDevice;
  for (const llvm::Function &F : IR)
    if (std::optional<FunctionInfo> Info =
            IsDevice ? readInfo(F) : std::nullopt)
      OnDevice.push_back(std::move(Info->Loc));

  SideLinks Links;
  std::unique_ptr<MangleContext> Mangler = createKernelMangler(Context);
  for (const FunctionDecl *F : to_vector(Defined.Functions)) {
    SourceLocation Name = F->getLocation();
    if (F->isTemplateInstantiation()) {
      if (F->hasAttr<CUDAGlobalAttr>() && !F->isTemplated())
        Links.UsedByHost.push_back(kernelSymbol(*F, *Mangler));
    } else if (Name.isFileID() && Sources.isWrittenInMainFile(Name) &&
               !isa<CXXConstructorDecl>(F) &&
               (IsDevice ? isForHostAlone(*F, OnDevice)
                         : F->hasSkippedBody())) {
      Links.ForeignBodies.push_back(Sources.getFileOffset(Name));
    }
  }
  // Device code may take a variable for constant unless the host can set it.
  for (const VarDecl *Variable : Context.CUDADeviceVarODRUsedByHost)
    if (!isLibrary(*Variable))
      Links.UsedByHost.push_back(Variable->getQualifiedNameAsString());
  sort(Links.ForeignBodies);
  sort(Links.UsedByHost);
  return Links;
}

} // namespace cohort
