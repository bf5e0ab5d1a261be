#include "checks/engine/ReportBuilder.h"
#include "checks/engine/Ledger.h"
#include "checks/engine/ModuleCheck.h"

using namespace llvm;

namespace cohort {

void ReportBuilder::add(const FileFacts &File, FileOutcome Out,
                        ArrayRef<KernelReport> Kernels) {
  for (const KernelReport &Kernel : Kernels) {
    append_range(Out.Findings, Kernel.Findings);
    if (Kernel.Skipped)
      Out.Skipped.push_back(*Kernel.Skipped);
    // A header's unused helpers are no part of this project.
    if (Kernel.IsKernel || Kernel.IsExported || Kernel.Loc.File == File.File)
      append_range(Out.Gaps, Kernel.Gaps);
    for (const SiteVerdict &Site : Kernel.Sites)
      if (Kernel.IsKernel || Kernel.IsExported || Site.Loc.File == File.File)
        (Kernel.IsKernel ? Report.Sites : Uncalled).push_back(Site);
    if (Kernel.IsKernel)
      Report.Verdicts.push_back({instantiationOf(Kernel), Kernel.Loc,
                                 Kernel.Verdicts,
                                 Kernel.UsesSharedMemory || Kernel.Skipped,
                                 Kernel.Launches, Kernel.Gaps});
    Report.Kernels += Kernel.IsKernel;
    Report.KernelsThatSync += Kernel.IsKernel && !Kernel.Sites.empty();
  }
  Report.LibraryKernels += File.LibraryKernels;
  Report.Files.push_back(std::move(Out));
}

/// Several files or architectures may have one instantiation.
static void mergeVerdicts(std::vector<KernelVerdict> &All) {
  std::map<std::pair<SourceLoc, std::string>, KernelVerdict> Worst;
  for (const KernelVerdict &Kernel : std::exchange(All, {})) {
    KernelVerdict &Known =
        Worst.try_emplace({Kernel.Loc, Kernel.Name}, Kernel).first->second;
    Known.UsesSharedMemory |= Kernel.UsesSharedMemory;
    for (const Note &Each : Kernel.Launches)
      addLaunch(Known.Launches, Each);
    append_range(Known.Gaps, Kernel.Gaps);
    mergeGaps(Known.Gaps);
    for (auto [Old, New] : zip(Known.Verdicts.Values, Kernel.Verdicts.Values))
      Old = std::max(Old, New);
  }
  append_range(All, make_second_range(Worst));
}

ProjectReport ReportBuilder::finish() {
  mergeVerdicts(Report.Verdicts);
  mergeSites(Report.Sites);
  auto VerdictAt = [&](const SourceLoc &Loc) -> std::optional<Verdict> {
    auto At = partition_point(
        Report.Sites, [&](const SiteVerdict &S) { return S.Loc < Loc; });
    return At != Report.Sites.end() && At->Loc == Loc
               ? std::optional(At->Result)
               : std::nullopt;
  };
  erase_if(Uncalled,
           [&](const SiteVerdict &Site) { return VerdictAt(Site.Loc); });
  append_range(Report.Sites, Uncalled);
  mergeSites(Report.Sites);
  for (FileOutcome &Out : Report.Files) {
    erase_if(Out.Findings, [&](const Finding &Each) {
      return Each.Id == Check::Unproved &&
             Each.About == Guarantee::Participation &&
             VerdictAt(Each.Loc) != Verdict::Unknown;
    });
    mergeGaps(Out.Gaps);
    stable_sort(Out.Findings, [](const Finding &A, const Finding &B) {
      return std::tie(A.Loc, A.Id) < std::tie(B.Loc, B.Id);
    });
  }
  return std::move(Report);
}

} // namespace cohort
