// Makes Clang's preprocessor act as nvcc's does.
#ifndef COHORT_CHECKS_FRONTEND_NVCC_PREPROCESSING_H
#define COHORT_CHECKS_FRONTEND_NVCC_PREPROCESSING_H

namespace clang {
class Preprocessor;
} // namespace clang

namespace cohort {

/// nvcc allows `#pragma unroll` before any statement and with any count, and as
/// the body of a macro. It changes nothing that the checker looks at.
void ignoreLoopPragmas(clang::Preprocessor &PP);

/// All warnings are off. But after one such pragma, Clang looks up the place of
/// each warning that it might give.
void ignoreDiagnosticPragmas(clang::Preprocessor &PP);

/// Gives the user's files nvcc's macros in place of Clang's, since they may
/// hide their kernels from any other compiler.
void poseAsNvcc(clang::Preprocessor &PP);

} // namespace cohort

#endif
