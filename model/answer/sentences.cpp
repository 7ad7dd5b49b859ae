#include <fmt/core.h>

#include "model/answer/job_answer.hpp"
#include "model/causes/moment.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

/// A forecast that is nearer than this is of the scheduler's next pass.
constexpr Seconds soon_s = 10;

std::string length_text(Seconds length_s) { return duration_text(static_cast<double>(length_s)); }

std::string in_time(Time at, Time now) {
  return at <= now + soon_s ? "at once" : "in " + length_text(at - now);
}

std::string what_it_needs(Cause cause, const BasicTres& size) {
  switch (cause) {
    case Cause::memory:
      return size.mem_mb > 0 ? "it asked for " + memory_text(size.mem_mb)
                             : "it takes all of a node's";
    case Cause::gpus:
      return size.gpus > 0 ? "it asked for " + counted(size.gpus, "GPU") : "";
    case Cause::fragmented:
    case Cause::full:
      return "it asked for " + counted(size.cpus, "CPU");
    default:
      return {};
  }
}

/// It follows "for two hours,".
std::string_view in_the_past(Cause cause) {
  constexpr std::array<std::string_view, all_causes.size()> texts = {
      "a cap held it",
      "its array's %N held it",
      "the room was kept for other jobs, or by a reservation",
      "the only room was outside its partitions",
      "the CPUs were free, but the memory was not",
      "the CPUs were free, but the GPUs were not",
      "the CPUs were free, but a licence was not",
      "enough was free, but scattered over too many nodes",
      "too few CPUs were free",
      "it fitted, and the scheduler had not yet come to it",
      "it could not start until a person acted",
      "it would have fitted on nodes that were out of service",
      "it would have fitted, but for the features or nodes that it asked for",
      "nothing that we know of held it",
      ""};
  return texts.at(static_cast<std::size_t>(cause));
}

std::string details_of(const WaitCause& why, const BasicTres& size) {
  Names details = {what_it_needs(why.cause, size), behind_text(why)};
  std::erase(details, "");
  return details.empty() ? "" : " (" + join(details, "; ") + ")";
}

/// The two causes with the most of its wait, each with the most behind it.
void add_past_causes(const JobAnswer& job, Names& sentences) {
  ByCause wait_s = job.wait_s();
  const double all_s = wait_s.total();
  for (int rank = 0; rank < 2 && wait_s.total() > 0; ++rank) {
    const Cause cause = wait_s.largest();
    const double length_s = std::exchange(wait_s[cause], 0);
    if (rank > 0 && 10 * length_s < all_s) break;
    const auto longest = std::ranges::max_element(job.spans, {}, [&](const WaitSpan& span) {
      return span.why.cause == cause ? span.period.until - span.period.since : 0;
    });
    sentences.push_back(fmt::format(
        "For {}, {}{}.", 200 * length_s >= 199 * all_s ? "all that time" : duration_text(length_s),
        in_the_past(cause), details_of(longest->why, job.size)));
  }
}

void add_past(const JobAnswer& job, Names& sentences) {
  const bool has_started = job.start_at != never;
  const Seconds wait_s =
      !job.spans.empty() ? static_cast<Seconds>(job.wait_s().total())
      : has_started
          ? job.start_at -
                std::min(job.eligible_at == never ? job.submit_at : job.eligible_at, job.start_at)
          : 0;
  if (job.eligible_at != never && job.eligible_at - job.submit_at > minute_s) {
    sentences.push_back("For its first " + length_text(job.eligible_at - job.submit_at) +
                        " it was not eligible, as when a job is held or depends on another.");
  }
  if (wait_s == 0) {
    sentences.emplace_back(has_started ? "It started at once."
                                       : "It was cancelled before it started.");
    return;
  }
  sentences.push_back("It waited " + length_text(wait_s) +
                      (has_started ? "." : ", and was cancelled."));
  add_past_causes(job, sentences);
  if (job.jobs_ahead.value_or(0) + job.overtaken_by == 0) return;
  sentences.push_back(fmt::format(
      "Of the jobs that wanted its nodes, {} ahead of it when it came{}.",
      job.jobs_ahead == 0 ? "none was"
                          : grouped(*job.jobs_ahead) + (job.jobs_ahead == 1 ? " was" : " were"),
      job.overtaken_by > 0
          ? ", and " + grouped(job.overtaken_by) + " came later and started before it"
          : ""));
}

void add_present_cause(const JobAnswer& job, Names& sentences) {
  if (!job.why) {
    if (!job.not_yet.empty())
      sentences.push_back("It cannot start yet, since " + job.not_yet + ".");
  } else if (job.why->cause == Cause::never_starts) {
    sentences.push_back("It cannot start until a person acts (" + job.why->behind + ").");
  } else if (*job.why == WaitCause{Cause::latency}) {
    sentences.emplace_back("There is room for it.");
  } else {
    const bool is_named_cap = job.why->cause == Cause::limit && !job.why->behind.empty();
    sentences.push_back((job.why->cause == Cause::unexplained ? "We cannot tell what holds it"
                         : is_named_cap
                             ? "It waits because a cap holds it"
                             : "It waits because " + std::string(info_of(job.why->cause).because)) +
                        details_of(*job.why, job.size) + ".");
  }
  if (!job.kept_nodes.empty())
    sentences.push_back("The free room on " + short_hostlist(job.kept_nodes) +
                        " is what is being kept.");
  if (!job.pin.empty()) sentences.push_back("It is pinned to " + job.pin + ".");
  if (!job.slurm_reason.empty() && job.slurm_reason != "None" &&
      (sentences.empty() || sentences.front().find(job.slurm_reason) == npos))
    sentences.push_back("Slurm's reason is " + job.slurm_reason + ".");
  if (!job.must_act.empty()) sentences.push_back(job.must_act);
}

void add_outlook(const JobAnswer& job, Names& sentences) {
  add_present_cause(job, sentences);
  if (job.jobs_ahead > 0) {
    Names ids;
    for (const OtherJob& other : job.ahead) ids.push_back(other.id);
    const std::string lead = std::ssize(ids) < job.jobs_ahead ? ", such as " : ": ";
    sentences.push_back(fmt::format("{} that want{} its nodes should start before it{}.",
                                    counted(*job.jobs_ahead, "job"), job.jobs_ahead == 1 ? "s" : "",
                                    ids.empty() ? "" : lead + join(ids, ", ")));
  }
  const bool is_due =
      job.why == WaitCause{Cause::latency} && job.forecast.likely_at <= job.now + minute_s;
  if (is_due) {
    sentences.emplace_back("It should start at Slurm's next pass.");
  } else if (job.forecast.likely_at != never) {
    sentences.push_back(forecast_sentence(job.forecast, job.now));
  } else if (job.must_act.empty() && job.why) {
    sentences.emplace_back("No start can be foreseen.");
  }
  if (job.planned_at != never && !is_due && job.must_act.empty()) {
    sentences.push_back(
        fmt::format("If all jobs run to their limits, Slurm plans that it should start {}{}.",
                    job.planned_nodes.empty() ? "" : "on " + job.planned_nodes + " ",
                    in_time(job.planned_at, job.now)));
  }
}

std::string sooner_sentence(const Sooner& one, bool is_pending) {
  if (!one.saved_s) return fmt::format("With {} ({}), it could start.", one.change, one.flag);
  return fmt::format("With {} ({}), it {} about {} sooner.", one.change, one.flag,
                     is_pending ? "should start" : "would have started", length_text(*one.saved_s));
}

}  // namespace

std::string forecast_sentence(const StartForecast& forecast, Time now) {
  const auto [early_at, likely_at, late_at] = forecast;
  const std::string late = length_text(std::max<Seconds>(late_at - now, 0));
  return fmt::format(
      "It should start {}. Of such jobs that have to wait, 8 in 10 start {}.",
      likely_at <= now + soon_s ? "at once" : "in about " + length_text(likely_at - now),
      early_at <= now + soon_s ? "within " + late
                               : "in " + length_text(early_at - now) + " to " + late);
}

Names sentences_of(const JobAnswer& answer) {
  const bool is_pending = answer.state == JobAnswer::State::pending;
  Names sentences;
  is_pending ? add_outlook(answer, sentences) : add_past(answer, sentences);
  if (answer.fair_share && answer.jobs_ahead.value_or(0) + answer.overtaken_by > 0) {
    sentences.push_back(
        fmt::format("The fair-share of {} in the account {} {} {:.2f}, on a scale from 0 to 1.",
                    answer.user.empty() ? "its user" : answer.user,
                    answer.account.empty() ? "root" : answer.account,
                    answer.fair_share_is_of_now ? "is now" : "was then", *answer.fair_share));
  }
  for (const Sooner& one : answer.sooner) sentences.push_back(sooner_sentence(one, is_pending));
  return sentences;
}

}  // namespace sjp
