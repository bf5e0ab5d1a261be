// Answers the obligations about shared memory.

#ifndef COHORT_CHECKS_DEVICE_MEMORY_MEMORY_H
#define COHORT_CHECKS_DEVICE_MEMORY_MEMORY_H

#include "checks/device/Inquiry.h"
#include "checks/device/Judge.h"
#include "checks/device/memory/Faults.h"

namespace cohort {

/// Executes the kernel with the loads that seem disturbed taken for settled,
/// and again without those that are not then proved free of races. Returns the
/// limit that cut the trace short, if any. \p TermCount is what execution
/// itself made.
const Limit *executePresuming(std::unique_ptr<Trace> &Out,
                              const KernelPlan &Plan,
                              const LaunchConfig &Launched, Solver &Engine,
                              uint32_t &TermCount);

/// Looks for races, and with \p Prove also answers Property::NoRaces.
void judgeRaces(Inquiry &Kernel, bool Prove);
/// The same without runs, for a block that has no one shape.
void proveRaces(Inquiry &Kernel);
void judgeBounds(Inquiry &Kernel);
void judgeUnwrittenReads(Inquiry &Kernel);
void judgeClusterMemory(Inquiry &Kernel);

/// The first way in which the block does not fit the arrays that its threads
/// index.
std::optional<ExtentFault> findExtentFault(Inquiry &Kernel);
/// The part of that which finds a block too large.
std::optional<ExtentFault> overrunsShared(Inquiry &Kernel);

ArrayFit fitOfArrays(const Trace &Traced);

/// The statement of \p Later, if all threads would reach a barrier before it.
const Span *barrierBetween(const Trace &Traced, const Event &Earlier,
                           const Event &Later);

} // namespace cohort

#endif
