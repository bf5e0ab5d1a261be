// Where a declaration comes from, what it is called and where it runs.
#ifndef COHORT_CHECKS_FRONTEND_ORIGIN_H
#define COHORT_CHECKS_FRONTEND_ORIGIN_H

#include "checks/frontend/Side.h"
#include "checks/model/SourceLoc.h"
#include "llvm/ADT/StringRef.h"
#include <memory>

namespace clang {
class ASTContext;
class Decl;
class FunctionDecl;
class MangleContext;
class NamedDecl;
class SourceLocation;
class SourceManager;
} // namespace clang

namespace cohort {

/// The place that the line tables would give to code at \p Loc.
SourceLoc placeOf(clang::SourceLocation Loc,
                  const clang::SourceManager &Sources);

/// Whether the path is one that a copy of CUB, Thrust or libcu++ has.
bool isInCccl(llvm::StringRef Path);
/// The same for the headers of <cohort/cohort.cuh>.
bool isInCohort(llvm::StringRef Path);
/// Whether it is one of CCCL's headers for device-wide algorithms: the kernels,
/// and the code that only those kernels call.
bool isInDeviceAlgorithm(llvm::StringRef Path);

/// See FunctionInfo::IsLibrary.
bool isLibrary(const clang::Decl &D);

/// Whether it is part of pybind11, which is most of the host code of a PyTorch
/// extension and has no say in its launches.
bool isBindingGlue(const clang::Decl &D);

/// See FunctionInfo.
std::string plainName(const clang::NamedDecl &D);

/// Its plain name if it is a kernel, else empty.
std::string kernelNameOf(const clang::FunctionDecl &F);

std::unique_ptr<clang::MangleContext>
createKernelMangler(clang::ASTContext &Context);
/// It is the same on both sides and in every run.
std::string kernelSymbol(const clang::FunctionDecl &Kernel,
                         clang::MangleContext &Mangler);

Side sideOf(const clang::ASTContext &Context);

/// Whether the side has code for the function's body. A kernel has a stub on
/// the host, but not its body.
bool runsOn(const clang::FunctionDecl &F, Side Which);

/// The source says __device__ or __global__. Lambdas and constexpr functions
/// run on the device without that.
bool isMarkedForDevice(const clang::FunctionDecl &F);

} // namespace cohort

#endif
