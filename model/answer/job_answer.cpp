#include "model/answer/job_answer.hpp"

#include "model/util/strings.hpp"

namespace sjp {

ByCause JobAnswer::wait_s() const {
  ByCause sums;
  for (const WaitSpan& span : spans)
    sums[span.why.cause] += static_cast<double>(span.period.until - span.period.since);
  return sums;
}

void JobAnswer::take(const Obstacle& obstacle) {
  must_act = obstacle.must_act;
  why = obstacle.cause ? std::optional(WaitCause{*obstacle.cause, obstacle.behind}) : std::nullopt;
  not_yet = obstacle.cause ? "" : obstacle.behind;
}

std::string_view to_string(JobAnswer::State state) {
  constexpr std::array<std::string_view, 4> names = {"pending", "running", "ended", "cancelled"};
  return names.at(static_cast<std::size_t>(state));
}

void settle_last_span(JobAnswer& answer) {
  if (answer.spans.empty() || !answer.why) return;
  WaitCause& last = answer.spans.back().why;
  const bool is_blank = last.cause == Cause::unexplained || last == WaitCause{Cause::latency};
  const bool is_barred = last.cause == Cause::never_starts && answer.why->cause == last.cause;
  if (is_blank || is_barred || (!last.behind.empty() && last.behind == answer.why->behind))
    last = *answer.why;
}

void hide_private_data(JobAnswer& answer, const Names& private_data) {
  const bool hides_jobs = contains(private_data, "jobs");
  const bool hides_nodes = contains(private_data, "nodes") || contains(private_data, "partitions");
  const auto is_hidden = [&](const OtherJob& job) { return hides_jobs && job.user != answer.user; };
  const auto hide_in = [&](WaitCause& why) {
    if (why.kept_for && is_hidden(*why.kept_for)) why.kept_for = OtherJob{};
    const bool is_own = why.cause == Cause::limit || why.cause == Cause::never_starts ||
                        why.cause == Cause::constraint || why.cause == Cause::licenses;
    if (hides_nodes && !is_own) why.behind.clear();
    if (contains(private_data, "reservations") && why.behind.starts_with("the reservation "))
      why.behind = "a reservation";
  };
  for (WaitSpan& span : answer.spans) hide_in(span.why);
  if (answer.why) hide_in(*answer.why);
  std::erase_if(answer.ahead, is_hidden);
  if (hides_jobs && answer.jobs_ahead > std::ssize(answer.ahead))
    answer.notes.emplace_back("PrivateData hides which jobs of other users these are.");
  if (!hides_nodes) return;
  answer.kept_nodes.clear();
  answer.planned_nodes.clear();
  std::erase_if(answer.sooner,
                [](const Sooner& one) { return one.flag.starts_with("--partition"); });
}

std::string behind_text(const WaitCause& why) {
  if (!why.kept_for) return why.behind;
  return "backfill's plan for " +
         (why.kept_for->id.empty() ? "another job" : "job " + why.kept_for->id);
}

}  // namespace sjp
