#include "model/study/summary_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "model/util/format.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

constexpr Metric mean_wait = &Metrics::mean_wait_s;
constexpr std::size_t most_rivals_named = 3;
/// In a single draw.
constexpr double least_worth_a_clause = 0.05;

std::string percent(double share) {
  const double size = 100 * std::abs(share);
  return fmt::format("{:.{}f}", size, size > 0 && size < 0.95 ? 1 : 0);
}

/// Of a change that is a difference, so both ends have its sign.
std::string interval_text(const RelativeChange& change) {
  if (!change.interval) return "";
  const auto [low, high] = *change.interval;
  const std::string least = percent(change.share < 0 ? high : low);
  const std::string most = percent(change.share < 0 ? low : high);
  return least == most ? "" : fmt::format(" ({} to {})", least, most);
}

std::string in_prose(Names clauses) {
  if (clauses.size() < 2) return join(clauses);
  const std::string last = std::move(clauses.back());
  clauses.pop_back();
  return join(clauses, ", ") + ", and " + last;
}

Names describe_one(const RunResult& run) {
  if (run.mean(&Metrics::jobs) == 0) return {"No job can run on this machine."};
  const std::string busy = figure_text(run.mean(&Metrics::cpu_utilization), Unit::share);
  if (run.mean(&Metrics::max_wait_s) == 0) {
    return {"No job waits: the CPUs are only " + busy + " busy, so no policy can do better."};
  }
  Names sentences = {
      fmt::format("Half of the jobs start within {} and 95% within {}, with the CPUs {} busy.",
                  figure_text(run.mean(&Metrics::median_wait_s), Unit::seconds),
                  figure_text(run.mean(&Metrics::p95_wait_s), Unit::seconds), busy)};
  const double accuracy = run.mean(&Metrics::time_limit_accuracy);
  if (run.backfill && accuracy > 0 && accuracy < 0.5) {
    sentences.push_back("Jobs use " + percent(accuracy) +
                        "% of their time limits; --sweep time-limits=recorded,exact shows what "
                        "that does to backfill.");
  }
  return sentences;
}

const RunResult* strongest(const std::vector<const RunResult*>& runs) {
  return *std::ranges::min_element(runs, {},
                                   [](const RunResult* run) { return run->mean(mean_wait); });
}

std::vector<const RunResult*> rivals_of(const RunResult& subject, std::span<const RunResult> runs) {
  std::vector<const RunResult*> rivals;
  for (const RunResult& run : runs) {
    if (&run != &subject) rivals.push_back(&run);
  }
  if (!std::ranges::all_of(rivals, &RunResult::is_reference)) {
    std::erase_if(rivals, [](const RunResult* run) { return run->is_reference(); });
  }
  if (rivals.size() <= most_rivals_named) return rivals;
  const RunResult* best = strongest(rivals);
  rivals.resize(1);
  if (best != rivals.front()) rivals.push_back(best);
  return rivals;
}

/// In a sweep of one key, naming it once is enough.
std::string label_beside(const RunResult& rival, const RunResult& subject) {
  const std::size_t equals = rival.label.find('=');
  const bool same_key = rival.settings.size() == 1 && equals != std::string::npos &&
                        subject.label.starts_with(rival.label.substr(0, equals + 1));
  return same_key ? rival.label.substr(equals + 1) : rival.label;
}

std::string mean_waits(const RunResult& subject, const std::vector<const RunResult*>& rivals) {
  Names clauses;
  for (const RunResult* rival : rivals) {
    const std::optional<RelativeChange> change = subject.change_from(*rival, mean_wait);
    const std::string label = label_beside(*rival, subject);
    if (!change) {
      clauses.push_back("no job waits with " + label);
    } else if (is_difference(*change)) {
      clauses.push_back(change_phrase(*change) + " than with " + label);
    } else if (needs_more_replicas(*change)) {
      clauses.push_back("not to be told apart from " + label + " with so few replicas");
    } else {
      clauses.push_back("no different, beyond chance, from " + label);
    }
  }
  return fmt::format("Mean wait with {} is {}: {}.", subject.label,
                     figure_text(subject.mean(mean_wait), Unit::seconds), in_prose(clauses));
}

/// A mean can be won by starving large jobs or a few unlucky ones.
std::optional<std::string> side_effects(const RunResult& subject, const RunResult& rival) {
  static constexpr std::array<std::pair<Metric, std::string_view>, 3> watched{
      {{&Metrics::work_weighted_wait_s, "work-weighted wait is "},
       {&Metrics::p99_wait_s, "p99 wait is "},
       {&Metrics::stranded_cpu_hours, "stranded CPU-hours are "}}};
  Names clauses;
  for (const auto& [metric, words] : watched) {
    const std::optional<RelativeChange> change = subject.change_from(rival, metric);
    if (!change || !is_difference(*change)) continue;
    if (!change->significant.has_value() && std::abs(change->share) < least_worth_a_clause)
      continue;
    clauses.push_back(std::string(words) + change_phrase(*change));
  }
  if (clauses.empty()) return std::nullopt;
  return fmt::format("Against {}, {}.", rival.label, in_prose(clauses));
}

/// The trap of judging a policy by utilization.
std::optional<std::string> busiest_is_slower(const RunResult& subject,
                                             std::span<const RunResult> runs) {
  const auto busy = [](const RunResult& run) {
    return run.is_reference() ? 0 : run.mean(&Metrics::cpu_utilization);
  };
  const RunResult& busiest = *std::ranges::max_element(runs, {}, busy);
  const std::optional<RelativeChange> wait = busiest.change_from(subject, mean_wait);
  if (busy(busiest) < busy(subject) + 0.02 || !wait || wait->share <= 0 || !is_difference(*wait)) {
    return std::nullopt;
  }
  return fmt::format("The CPUs are busiest with {} ({}), but mean wait is then {}.", busiest.label,
                     figure_text(busy(busiest), Unit::share), change_phrase(*wait));
}

}  // namespace

bool improves(const RelativeChange& change, const MetricInfo& info) {
  return (change.share < 0) == (info.better == Better::lower);
}

std::string estimate_text(const Estimate& figure, Unit unit) {
  const std::string mean = figure_text(figure.mean, unit);
  const std::string margin = figure_text(figure.margin.value_or(0), unit);
  return margin == figure_text(0, unit) ? mean : mean + " ± " + margin;
}

std::string change_text(const RelativeChange& change) {
  if (needs_more_replicas(change)) return "too few replicas";
  if (!is_difference(change)) return "no change";
  return (change.share < 0 ? "-" : "+") + percent(change.share) + "%" + interval_text(change);
}

std::string change_phrase(const RelativeChange& change) {
  return percent(change.share) + "%" + interval_text(change) +
         (change.share < 0 ? " lower" : " higher");
}

std::size_t subject_of(std::span<const RunResult> runs) {
  const bool one_packer = std::ranges::count(runs, "sjp", &RunResult::placement) == 1;
  const auto subject = std::ranges::min_element(runs, {}, [one_packer](const RunResult& run) {
    return std::tuple(!one_packer || run.placement != "sjp", run.is_reference(),
                      run.mean(mean_wait));
  });
  return static_cast<std::size_t>(subject - runs.begin());
}

Names unschedulable_lines(std::span<const RunResult> runs, std::size_t most_ids) {
  std::map<std::string, Names> labels_by_finding;
  for (const RunResult& run : runs) {
    for (const auto& [reason, ids] : run.replicas.front().unschedulable) {
      Names first = ids;
      first.resize(std::min(ids.size(), most_ids));
      if (first.size() < ids.size()) first.emplace_back("...");
      const std::string finding = fmt::format(
          "{} unschedulable: {} ({})", counted(std::ssize(ids), "job"), reason, join(first, ", "));
      labels_by_finding[finding].push_back(run.label);
    }
  }
  Names lines;
  for (const auto& [finding, labels] : labels_by_finding) {
    lines.push_back(labels.size() == runs.size() ? finding
                                                 : finding + ", with " + join(labels, ", "));
  }
  return lines;
}

Names verdict(std::span<const RunResult> runs) {
  const auto nobody_waits = [](const RunResult& run) { return run.mean(mean_wait) == 0; };
  if (runs.size() == 1 || std::ranges::all_of(runs, nobody_waits)) return describe_one(runs[0]);
  const RunResult& subject = runs[subject_of(runs)];
  const std::vector<const RunResult*> rivals = rivals_of(subject, runs);
  Names sentences = {mean_waits(subject, rivals)};
  std::optional<std::string> more = busiest_is_slower(subject, runs);
  if (!more) more = side_effects(subject, *strongest(rivals));
  if (more) sentences.push_back(*more);
  const auto too_few_replicas = [&subject](const RunResult* rival) {
    const std::optional<RelativeChange> change = subject.change_from(*rival, mean_wait);
    return change && !is_difference(*change) && needs_more_replicas(*change);
  };
  if (subject.replicas.size() == 1) {
    sentences.emplace_back(
        "This is one draw, in which 10 to 20% can be chance: --seeds 10 gives intervals.");
  } else if (std::ranges::any_of(rivals, too_few_replicas)) {
    sentences.emplace_back("The intervals are wide: more --seeds may show a difference.");
  }
  return sentences;
}

}  // namespace sjp
