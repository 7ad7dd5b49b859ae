// The users who ask for the most time or memory that they do not use.
#include <fmt/core.h>
#include <cmath>

#include "model/util/format.hpp"
#include "model/util/strings.hpp"
#include "sim/lab/advice/candidates.hpp"

namespace sjp {
namespace {

constexpr std::size_t users_of_each_kind = 3;

/// Both are weighed by the job's size in the other respects.
struct Usage {
  double asked = 0;
  double used = 0;
  std::int64_t jobs = 0;
};

/// Those who use under `most_used` of what they ask for, by falling surplus.
template <class UsageOf>
std::vector<std::pair<Label, Usage>> most_wasteful(const Trace& trace, double most_used,
                                                   UsageOf usage_of) {
  std::map<Label, Usage> sums;
  for (const TraceJob& job : trace.jobs) {
    const Usage one = usage_of(job);
    if (one.asked <= 0 || job.user == 0 || !trace.period.contains(job.eligible_at)) continue;
    Usage& sum = sums[job.user];
    sum = {sum.asked + one.asked, sum.used + std::min(one.used, one.asked), sum.jobs + 1};
  }
  std::vector<std::pair<Label, Usage>> users(sums.begin(), sums.end());
  std::erase_if(
      users, [=](const auto& user) { return user.second.used >= most_used * user.second.asked; });
  std::ranges::stable_sort(users, std::greater{},
                           [](const auto& user) { return user.second.asked - user.second.used; });
  users.resize(std::min(users.size(), users_of_each_kind));
  return users;
}

/// The plea, and what the user and the others would save.
std::string note_to(const std::string& user, const std::string& plea, const RunResult& run,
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
  const auto propose = [&](const std::pair<Label, Usage>& user, const char* what, const char* wish,
                           const Edit& edit) {
    const std::string& name = site.trace.text(user.first);
    const std::string plea =
        fmt::format("Your {} jobs used {:.0f}% of the {} that they asked for. Please ask for {}.",
                    user.second.jobs, 100 * user.second.used / user.second.asked, what, wish);
    all.push_back({.kind = AdviceKind::users,
                   .title = fmt::format("Ask {} to request less {}", name, what),
                   .knob = name + what,
                   .change = {edit, Edit::only_users({name})},
                   .note = std::bind_front(note_to, name, plea)});
  };
  const auto time_of = [](const TraceJob& job) {
    const double cpus = job.limit_s < unlimited ? job.asked.cpus : 0;
    return Usage{static_cast<double>(job.limit_s) * cpus, static_cast<double>(job.run_s) * cpus};
  };
  for (const auto& user : most_wasteful(site.trace, 0.4, time_of))
    propose(user, "time", "about twice what a job takes (sacct -o Elapsed)",
            {EditOf::run, "time-limits", "x2"});

  if (!site.today.conf.cluster.counts_memory ||
      !site.suffers_from({Cause::memory, Cause::reserved, Cause::fragmented}))
    return;
  const auto memory_of = [](const TraceJob& job) {
    const double run_s = job.used_mb > 0 ? static_cast<double>(job.run_s) : 0;
    return Usage{static_cast<double>(job.asked.mem_mb) * run_s,
                 run_s * job.used_mb * std::max(job.nodes, 1)};
  };
  for (const auto& user : most_wasteful(site.trace, 0.5, memory_of))
    propose(user, "memory", "about 1.5 times what a job needs (sacct -o MaxRSS)",
            {EditOf::run, "memory", "x1.5"});
}

}  // namespace sjp
