#include "sim/lab/experiments/knobs.hpp"

#include "model/study/demand_fit.hpp"
#include "model/util/error.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

Knob knob(EditOf of, const std::string& key, const Names& values) {
  Knob alternatives;
  for (const std::string& value : values) alternatives.push_back({Edit{of, key, value}});
  return alternatives;
}

Change budgets(const char* fat_hours, const char* slim_hours) {
  return {{EditOf::sjp_toml, "starvation.budget_hours.fat", fat_hours},
          {EditOf::sjp_toml, "starvation.budget_hours.slim", slim_hours}};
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
  return {Change{{EditOf::sjp_toml, "policy.demand", "[" + join(points) + "]"},
                 {EditOf::sjp_toml, "policy.demand_median", shortest(fit.demand_median)}}};
}

}  // namespace

std::vector<Knob> packer_knobs(const Trace& trace) {
  // The others have shortened the mean wait of no real trace.
  const Names scores = {R"("sparing")", R"("snug")", R"("phi")"};
  const Names either = {"false", "true"};
  return {knob(EditOf::sjp_toml, "policy.score", scores),
          fitted_demand(trace),
          knob(EditOf::sjp_toml, "policy.tolerance", {"0", "0.25", "1"}),
          knob(EditOf::sjp_toml, "policy.always_place", either),
          knob(EditOf::sjp_toml, "pin.enabled", either),
          knob(EditOf::sjp_toml, "pin.min_gain", {"0", "1", "4"}),
          knob(EditOf::sjp_toml, "pin.time_aware", either),
          knob(EditOf::sjp_toml, "pin.wait_for_room", either),
          knob(EditOf::sjp_toml, "recheck.interval", {"15", "60"}),
          {budgets("0.1", "0.1"), budgets("1", "4")}};
}

std::vector<Knob> priority_knobs() {
  const Names weights = {"0", "1000", "10000", "100000"};
  // Fair-share, QOS and partition weights say who should come first. That is for the site to
  // decide, and no wait can show it to be wrong.
  return {knob(EditOf::slurm_conf, "PriorityWeightAge", weights),
          knob(EditOf::slurm_conf, "PriorityWeightJobSize", weights),
          knob(EditOf::slurm_conf, "PriorityFavorSmall", {"NO", "YES"})};
}

std::vector<Knob> backfill_knobs() {
  return {knob(EditOf::scheduler, "bf_one_resv_per_job", {"no", "yes"}),
          knob(EditOf::scheduler, "bf_busy_nodes", {"no", "yes"}),
          knob(EditOf::scheduler, "bf_window", {"1440", "4320", "10080"}),
          knob(EditOf::scheduler, "bf_resolution", {"60", "600"}),
          knob(EditOf::scheduler, "bf_max_job_test", {"500", "2000"})};
}

}  // namespace sjp
