#include "sim/lab/advice/wording.hpp"

#include <fmt/core.h>

#include "model/study/summary_text.hpp"
#include "model/study/why_text.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

constexpr std::int64_t fewest_jobs_to_judge = 200;
constexpr double good_fit = 0.25;

/// A change to Slurm or sjp that gained a tenth, in too few replicas to prove it.
bool is_promising(const Advice& advice) {
  const AdviceKind kind = advice.proposal.kind;
  return (kind == AdviceKind::slurm || kind == AdviceKind::sjp) && advice.mean_wait.share < -0.1 &&
         needs_more_replicas(advice.mean_wait);
}

}  // namespace

Counsel with_fit(const Inputs& inputs, const std::optional<Validation>& fit) {
  if (!inputs.workload.recorded)
    return {.fit = "These jobs are synthetic, so the advice is for no real cluster."};
  if (!fit)
    return {.fit =
                "There are no recorded waits to check the replay against, so take its figures as a "
                "guide only."};
  const ValidationRow& all = fit->overall;
  const double error_s = std::abs(all.simulated.mean_wait_s - all.recorded.mean_wait_s);
  const bool fits = error_s <= std::max(good_fit * all.recorded.mean_wait_s, 1.0 * minute_s);
  const std::string figures = fmt::format("its mean wait is {}, against {} recorded",
                                          figure_text(all.simulated.mean_wait_s, Unit::seconds),
                                          figure_text(all.recorded.mean_wait_s, Unit::seconds));
  return {.fit = fits ? "The replay fits the record: " + figures + "."
                      : "The replay fits the record badly: " + figures +
                            ". It misses something, so take its figures as a guide only; sjpsim "
                            "validate shows where.",
          .is_trusted = fits};
}

Names why_no_advice(const Trace& trace, const RunResult& today) {
  if (today.mean(&Metrics::jobs) > 0 &&
      std::max(today.mean(&Metrics::mean_wait_s), today.mean(&Metrics::work_weighted_wait_s)) <
          minute_s) {
    return {"There is no advice, because jobs hardly wait.",
            "To plan for more load, try a busier period or --time-scale 0.8."};
  }
  const auto jobs = static_cast<std::int64_t>(today.mean(&Metrics::jobs));
  if (jobs < fewest_jobs_to_judge) {
    return {fmt::format("There is no advice, because the trace is too short to judge: it has {}, "
                        "and {} are needed.",
                        counted(jobs, "job"), fewest_jobs_to_judge),
            "Capture a longer period."};
  }
  Period came = {never, -never};
  std::vector<double> runs_s;
  for (const TraceJob& job : trace.jobs) {
    if (!trace.period.contains(job.eligible_at)) continue;
    came = {std::min(came.since, job.eligible_at), std::max(came.until, job.eligible_at)};
    runs_s.push_back(static_cast<double>(job.run_s));
  }
  // Jobs that all meet in the queue make one stretch, however they are divided.
  const auto span_s = static_cast<double>(came.until - came.since);
  if (span_s < 2 * estimate(runs_s).mean) {
    return {fmt::format("There is no advice, because the trace is too short to judge: its jobs all "
                        "came within {}, and run for {} on average.",
                        duration_text(span_s), duration_text(estimate(runs_s).mean)),
            "Capture a longer period."};
  }
  return {};
}

std::string letter_to_user(const Proposal& proposal, const RunResult& run, const RunResult& today) {
  double others_s = 0;
  std::string own = "Your own jobs would wait about as long as they do now";
  for (const GroupChange& change : group_changes(run, today, Grouping::user)) {
    if (change.name != proposal.user) {
      others_s -= change.jobs * change.difference_s.mean;
    } else if (change.difference_s.excludes_zero()) {
      own = fmt::format("Your own jobs would each wait about {} {}",
                        duration_text(std::abs(change.difference_s.mean)),
                        change.difference_s.mean < 0 ? "less" : "more");
    }
  }
  return fmt::format("Dear {}: {} {}{}.", proposal.user, proposal.steps.front(), own,
                     others_s < hour_s
                         ? ""
                         : ", and other users' jobs " +
                               counted(std::llround(others_s / hour_s), "hour") + " less in all");
}

Names advice_verdict(const Counsel& counsel, const Why& why) {
  if (!counsel.advised) {
    Names sentences = {
        fmt::format("Keep today's settings: of {} tried, no change to Slurm or sjp holds.",
                    counted(static_cast<std::int64_t>(counsel.candidates), "candidate"))};
    if (const auto best = std::ranges::find_if(counsel.advice, is_promising);
        best != counsel.advice.end()) {
      sentences.push_back(
          fmt::format("One cut the mean wait by {:.0f}%, but that may be chance. To find out, ask "
                      "for more replicas with --seeds.",
                      -100 * best->mean_wait.share));
    }
    if (why.wait_s.largest() == Cause::full)
      sentences.emplace_back("The cluster is mostly just full.");
    return sentences;
  }
  const Advice& advised = *counsel.advised;
  Names sentences = {
      advised.proposal.title + ".",
      fmt::format("The mean wait {} then be {}.", counsel.is_trusted ? "should" : "might",
                  change_phrase(advised.mean_wait))};
  const auto is_sjp = [](const Advice& one) {
    return one.holds() && one.proposal.kind == AdviceKind::sjp;
  };
  if (advised.proposal.kind == AdviceKind::slurm)
    sentences.insert(sentences.begin(), std::ranges::any_of(counsel.advice, is_sjp)
                                            ? "Slurm's own settings do as well as sjp here."
                                            : "This needs no new software.");
  return sentences;
}

}  // namespace sjp
