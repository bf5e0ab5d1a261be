#include "checks/frontend/pch/LibraryUses.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cohort {

using Owner = IncludeGraph::Owner;
using File = IncludeGraph::File;

/// These are nearly all the cost of any CUB algorithm. Counting them as its
/// includes lets files share them even if they use different algorithms.
static constexpr std::array<StringLiteral, 3> CubCore = {
    "<cub/util_type.cuh>", "<cub/util_ptx.cuh>",
    "<cub/thread/thread_operators.cuh>"};

static bool isCubAlgorithm(StringRef Name) {
  return Name.starts_with("cub/block/") || Name.starts_with("cub/warp/") ||
         Name.starts_with("cub/device/") || Name == "cub/cub.cuh";
}

/// As <vector> and <cuda/std/tuple> are, and <bits/stl_vector.h> is not.
static bool isPublic(StringRef Name) {
  return !sys::path::has_extension(Name) && !Name.contains("__");
}

namespace {

/// Goes through a file and its headers in the order in which they are read.
class UseCollector {
public:
  UseCollector(IncludeGraph &Graph, const Compilation &Compile) : Graph(Graph) {
    for (StringRef Arg : Compile.Arguments)
      if (Arg.consume_front("-D"))
        Defined.insert(Arg.split('=').first);
  }

  void visit(File &Own);

  std::vector<MovedHeader> Headers;

private:
  bool isLikely(const IncludeGraph::Directive &D) const;
  void addLibrary(StringRef Name, File &Header, StringRef Through);

  IncludeGraph &Graph;
  StringSet<> Defined, Listed;
  IncludeGraph::FileSet Visited;
};

} // namespace

bool UseCollector::isLikely(const IncludeGraph::Directive &D) const {
  return all_of(D.Needs, [&](StringRef Macro) {
    return Defined.contains(Macro) ||
           (Macro.starts_with("__CUDA") &&
            !Macro.starts_with("__CUDACC_RTC")) ||
           Macro == "__cplusplus" || Macro == "__NVCC__";
  });
}

void UseCollector::addLibrary(StringRef Name, File &Header, StringRef Through) {
  std::string Angled = ("<" + Name + ">").str();
  if ((Name == Through || isPublic(Name) || is_contained(CubCore, Angled)) &&
      Graph.find(Angled) == &Header && Listed.insert(Angled).second)
    Headers.push_back({Angled, Through.str()});
  if (!Visited.insert(&Header).second)
    return;
  if (isCubAlgorithm(Name))
    for (StringRef Core : CubCore)
      if (File *Found = Graph.find(Core))
        addLibrary(withoutQuotes(Core), *Found, Through);
  for (const IncludeGraph::Directive &D : Graph.linked(Header).Directives)
    if (D.Target && D.Target->From == Owner::Library && !D.IsConditional)
      addLibrary(withoutQuotes(D.Name), *D.Target, Through);
}

void UseCollector::visit(File &Own) {
  if (!Visited.insert(&Own).second)
    return;
  for (const IncludeGraph::Directive &D : Graph.linked(Own).Directives) {
    if (!isLikely(D))
      continue;
    if (D.IsDefine)
      Defined.insert(D.Name);
    else if (D.Target && D.Target->From == Owner::User)
      visit(*D.Target);
    else if (D.Target && D.Target->From == Owner::Library)
      addLibrary(withoutQuotes(D.Name), *D.Target, withoutQuotes(D.Name));
  }
}

std::vector<MovedHeader> findLibraryUses(IncludeGraph &Graph,
                                         const Compilation &Compile) {
  UseCollector Collector(Graph, Compile);
  if (File *Main = Graph.open(Compile.File))
    Collector.visit(*Main);
  return std::move(Collector.Headers);
}

} // namespace cohort
