#include "sim/lab/experiments/knobs.hpp"

#include "model/study/demand_fit.hpp"
#include "model/util/error.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

Knob knob(const std::string& key, const Names& values) {
  Knob alternatives;
  const std::string prefix = key + "=";
  for (const std::string& value : values) alternatives.push_back({prefix + value});
  return alternatives;
}

Knob fitted_demand(const Trace& trace) {
  DemandFit fit;
  try {
    fit = fit_demand(trace);
  } catch (const Error&) {
    // No job states its memory, so there is no mix to try.
    return {};
  }
  Names points;
  for (const DemandPoint& point : fit.demand) {
    points.push_back("[" + shortest(point.mb_per_cpu) + "," + shortest(point.weight) + "]");
  }
  return {{"policy.demand=[" + join(points) + "]",
           "policy.demand_median=" + shortest(fit.demand_median)}};
}

}  // namespace

std::vector<Knob> packer_knobs(const Trace& trace) {
  // The others have shortened the mean wait of no real trace.
  const Names scores = {R"("sparing")", R"("snug")", R"("phi")"};
  const Names either = {"false", "true"};
  return {knob("policy.score", scores),
          fitted_demand(trace),
          knob("policy.tolerance", {"0", "0.25", "1"}),
          knob("policy.always_place", either),
          knob("pin.enabled", either),
          knob("pin.min_gain", {"0", "1", "4"}),
          knob("pin.time_aware", either),
          knob("pin.wait_for_room", either),
          knob("recheck.interval", {"15", "60"}),
          {{"starvation.budget_hours.fat=0.1", "starvation.budget_hours.slim=0.1"},
           {"starvation.budget_hours.fat=1", "starvation.budget_hours.slim=4"}}};
}

std::vector<Knob> priority_knobs() {
  const Names weights = {"0", "1000", "10000", "100000"};
  // Fair-share, QOS and partition weights say who should come first. That is for the site to
  // decide, and no wait can show it to be wrong.
  return {knob("PriorityWeightAge", weights), knob("PriorityWeightJobSize", weights),
          knob("PriorityFavorSmall", {"NO", "YES"})};
}

std::vector<Knob> backfill_knobs() {
  return {knob("bf_one_resv_per_job", {"no", "yes"}), knob("bf_busy_nodes", {"no", "yes"}),
          knob("bf_window", {"1440", "4320", "10080"}), knob("bf_resolution", {"60", "600"}),
          knob("bf_max_job_test", {"500", "2000"})};
}

}  // namespace sjp
