#include "sim/lab/experiments/tune.hpp"

#include <algorithm>

#include "model/study/summary_text.hpp"
#include "model/util/error.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"
#include "sim/lab/experiments/knobs.hpp"

namespace sjp {
namespace {

constexpr std::size_t fewest_jobs = 20;

/// Climbs from today's settings with sjp on. Each round tries every single turn of a knob, which
/// can all run at once, and then the turns that helped, added up from the best down.
Change climb(Search& trials, const std::vector<Knob>& knobs, const TuneOptions& options) {
  const Replicas replicas = {options.search_replicas};
  Change best;
  for (std::size_t round = 1; round <= options.rounds; ++round) {
    const std::string stage = "Round " + std::to_string(round);
    std::vector<Change> turned = {best};
    for (const Knob& knob : knobs) {
      for (const Change& turn : knob) turned.push_back(best.with(turn));
    }
    trials.try_out(turned, replicas, stage);

    std::vector<Change> helpful;
    for (const Knob& knob : knobs) {
      const auto turn = std::ranges::min_element(
          knob, {}, [&](const Change& one) { return trials.cost(best.with(one), replicas); });
      if (turn != knob.end() && trials.beats(best.with(*turn), best, replicas))
        helpful.push_back(*turn);
    }
    if (helpful.empty()) break;
    std::ranges::stable_sort(
        helpful, {}, [&](const Change& turn) { return trials.cost(best.with(turn), replicas); });
    best = trials.add_up(best, helpful, replicas, stage + ", combined");
  }
  return best;
}

std::vector<Knob> knobs_for(const Inputs& earlier, const TuneOptions& options) {
  const std::shared_ptr<const Trace> trace = replica_of(make_case(earlier, {}).workload, 0);
  if (trace->jobs.size() < fewest_jobs) {
    throw Error("the earlier part of the trace has " + counted(std::ssize(trace->jobs), "job") +
                ", too few to tune on");
  }
  std::vector<Knob> knobs = packer_knobs(*trace);
  if (options.priority) std::ranges::copy(priority_knobs(), std::back_inserter(knobs));
  if (options.backfill) std::ranges::copy(backfill_knobs(), std::back_inserter(knobs));
  return knobs;
}

std::vector<Case> finalists(const Inputs& later, const Change& settings) {
  std::vector<Case> cases;
  const auto add = [&](std::string label, const Change& change) {
    cases.emplace_back(make_case(later, change)).label = std::move(label);
  };
  Change slurm_settings = settings;
  std::erase_if(slurm_settings.edits, [](const Edit& edit) { return edit.of == EditOf::sjp_toml; });
  add("today", {});
  if (!slurm_settings.empty()) add("slurm.conf alone", slurm_settings);
  add("open", Change{Edit::placement(PlacementKind::open)}.with(slurm_settings));
  add("tuned", Change{Edit::placement(PlacementKind::packer)}.with(settings));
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
  earlier.change += {Edit::placement(PlacementKind::packer)};
  Search trials(earlier, options.objective, run_batch);
  Tuning tuning{.settings = climb(trials, knobs_for(earlier, options), options),
                .candidates = trials.size()};

  Inputs later = inputs;
  later.workload.from_share = options.search_share;
  tuning.finalists = finalists(later, tuning.settings);
  return tuning;
}

void judge(const std::vector<RunResult>& runs, const TuneOptions& options, Tuning& tuning) {
  if (jobs_hardly_wait(runs.front())) {
    tuning.verdict = {"The later jobs hardly wait under today's set-up: keep it.",
                      "To plan for more load, tune on a busier period or with --time-scale."};
    return;
  }
  for (std::size_t next = 1; next < runs.size(); ++next) {
    if (is_real_gain(objective_change(runs[next], runs[tuning.advised], options)))
      tuning.advised = next;
  }
  tuning.verdict = verdict_on(runs, runs[tuning.advised], options);
}

}  // namespace sjp
