// A cap shows as a ceiling that several users reach, and at which their next jobs wait.
#include <fmt/core.h>

#include <set>

#include "model/util/format.hpp"
#include "sim/lab/inference/clues.hpp"
#include "sim/replay/users.hpp"

namespace sjp {
namespace {

constexpr std::size_t fewest_jobs_stopped = 4;
constexpr std::size_t most_ceilings_tried = 16;
/// If fewer have just that peak, it must also account for most of each one's unexplained waiting.
constexpr std::int64_t many_users = 5;

struct Measure {
  /// As sacctmgr has them.
  std::string_view column;
  std::string_view prefix;
  std::int32_t BasicTres::* amount;

  [[nodiscard]] std::int64_t of(const TraceJob& job) const {
    return amount == nullptr ? 1 : job.asked.*amount;
  }
};

constexpr std::array<Measure, 3> measures = {{{"MaxJobsPerUser", "", nullptr},
                                              {"MaxTRESPerUser", "gres/gpu=", &BasicTres::gpus},
                                              {"MaxTRESPerUser", "cpu=", &BasicTres::cpus}}};

/// What one user had running under one QOS.
class Usage {
 public:
  void add(const TraceJob& job, const ScheduledJob& run) {
    Step step = {run.start_at};
    for (std::size_t at = 0; at < measures.size(); ++at)
      step.amounts.at(at) = measures.at(at).of(job);
    steps_.push_back(step);
    step.at = run.end_at;
    for (std::int64_t& amount : step.amounts) amount = -amount;
    steps_.push_back(step);
  }

  /// Turns the changes into sums.
  void settle() {
    std::ranges::sort(steps_, {},
                      [](const Step& step) { return std::pair(step.at, step.amounts[0]); });
    Amounts sum{};
    for (Step& step : steps_) {
      for (std::size_t at = 0; at < sum.size(); ++at) {
        step.amounts.at(at) = sum.at(at) += step.amounts.at(at);
        peak_.at(at) = std::max(peak_.at(at), sum.at(at));
      }
    }
  }

  [[nodiscard]] std::int64_t peak(std::size_t measure) const { return peak_.at(measure); }
  [[nodiscard]] std::int64_t at(Time time, std::size_t measure) const {
    const auto next = std::ranges::upper_bound(steps_, time, {}, &Step::at);
    return next == steps_.begin() ? 0 : std::prev(next)->amounts.at(measure);
  }

  /// Its unexplained stretches, as positions in `Clues::waits`.
  std::vector<std::size_t> waits;

 private:
  using Amounts = std::array<std::int64_t, measures.size()>;
  struct Step {
    Time at = 0;
    Amounts amounts{};
  };

  std::vector<Step> steps_;
  Amounts peak_{};
};

using Usages = std::map<Label, Usage>;

struct Ceiling {
  std::size_t measure = 0;
  std::int64_t most = 0;
  std::int64_t users = 0;
  double wait_s = 0;
  std::set<std::size_t> waits;
};

/// With no users if the record does not bear it out.
Ceiling test_ceiling(const Clues& clues, const Usages& usages, std::size_t measure,
                     std::int64_t most) {
  Ceiling ceiling = {measure, most};
  std::int64_t users_above = 0;
  std::int64_t users_at_it = 0;
  for (const auto& [user, usage] : usages) {
    users_above += usage.peak(measure) > most ? 1 : 0;
    users_at_it += usage.peak(measure) == most ? 1 : 0;
  }
  std::size_t jobs_stopped = 0;
  for (const auto& [user, usage] : usages) {
    if (usage.peak(measure) > most) continue;
    std::vector<std::size_t> at_it;
    double at_it_s = 0;
    double all_s = 0;
    std::size_t stopped = 0;
    for (const std::size_t wait : usage.waits) {
      if (!clues.guess_for(wait).empty()) continue;
      const auto& [job, period] = clues.waits[wait];
      const std::int64_t used = usage.at(std::midpoint(period.since, period.until), measure);
      all_s += static_cast<double>(period.until - period.since);
      if (used == 0 || used + measures.at(measure).of(clues.trace.at(job)) <= most) continue;
      at_it.push_back(wait);
      at_it_s += static_cast<double>(period.until - period.since);
      const ScheduledJob* const run = clues.run_after(wait);
      stopped += run != nullptr && clues.follows_own_job(*run) ? 1 : 0;
    }
    if (stopped == 0 || (users_at_it < many_users && 2 * at_it_s < all_s)) continue;
    ++ceiling.users;
    jobs_stopped += stopped;
    ceiling.wait_s += at_it_s;
    ceiling.waits.insert(at_it.begin(), at_it.end());
  }
  // An administrator may have let a few users have more.
  const bool is_evident = ceiling.users >= 2 && jobs_stopped >= fewest_jobs_stopped &&
                          3 * users_above <= std::max(users_at_it, ceiling.users);
  return is_evident ? ceiling : Ceiling{};
}

Ceiling likeliest_ceiling(const Clues& clues, const Usages& usages) {
  Ceiling best;
  for (std::size_t measure = 0; measure < measures.size(); ++measure) {
    std::set<std::int64_t, std::greater<>> peaks;
    for (const auto& [user, usage] : usages) peaks.insert(usage.peak(measure));
    std::size_t tried = 0;
    for (const std::int64_t peak : peaks) {
      if (peak == 0 || ++tried > most_ceilings_tried) break;
      if (Ceiling one = test_ceiling(clues, usages, measure, peak); one.wait_s > best.wait_s)
        best = std::move(one);
    }
  }
  return best;
}

void claim_ceiling(Clues& clues, const std::string& qos, const Ceiling& ceiling) {
  const Measure& measure = measures.at(ceiling.measure);
  const std::string value = fmt::format("{}{}", measure.prefix, ceiling.most);
  const std::string cap = fmt::format("{}={} of the QOS {}", measure.column, value, qos);
  clues.claim({.kind = "cap",
               .what = fmt::format("{} stop as if at {}.", counted(ceiling.users, "user"), cap),
               .file = "qos.txt",
               .columns = fmt::format("Name|{}", measure.column),
               .line = qos + "|" + value},
              "perhaps a cap that is inferred: " + cap,
              [&](std::size_t wait) { return ceiling.waits.contains(wait); });
}

}  // namespace

void infer_caps(Clues& clues) {
  std::map<Label, Usages> by_qos;
  for (std::size_t wait = 0; wait < clues.waits.size(); ++wait) {
    const TraceJob& job = clues.trace.at(clues.waits[wait].job);
    by_qos[job.qos][engine::user_of(job)].waits.push_back(wait);
  }
  std::erase_if(by_qos, [](const auto& one) { return one.second.size() < 2; });
  for (const ScheduledJob& run : clues.record.jobs) {
    const TraceJob& job = clues.trace.jobs[run.job];
    if (const auto found = by_qos.find(job.qos); found != by_qos.end() && run.end_at > run.start_at)
      found->second[engine::user_of(job)].add(job, run);
  }
  for (auto& [qos, usages] : by_qos) {
    for (auto& [user, usage] : usages) usage.settle();
    for (std::size_t round = 0; round < measures.size(); ++round) {
      const Ceiling ceiling = likeliest_ceiling(clues, usages);
      if (ceiling.users == 0) break;
      claim_ceiling(clues, qos == 0 ? "normal" : clues.trace.text(qos), ceiling);
    }
  }
}

}  // namespace sjp
