#include "sim/lab/experiments/search.hpp"

#include <algorithm>
#include <cmath>

namespace sjp {
namespace {

bool is_same_set_up(const Case& first, const Case& second) {
  const auto parts = [](const Case& run) {
    const Scenario& it = run.scenario;
    return std::tie(it.placement, it.fallback, it.also_in, it.settings, it.conf.priority,
                    it.conf.scheduler, run.workload, it.conf.cluster, it.accounting);
  };
  return parts(first) == parts(second);
}

}  // namespace

std::vector<double> objective_samples(const RunResult& run, const std::vector<Metric>& objective) {
  std::vector<double> samples;
  for (const Measurement& replica : run.replicas) {
    double logs = 0;
    for (const Metric metric : objective) logs += std::log1p(replica.metrics.*metric);
    samples.push_back(std::exp(logs / static_cast<double>(objective.size())));
  }
  return samples;
}

Search::Search(Inputs inputs, std::vector<Metric> objective, BatchRunner run_batch)
    : inputs_(std::move(inputs)),
      objective_(std::move(objective)),
      run_batch_(std::move(run_batch)) {}

std::size_t Search::size() const {
  return static_cast<std::size_t>(
      std::ranges::count_if(trials_, [](const Trial& one) { return !one.results.empty(); }));
}

std::size_t Search::find(const Change& candidate) {
  if (const auto known = positions_.find(candidate); known != positions_.end())
    return known->second;
  Case run = make_case(inputs_, candidate);
  const auto alike =
      std::ranges::find_if(trials_, [&](const Trial& old) { return is_same_set_up(old.run, run); });
  const auto position = static_cast<std::size_t>(alike - trials_.begin());
  if (alike == trials_.end()) trials_.push_back({std::move(run)});
  return positions_[candidate] = position;
}

void Search::try_out(const std::vector<Change>& candidates, Replicas replicas,
                     const std::string& stage) {
  std::vector<std::size_t> fresh;
  for (const Change& candidate : candidates) {
    const std::size_t at = find(candidate);
    if (trials_[at].results.try_emplace(replicas).second) fresh.push_back(at);
  }
  if (fresh.empty()) return;
  // The slow ones go first, so that the cores finish together.
  std::ranges::stable_partition(fresh, [this](std::size_t at) {
    return trials_[at].run.scenario.placement == PlacementKind::packer;
  });
  std::vector<Case> cases;
  cases.reserve(fresh.size());
  for (const std::size_t at : fresh) cases.emplace_back(trials_[at].run).capped = capped_;
  std::vector<RunResult> results = run_batch_(cases, replicas, stage);
  for (std::size_t nth = 0; nth < fresh.size(); ++nth)
    trials_[fresh[nth]].results[replicas] = std::move(results[nth]);
}

const RunResult& Search::result(const Change& tried, Replicas replicas) const {
  return trials_[positions_.at(tried)].results.at(replicas);
}

double Search::cost(const Change& tried, Replicas replicas) const {
  return estimate(objective_samples(result(tried, replicas), objective_)).mean;
}

Change Search::add_up(Change base, std::span<const Change> helpful, Replicas replicas,
                      const std::string& stage,
                      const std::function<bool(const Change&)>& is_sound) {
  for (const Change& change : helpful) {
    Change sum = base.with(change);
    try_out({sum}, replicas, stage);
    if (beats(sum, base, replicas) && (!is_sound || is_sound(sum))) base = std::move(sum);
  }
  return base;
}

}  // namespace sjp
