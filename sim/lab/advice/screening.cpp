#include "sim/lab/advice/screening.hpp"

#include <algorithm>
#include <cmath>

#include "sim/lab/advice/ranking.hpp"
#include "sim/lab/metrics/measure.hpp"

namespace sjp {
namespace {

/// Sizes are in jobs, which count for more on a cluster of over so many nodes.
constexpr double plain_nodes = 200;
constexpr double most_for_replicas = 60'000;
constexpr double most_for_whole_screening = 15'000;
constexpr double most_replicas = 6;

/// By kind: how many go on, beside lending and its rivals.
constexpr std::array<std::size_t, 4> most_finalists = {3, 1, 1, 1};
constexpr double least_promise = 0.02;

/// The same site with only the jobs of those stretches, which are in a row.
Inputs window_of(Search& whole, const RunResult& today, Stretches stretches) {
  Inputs part = whole.inputs();
  WorkloadSource& jobs = part.workload;
  const std::shared_ptr<const Trace> trace = replica_of(whole.case_of({}).workload, 0);
  const bool starts_warm = jobs.recorded && jobs.time_scale == 1 && trace->has_starts();
  Period period = {never, -never};
  jobs.to_share = 0;
  for (std::size_t at = 0; (stretches >> at).any(); ++at) {
    jobs.to_share += mean_in(today, at, &Metrics::jobs) / today.mean(&Metrics::jobs);
    if (!stretches[at]) {
      jobs.from_share = jobs.to_share;
      continue;
    }
    const Period own = stretch_period(*trace, at);
    period = {std::min(period.since, own.since), own.until};
  }
  jobs.to_share = std::min(jobs.to_share, 1.0);
  if (starts_warm) std::tie(jobs.period, jobs.from_share, jobs.to_share) = std::tuple(period, 0, 1);
  return part;
}

/// A candidate, and what it did in the stretches on which it is chosen.
struct Screened {
  AdviceCandidate candidate;
  double change = 0;
  /// Of the wait weighted by work, which keeps the mean from being won by starving.
  double change_for_work = 0;

  [[nodiscard]] double cost() const { return std::pow(1 + change, 2) * (1 + change_for_work); }
};

Screened screened(AdviceCandidate candidate, const Search& trials, Stretches stretches) {
  const auto for_work = [&](const RunResult& run) {
    double sum_s = 1;
    for (std::size_t at = 0; at < stretch_count; ++at)
      sum_s += stretches[at] ? mean_in(run, at, &Metrics::work_weighted_wait_s) : 0;
    return sum_s;
  };
  const RunResult& run = trials.result(candidate.change, {});
  const RunResult& today = trials.result({}, {});
  return {std::move(candidate),
          (1 + waiting_in(run, stretches)) / (1 + waiting_in(today, stretches)) - 1,
          for_work(run) / for_work(today) - 1};
}

/// Of each name the best stays, unless one that asks less of the site does about as well.
std::vector<Screened> best_of_each_name(std::vector<Screened> all) {
  std::ranges::stable_sort(
      all, {}, [](const Screened& one) { return std::pair(one.candidate.burden, one.cost()); });
  std::vector<Screened> kept;
  for (Screened& one : all) {
    const auto rival = std::ranges::find(kept, one.candidate.name,
                                         [](const Screened& old) { return old.candidate.name; });
    if (rival == kept.end()) {
      kept.push_back(std::move(one));
    } else if (one.cost() < rival->cost() && is_clearly_better(one.change, rival->change)) {
      *rival = std::move(one);
    }
  }
  std::ranges::stable_sort(kept, {}, &Screened::cost);
  return kept;
}

}  // namespace

Effort effort_for(const Trace& trace, const Cluster& cluster, std::optional<std::size_t> replicas) {
  const auto jobs = std::ranges::count_if(
      trace.jobs, [&](const TraceJob& job) { return trace.period.contains(job.eligible_at); });
  const double size = std::max(1.0, static_cast<double>(jobs)) *
                      std::max(1.0, static_cast<double>(cluster.nodes.size()) / plain_nodes);
  const std::size_t count = replicas.value_or(
      static_cast<std::size_t>(std::clamp(most_for_replicas / size, 1.0, most_replicas)));
  if (size <= most_for_whole_screening) return {.judging = {count, 1}};
  const double stretches = stretch_count * most_for_whole_screening / size;
  return {
      .judging = {count, 0},
      .window = std::clamp<std::size_t>(static_cast<std::size_t>(stretches), 1, stretch_count / 2)};
}

Finalists screen(AdviceCandidates all, Search& whole, const Effort& effort,
                 const BatchRunner& run_batch) {
  const RunResult& today = whole.result({}, effort.judging);
  Finalists finalists = {.chosen_on = effort.window > 0 ? busiest_stretches(today, effort.window)
                                                        : every_second_stretch(today)};
  std::optional<Search> window;
  if (effort.window > 0)
    window.emplace(window_of(whole, today, finalists.chosen_on), std::vector<Metric>(), run_batch);
  Search& trials = window ? *window : whole;

  // One that is shown whatever it gains needs no screening, unless another has its name.
  const auto has_no_choice = [&all](const AdviceCandidate& one) {
    return one.eases_caps() && std::ranges::count(all, one.name, &AdviceCandidate::name) == 1;
  };
  std::ranges::copy_if(all, std::back_inserter(finalists.candidates), has_no_choice);
  AdviceCandidates rest;
  std::ranges::remove_copy_if(all, std::back_inserter(rest), has_no_choice);
  if (rest.empty()) return finalists;

  std::vector<Change> changes(1);
  for (const AdviceCandidate& one : rest) changes.push_back(one.change);
  trials.try_out(changes, {}, "Screening");
  std::vector<Screened> results;
  for (AdviceCandidate& one : rest)
    results.push_back(
        screened(std::move(one), trials, window ? ~Stretches() : finalists.chosen_on));

  std::array<std::size_t, most_finalists.size()> counts{};
  for (Screened& one : best_of_each_name(std::move(results))) {
    const auto kind = static_cast<std::size_t>(one.candidate.kind);
    if (one.candidate.eases_caps() || (one.change < -least_promise && one.cost() < 1 &&
                                       counts.at(kind)++ < most_finalists.at(kind)))
      finalists.candidates.push_back(std::move(one.candidate));
  }
  return finalists;
}

}  // namespace sjp
