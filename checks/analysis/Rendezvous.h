// Where a thread syncs instead, when it misses a sync.
#ifndef COHORT_CHECKS_ANALYSIS_RENDEZVOUS_H
#define COHORT_CHECKS_ANALYSIS_RENDEZVOUS_H

#include "checks/analysis/run/Evaluator.h"

namespace cohort {

/// The nearest sync that a thread surely reaches, after an event or, with a
/// \p Step of -1, before it. With \p Kind, the nearest of that kind.
const Event *nextSync(Evaluator &Run, unsigned From, int Step, unsigned Thread,
                      std::optional<Prim> Kind = std::nullopt);

/// Threads in two arms of a branch may meet, each at its own copy of a call
/// with the same mask or barrier id.
bool meetsElsewhere(Evaluator &Run, unsigned EventIndex, unsigned Caller,
                    unsigned Absent);

} // namespace cohort

#endif
