#include "checks/rules/Rules.h"
#include "checks/rules/Wording.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cohort {

void checkRootResult(KernelFacts &Kernel, FindingSink &Sink) {
  const Trace &Code = Kernel.trace();
  if (none_of(Code.Events,
              [](const Event &E) { return E.kind() == Prim::RootOnly; }))
    return;
  for (Run &Each : Kernel.runs())
    for (const UndefinedUse &Use : Each.undefinedUses()) {
      const Event &Source = Kernel.event(Use.Value.Event),
                  &E = Kernel.event(Use.Event);
      if (Source.kind() != Prim::RootOnly)
        continue;
      const FunctionInfo *Called = Code.Plan.code().placeOf(*Source.At).Library;
      std::string Holders = Source[Slot::Mask]->Members->describe();
      StringRef How = Use.Decides ? "decides a branch"
                      : E.kind() == Prim::Collective
                          ? "goes into another collective"
                          : "reaches a store";
      Report Found = Sink.at(
          Check::RootResult, *E.At,
          formatv("the result of '{0}' is valid only in {1}, but it {2} in {3}",
                  Called ? Called->Name : Source.What->Name, Holders, How,
                  Use.Threads.describe()));
      Found.trail(
          *Source.At,
          "the result comes from here; broadcast it if all threads need it");
      // All uses of one result are one fault.
      Found.finding().Key = "root-result";
      Found.distinguishBy(*Source.At);
    }
}

} // namespace cohort
