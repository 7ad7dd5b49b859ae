#include "sim/experiments/tune.hpp"

#include <algorithm>
#include <cmath>

#include "conf/settings_file.hpp"
#include "model/study/summary_text.hpp"
#include "model/util/error.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"
#include "sim/experiments/knobs.hpp"

namespace sjp {
namespace {

constexpr std::size_t fewest_jobs = 20;
/// A smaller gain is more likely luck, and not worth a line in a site's files.
constexpr double least_gain = 0.03;

/// One is added to each figure, so that a zero does not hide the others.
std::vector<double> objective_samples(const RunResult& run, const std::vector<Metric>& objective) {
  std::vector<double> samples;
  for (const Measurement& replica : run.replicas) {
    double logs = 0;
    for (const Metric metric : objective) logs += std::log1p(replica.metrics.*metric);
    samples.push_back(std::exp(logs / static_cast<double>(objective.size())));
  }
  return samples;
}

Names with(Names assignments, const Names& more) {
  for (const std::string& added : more) {
    std::erase_if(assignments,
                  [&](const std::string& old) { return key_of(old) == key_of(added); });
    assignments.push_back(added);
  }
  return assignments;
}

bool same_policy(const Scenario& one, const Scenario& other) {
  return one.placement == other.placement && one.settings == other.settings &&
         one.conf.priority == other.conf.priority && one.conf.scheduler == other.conf.scheduler;
}

/// Climbs from today's settings with sjp on. Each round tries every single turn of a knob, which
/// can all run at once, and then the turns that helped, added up from the best down.
class Climb {
 public:
  Climb(Inputs earlier, const TuneOptions& options, const BatchRunner& run_batch)
      : inputs_(std::move(earlier)), options_(options), run_batch_(run_batch) {
    inputs_.assignments.emplace_back("placement=sjp");
    const std::shared_ptr<const Trace> trace = replica_of(make_case(inputs_, {}).workload, 0);
    if (trace->jobs.size() < fewest_jobs) {
      throw Error("the earlier part of the trace has " + counted(std::ssize(trace->jobs), "job") +
                  ", too few to tune on");
    }
    knobs_ = packer_knobs(*trace);
    if (options.priority) std::ranges::copy(priority_knobs(), std::back_inserter(knobs_));
    if (options.backfill) std::ranges::copy(backfill_knobs(), std::back_inserter(knobs_));
  }

  Names best() {
    Names held;
    for (std::size_t round = 1; round <= options_.rounds; ++round) {
      Names next = step(held, "Round " + std::to_string(round));
      if (next == held) break;
      held = std::move(next);
    }
    return held;
  }

  [[nodiscard]] std::size_t candidates() const { return tried_.size(); }

 private:
  Names step(const Names& held, const std::string& stage) {
    std::vector<Names> turned = {held};
    for (const Knob& knob : knobs_) {
      for (const Names& turn : knob) turned.push_back(with(held, turn));
    }
    try_out(turned, stage);

    std::vector<Names> helpful;
    const auto cost_of = [&](const Names& turn) { return cost(with(held, turn)); };
    for (const Knob& knob : knobs_) {
      const auto turn = std::ranges::min_element(knob, {}, cost_of);
      if (turn != knob.end() && beats(with(held, *turn), held)) helpful.push_back(*turn);
    }
    std::ranges::stable_sort(helpful, {}, cost_of);
    std::vector<Names> sums;
    sums.reserve(helpful.size());
    for (const Names& turn : helpful) sums.push_back(with(sums.empty() ? held : sums.back(), turn));
    try_out(sums, stage + ", combined");

    Names next = held;
    for (const Names& sum : sums) {
      if (beats(sum, next)) next = sum;
    }
    return next;
  }

  void try_out(const std::vector<Names>& candidates, const std::string& stage) {
    std::vector<Case> fresh;
    for (const Names& candidate : candidates) {
      Case run = make_case(inputs_, candidate);
      const auto alike = [&run](const Case& old) {
        return same_policy(old.scenario, run.scenario);
      };
      const auto found = std::ranges::find_if(tried_, alike);
      positions_[candidate] = static_cast<std::size_t>(found - tried_.begin());
      if (found == tried_.end()) fresh.push_back(tried_.emplace_back(std::move(run)));
    }
    if (fresh.empty()) return;
    for (const RunResult& run : run_batch_(fresh, stage)) {
      costs_.push_back(estimate(objective_samples(run, options_.objective)).mean);
    }
  }

  [[nodiscard]] double cost(const Names& tried) const { return costs_[positions_.at(tried)]; }

  [[nodiscard]] bool beats(const Names& one, const Names& other) const {
    return cost(one) < cost(other) * (1 - least_gain);
  }

  Inputs inputs_;
  const TuneOptions& options_;
  const BatchRunner& run_batch_;
  std::vector<Knob> knobs_;
  /// Parallel. Two lists of assignments may come to one policy, which is run once.
  std::vector<Case> tried_;
  std::vector<double> costs_;
  std::map<Names, std::size_t> positions_;
};

std::vector<Case> finalists(const Inputs& later, const Names& settings) {
  std::vector<Case> cases;
  const auto add = [&](std::string label, const Names& assignments) {
    cases.emplace_back(make_case(later, assignments)).label = std::move(label);
  };
  Names slurm_settings = settings;
  std::erase_if(slurm_settings, is_settings_assignment);
  add("today", {});
  if (!slurm_settings.empty()) add("slurm.conf alone", slurm_settings);
  add("open", with({"placement=open"}, slurm_settings));
  add("tuned", with({"placement=sjp"}, settings));
  return cases;
}

RelativeChange objective_change(const RunResult& run, const RunResult& baseline,
                                const TuneOptions& options) {
  return paired_change(objective_samples(run, options.objective),
                       objective_samples(baseline, options.objective))
      .value_or(RelativeChange{});
}

std::string objective_name(const std::vector<Metric>& objective) {
  Names labels;
  labels.reserve(objective.size());
  for (const Metric metric : objective) labels.emplace_back(info_of(metric).label);
  return (labels.size() > 1 ? "the blend of " : "") + join(labels, " and ");
}

Names verdict_on(const std::vector<RunResult>& runs, const RunResult& advised,
                 const TuneOptions& options) {
  const RunResult& tuned = runs.back();
  const auto against = [&](const RunResult& rival) {
    const RelativeChange change = objective_change(tuned, rival, options);
    return (is_difference(change) ? change_phrase(change) + " than " : "no different from ") +
           rival.label + "'s";
  };
  const RunResult& open = *(runs.end() - 2);
  const char* advice = "Adopt the tuned settings.";
  if (&advised == &runs.front()) {
    advice = "Nothing beats today's set-up: keep it.";
  } else if (&advised == &open) {
    advice =
        "Plain open does as well: let jobs list every partition that is big enough, which "
        "needs no software.";
  } else if (&advised != &tuned) {
    advice = "The changes to slurm.conf alone do as well.";
  }
  return {"With the tuned settings, on jobs that the search never saw, " +
              objective_name(options.objective) + " is " + against(runs.front()) + " and " +
              against(open) + ".",
          advice};
}

}  // namespace

Tuning search(const Inputs& inputs, const TuneOptions& options, const BatchRunner& run_batch) {
  Inputs earlier = inputs;
  earlier.workload.to_share = options.search_share;
  Climb climb(std::move(earlier), options, run_batch);
  Tuning tuning{.settings = climb.best(), .candidates = climb.candidates()};

  Inputs later = inputs;
  later.workload.from_share = options.search_share;
  tuning.finalists = finalists(later, tuning.settings);
  return tuning;
}

void judge(const std::vector<RunResult>& runs, const TuneOptions& options, Tuning& tuning) {
  // A large share of a few seconds is no reason to change a cluster.
  if (runs.front().mean(&Metrics::mean_wait_s) < minute_s &&
      runs.front().mean(&Metrics::work_weighted_wait_s) < minute_s) {
    tuning.verdict = {"The later jobs hardly wait under today's set-up: keep it.",
                      "To plan for more load, tune on a busier period or with --time-scale."};
    return;
  }
  for (std::size_t next = 1; next < runs.size(); ++next) {
    const RelativeChange change = objective_change(runs[next], runs[tuning.advised], options);
    if (change.share < 0 && change.significant.value_or(false)) tuning.advised = next;
  }
  tuning.verdict = verdict_on(runs, runs[tuning.advised], options);
}

}  // namespace sjp
