// A QOS as sacctmgr sets it, so that two can be compared term by term.
#pragma once

#include <map>

#include "model/slurm/accounting.hpp"

namespace sjp {

/// Such as `MaxWall` and `60`, or `MaxTRESPerUser=gres/gpu` and `8`. A term that is as in a new QOS
/// is left out, and so is `Preempt`.
using QosTerms = std::map<std::string, std::string>;

[[nodiscard]] QosTerms terms_of(const Qos& qos);

/// The arguments of `sacctmgr modify qos NAME set` that make the one of the other.
[[nodiscard]] Names edits_between(const QosTerms& present, const QosTerms& wanted);

}  // namespace sjp
