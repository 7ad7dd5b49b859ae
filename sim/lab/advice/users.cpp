// The users who ask for the most time or memory that none of their jobs uses.
#include <fmt/core.h>
#include <algorithm>
#include <cmath>
#include <map>

#include "model/util/format.hpp"
#include "model/util/strings.hpp"
#include "model/util/time_format.hpp"
#include "sim/lab/advice/candidates.hpp"
#include "sim/lab/change/as_recorded.hpp"

namespace sjp {
namespace {

constexpr std::size_t users_of_each_kind = 2;

/// One user's jobs that make the same request.
struct Habit {
  Label user = 0;
  std::int64_t asked = 0;
  std::int64_t most_used = 0;
  std::int64_t jobs = 0;
  /// The sum of their sizes in the other respects.
  double weight = 0;

  [[nodiscard]] double surplus() const { return weight * static_cast<double>(asked - most_used); }
};

/// The most wasteful habit of each of the most wasteful users. `habit_of` gives that of one job.
template <class HabitOf>
std::vector<Habit> most_wasteful(const Trace& trace, HabitOf habit_of) {
  std::map<std::pair<Label, std::int64_t>, Habit> sums;
  for (const TraceJob& job : trace.jobs) {
    const Habit one = habit_of(job);
    if (one.asked <= 0 || job.user == 0 || !trace.period.contains(job.eligible_at)) continue;
    Habit& sum = sums[{job.user, one.asked}];
    sum = {job.user, one.asked, std::max(sum.most_used, one.most_used), sum.jobs + 1,
           sum.weight + one.weight};
  }
  std::vector<Habit> habits;
  for (const auto& [key, habit] : sums) {
    if (habit.most_used > 0 && 2 * habit.most_used < habit.asked) habits.push_back(habit);
  }
  std::ranges::stable_sort(habits, std::greater{}, &Habit::surplus);
  std::vector<Habit> worst;
  for (const Habit& habit : habits) {
    if (worst.size() < users_of_each_kind &&
        std::ranges::count(worst, habit.user, &Habit::user) == 0)
      worst.push_back(habit);
  }
  return worst;
}

/// The plea, and what the user and the others would save.
std::string letter_to(const std::string& user, const std::string& plea, const RunResult& run,
                      const RunResult& today) {
  double others_s = 0;
  std::string own = "Your own jobs would wait about as long as they do now";
  for (const GroupChange& change : group_changes(run, today, Grouping::user)) {
    if (change.name != user) {
      others_s -= change.jobs * change.difference_s.mean;
    } else if (change.difference_s.excludes_zero()) {
      own = fmt::format("Your own jobs would each wait about {} {}",
                        duration_text(std::abs(change.difference_s.mean)),
                        change.difference_s.mean < 0 ? "less" : "more");
    }
  }
  return fmt::format("Dear {}: {} {}{}.", user, plea, own,
                     others_s < hour_s
                         ? ""
                         : ", and other users' jobs " +
                               counted(std::llround(others_s / hour_s), "hour") + " less in all");
}

}  // namespace

void propose_to_users(const SiteToday& site, AdviceCandidates& all) {
  if (!site.lacks_room()) return;
  const auto propose = [&](const Habit& habit, const std::string& what, auto text,
                           const char* field, const Edit& edit) {
    const std::string& name = site.trace.text(habit.user);
    const std::string plea = fmt::format(
        "Your {} that asked for {} of {} used {} at most. For each kind of job, please ask for "
        "a quarter more than the most that it has used (sacct -o {}).",
        counted(habit.jobs, "job"), text(habit.asked), what, text(habit.most_used), field);
    all.push_back({.kind = AdviceKind::users,
                   .name = "less-" + what,
                   .title = fmt::format("Ask {} to request less {}", name, what),
                   .change = {edit, Edit::only_users({name})},
                   .letter = std::bind_front(letter_to, name, plea)});
  };

  const auto time_of = [](const TraceJob& job) {
    return Habit{.asked = job.limit_s < unlimited ? job.limit_s : 0,
                 .most_used = job.run_s,
                 .weight = 1.0 * job.asked.cpus};
  };
  for (const Habit& habit : most_wasteful(site.trace, time_of))
    propose(habit, "time", slurm_duration_text, "Elapsed", {EditOf::run, "time-limits", "longest"});

  if (!site.today.conf.cluster.counts_memory ||
      !site.suffers_from({Cause::memory, Cause::reserved, Cause::fragmented}))
    return;
  const UnstatedMemory states_none(site.today.conf.cluster, site.trace);
  const auto memory_of = [&states_none](const TraceJob& job) {
    return Habit{.asked = states_none(job) ? 0 : job.asked.mem_mb,
                 .most_used = std::int64_t{job.used_mb} * std::max(job.nodes, 1),
                 .weight = static_cast<double>(job.run_s)};
  };
  for (const Habit& habit : most_wasteful(site.trace, memory_of))
    propose(habit, "memory", memory_text, "MaxRSS", {EditOf::run, "memory", "largest"});
}

}  // namespace sjp
