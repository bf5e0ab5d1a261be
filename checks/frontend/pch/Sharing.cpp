// Plans the precompiled headers of a batch, as a tree whose leaves are files.
// Each step down is the include that saves the most for the files below it.
#include "checks/frontend/Lower.h"
#include "checks/frontend/pch/LibraryUses.h"
#include "checks/frontend/pch/Prefix.h"
#include "checks/model/Encoding.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;

namespace cohort {

// These limit only how much is precompiled. The file itself reads the rest.
static constexpr size_t MaxLayers = 6;
/// About what it costs to make a layer with nothing in it, and to load one, in
/// the units of IncludeGraph::costOf.
static constexpr double CostOfMaking = 2000;
static constexpr double CostOfLoading = 250;
/// To precompile a header takes about this many parses of it.
static constexpr double ParsesToPrecompile = 1.5;

namespace {

/// A job, and how far down the tree it is.
struct Member {
  ArrayRef<Prefix::Step> Steps;
  std::vector<MovedHeader> Movable;
  std::vector<SharedLayer> *Plan;
  std::vector<MovedHeader> Moved = {};
  unsigned NextStep = 0;
};

/// What some members could precompile next: a library's header, or their next
/// directives up to an include.
struct Choice {
  bool IsMove = false;
  SmallVector<StringRef> Headers;
  /// Each member, with the header's index in Movable or the end of its steps.
  SmallVector<std::pair<Member *, unsigned>> Takers;
};

using Choices = MapVector<std::string, Choice, StringMap<unsigned>>;

} // namespace

static Choices choicesOf(ArrayRef<Member *> Group) {
  Choices All;
  for (Member *Each : Group)
    for (auto [Index, Header] : enumerate(Each->Movable)) {
      Choice &Same = All[Header.Name];
      Same.IsMove = true;
      Same.Headers = {Header.Name};
      Same.Takers.emplace_back(Each, Index);
    }
  for (Member *Each : Group) {
    std::string Text;
    SmallVector<StringRef> Headers;
    for (unsigned At = Each->NextStep; At < Each->Steps.size(); ++At) {
      const Prefix::Step &Next = Each->Steps[At];
      if (Next.isRedundant(Each->Moved))
        continue;
      Text += Next.Text;
      if (Next.Header.empty())
        continue;
      Headers.push_back(Next.Header);
      Choice &Same = All[Text];
      Same.Headers = Headers;
      Same.Takers.emplace_back(Each, At + 1);
    }
  }
  return All;
}

static void take(const Choice &Chosen, bool ExtendsLayer) {
  for (auto [Each, Index] : Chosen.Takers) {
    if (!ExtendsLayer)
      Each->Plan->emplace_back();
    if (Chosen.IsMove) {
      Each->Moved.push_back(Each->Movable[Index]);
      Each->Plan->back().Moved.push_back(Each->Movable[Index]);
    } else {
      Each->Plan->back().Directives = Each->NextStep = Index;
    }
  }
}

/// \p Group has the same layers so far, which read \p Read. With \p IsWhole, no
/// other job has the last of them, so it may still grow.
static void planLayers(IncludeGraph &Graph, SmallVector<Member *> Group,
                       const IncludeGraph::FileSet &Read, bool IsWhole) {
  for (; Group.size() > 1; IsWhole = false) {
    const std::vector<SharedLayer> &Plan = *Group.front()->Plan;
    auto Extends = [&](const Choice &Next) {
      return IsWhole && Next.IsMove && !Plan.back().Moved.empty() &&
             Next.Takers.size() == Group.size();
    };
    Choices All = choicesOf(Group);
    const Choice *Best = nullptr;
    double MostSaved = 0;
    for (const Choice &Next : make_second_range(All)) {
      auto Count = static_cast<double>(Next.Takers.size());
      if (Count < 2 || (Plan.size() == MaxLayers && !Extends(Next)))
        continue;
      double Saved = (Count - ParsesToPrecompile) *
                     static_cast<double>(Graph.costOf(Next.Headers, Read));
      if (!Extends(Next))
        Saved -= CostOfMaking + Count * CostOfLoading;
      if (Saved > MostSaved)
        std::tie(MostSaved, Best) = std::pair(Saved, &Next);
    }
    if (!Best)
      return;
    take(*Best, Extends(*Best));
    IncludeGraph::FileSet More = Read;
    Graph.read(Best->Headers, More);
    SmallVector<Member *> Takers(make_first_range(Best->Takers));
    SmallPtrSet<Member *, 16> Gone(from_range, Takers);
    erase_if(Group, [&](Member *Each) { return Gone.contains(Each); });
    planLayers(Graph, std::move(Takers), More, /*IsWhole=*/true);
  }
}

/// The jobs have one command but for their files.
static void planGroup(ArrayRef<LowerJob *> Jobs) {
  IncludeGraph Graph(*Jobs.front());
  IncludeGraph::FileSet Read;
  Graph.read({"<cohort_prelude.cuh>"}, Read);
  std::vector<std::vector<Prefix::Step>> Steps;
  std::vector<Member> InOrder, Reordered;
  for (LowerJob *Job : Jobs) {
    Steps.push_back(Prefix(*Job).Steps);
    InOrder.push_back({Steps.back(), {}, &Job->Shared.InOrder});
    Reordered.push_back({Steps.back(), findLibraryUses(Graph, Job->Compile),
                         &Job->Shared.Reordered});
  }
  for (std::vector<Member> *All : {&InOrder, &Reordered})
    planLayers(Graph, to_vector(make_pointer_range(*All)), Read,
               /*IsWhole=*/false);
  for (LowerJob *Job : Jobs)
    if (SharingPlan &Shared = Job->Shared;
        all_of(Shared.Reordered,
               [](const SharedLayer &Layer) { return Layer.Moved.empty(); }))
      Shared = {std::move(Shared.Reordered)};
}

void shareIncludes(MutableArrayRef<LowerJob> Jobs) {
  TimeTraceScope Timer("Plan shared headers");
  StringMap<SmallVector<LowerJob *>> Groups;
  for (LowerJob &Job : Jobs) {
    const Compilation &Compile = Job.Compile;
    Job.Shared = {};
    Groups[encode(Compile.Arguments) + encode(Job.Overlays) +
           Compile.Architecture + Compile.Cuda.Root +
           (Compile.ForNvcc ? "n" : "c")]
        .push_back(&Job);
  }
  for (const auto &Group : Groups)
    if (Group.second.size() > 1)
      planGroup(Group.second);
}

} // namespace cohort
