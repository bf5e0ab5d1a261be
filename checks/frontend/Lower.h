// From a CUDA source file to IR. Code outside this folder needs no other header
// of it.
#ifndef COHORT_CHECKS_FRONTEND_LOWER_H
#define COHORT_CHECKS_FRONTEND_LOWER_H

#include "checks/model/LoweredUnit.h"
#include "checks/model/StatedLaunch.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace cohort {

/// An installed CUDA Toolkit.
struct Toolkit {
  /// Holds include/cuda.h. In a conda prefix this is targets/<platform>.
  std::string Root;
  unsigned Major = 0;
  unsigned Minor = 0;
  /// The other include folders, where pip has split the toolkit into packages.
  std::vector<std::string> Parts = {};

  template <class Self, class Fn> static void fields(Self &S, Fn Field) {
    Field(S.Root, S.Major, S.Minor, S.Parts);
  }
};

/// The text to read in place of a file, such as an editor's unsaved buffer.
struct Overlay {
  /// Absolute. The file need not exist.
  std::string File;
  std::string Text;

  template <class Self, class Fn> static void fields(Self &S, Fn Field) {
    Field(S.File, S.Text);
  }
};

/// What a file is compiled as. With the text of the files that it reads, this
/// decides the result, so it can key a cache.
struct Compilation {
  /// Absolute, with no "." or ".." parts.
  std::string File;
  /// Absolute. Relative paths in the arguments start here.
  std::string Directory;
  /// For Clang's driver: macros, include paths and language options. No
  /// compiler, input, output, architecture or toolkit.
  std::vector<std::string> Arguments;
  /// As in "sm_90a".
  std::string Architecture;
  Toolkit Cuda;
  /// The code is written for nvcc, not for Clang.
  bool ForNvcc = true;
  /// The kernels of CUB's and Thrust's device algorithms count as the user's.
  bool LibraryKernels = false;
  /// A constant expression may name a reference to an unknown object, as it may
  /// with nvcc and in C++23. Lowering sets this where it meets the need.
  bool UnknownReferences = false;
  /// These are added to the file, if it has their kernels.
  std::vector<StatedLaunch> Launches = {};

  template <class Self, class Fn> static void fields(Self &S, Fn Field) {
    Field(S.File, S.Directory, S.Arguments, S.Architecture, S.Cuda, S.ForNvcc,
          S.LibraryKernels, S.UnknownReferences, S.Launches);
  }
};

/// A library's header that is read before the place where a file includes it.
struct MovedHeader {
  /// As in "<vector>".
  std::string Name;
  /// The include at that place: this header, or one that includes it.
  std::string Through;
};

/// One of a chain of precompiled headers.
struct SharedLayer {
  /// It ends after this many of the directives that start the file,
  unsigned Directives = 0;
  /// or else it holds these.
  std::vector<MovedHeader> Moved = {};

  static constexpr unsigned AllDirectives = ~0U;
};

struct SharingPlan {
  std::vector<SharedLayer> InOrder;
  /// These share more. They are used unless the order turns out to matter.
  std::vector<SharedLayer> Reordered = {};
};

struct LowerJob {
  Compilation Compile;
  std::vector<Overlay> Overlays;

  // The rest changes the time that a job takes, never its result.

  /// Where jobs share precompiled headers, or empty for none. It is made on
  /// demand, and any file in it may be deleted at any time.
  std::string PchDirectory;
  /// shareIncludes sets it for a batch. An editor wants one layer in order, of
  /// AllDirectives.
  SharingPlan Shared;
  /// The file is likely to be lowered again after a small edit.
  bool IsEdited = false;
};

/// Fails if the file is missing or is not text, or if Clang refuses the
/// arguments. Errors in the code become LoweredUnit::Skipped.
///
/// Prints nothing. Run it in a child process: Clang can crash on bad code, and
/// its memory is not all given back.
llvm::Expected<LoweredUnit> lower(const LowerJob &Job);

/// Plans precompiled headers for what several of the jobs include. Give it the
/// jobs that will run, not those found in a cache.
void shareIncludes(llvm::MutableArrayRef<LowerJob> Jobs);

} // namespace cohort

#endif
