#include "sim/lab/inference/clues.hpp"

#include "sim/replay/users.hpp"

namespace sjp {

Clues::Clues(const Scenario& site, const Schedule& schedule,
             std::span<const QueuedTime> unexplained, Seconds pass_length_s, double least_s)
    : scenario(site),
      trace(*site.trace),
      record(schedule),
      waits(unexplained),
      pass_s(pass_length_s),
      least_s_(least_s),
      runs_(trace.jobs.size()),
      cpus_(site.conf.cluster.capacity().cpus),
      claims_(waits.size()) {
  for (const ScheduledJob& run : record.jobs) {
    runs_[run.job] = &run;
    if (run.end_at == run.start_at) continue;
    own_ends_.emplace_back(engine::user_of(trace.jobs[run.job]), run.end_at);
    starts_.emplace_back(run.start_at, trace.jobs[run.job].asked.cpus);
    ends_.emplace_back(run.end_at, starts_.back().second);
  }
  std::ranges::sort(own_ends_);
  std::ranges::sort(ends_);
  for (auto* list : {&starts_, &ends_}) {
    for (std::size_t at = 1; at < list->size(); ++at) (*list)[at].second += (*list)[at - 1].second;
  }
}

double Clues::busy_share_at(Time time) const {
  const auto so_far = [time](const auto& list) {
    const auto next = std::ranges::upper_bound(list, std::pair(time, never));
    return next == list.begin() ? 0 : std::prev(next)->second;
  };
  return static_cast<double>(so_far(starts_) - so_far(ends_)) / cpus_;
}

const ScheduledJob* Clues::run_after(std::size_t wait) const {
  const ScheduledJob* const run = run_of(waits[wait].job);
  return run != nullptr && run->start_at <= waits[wait].period.until + (2 * pass_s) ? run : nullptr;
}

bool Clues::follows_own_job(const ScheduledJob& run) const {
  const Label user = engine::user_of(trace.jobs[run.job]);
  const auto end = std::ranges::lower_bound(own_ends_, std::pair(user, run.start_at - pass_s));
  return end != own_ends_.end() && *end <= std::pair(user, run.start_at);
}

bool Clues::follows_any_job(const ScheduledJob& run) const {
  const auto end = std::ranges::lower_bound(ends_, std::pair(run.start_at - pass_s, -never));
  return end != ends_.end() && end->first <= run.start_at;
}

void Clues::claim(Inference inference, std::string guess,
                  const std::function<bool(std::size_t)>& covers) {
  std::vector<std::size_t> covered;
  for (std::size_t at = 0; at < waits.size(); ++at) {
    if (claims_[at] != 0 || !covers(at)) continue;
    covered.push_back(at);
    inference.wait_s += static_cast<double>(waits[at].period.until - waits[at].period.since);
  }
  if (covered.empty() || inference.wait_s < least_s_) return;
  for (const std::size_t at : covered) claims_[at] = static_cast<std::uint32_t>(guesses_.size());
  guesses_.push_back(std::move(guess));
  inferences_.push_back(std::move(inference));
}

}  // namespace sjp
