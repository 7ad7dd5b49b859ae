#include <algorithm>
#include <atomic>
#include <chrono>
#include <functional>
#include <mutex>

#include "apps/sjpd/daemon/backend.hpp"
#include "model/daemon/queue_diff.hpp"
#include "model/edit/job_edit.hpp"
#include "model/placement/submit_placer.hpp"
#include "sim/lab/workloads/synthetic.hpp"
#include "sim/replay/daemon_driver.hpp"
#include "sim/replay/users.hpp"

namespace sjp {
namespace {

constexpr WorkloadKind workload = WorkloadKind::slim_fat;
/// Busy enough that jobs wait and CPUs are stranded, and not so busy that the queue only grows.
constexpr double load = 0.85;
/// Played at once before the start, so that the cluster is full and the last day has a trend.
constexpr Seconds warm_up_s = 2 * day_s;

/// The workload's jobs from a given time on, drawn again with the next seed whenever they run out.
class Arrivals {
 public:
  explicit Arrivals(Time start) { draw(start); }

  [[nodiscard]] const Trace& trace() const { return trace_; }
  [[nodiscard]] Time next_at() const { return trace_.jobs[next_].submit_at + shift_s_; }

  Submission take() {
    const TraceJob& job = trace_.jobs[next_];
    Submission submission{.request = {.uid = engine::uid_of(job),
                                      .account = trace_.text(job.account),
                                      .cpus_per_task = job.asked.cpus,
                                      .min_cpus = job.asked.cpus,
                                      .memory = Memory{.mb = job.asked.mem_mb},
                                      .time_limit_s = job.limit_s},
                          .run_s = job.run_s,
                          .user = engine::user_name(trace_, job),
                          .name = "synthetic"};
    const Time at = next_at();
    if (++next_ == trace_.jobs.size()) draw(at);
    return submission;
  }

 private:
  void draw(Time start) {
    trace_ = draw_workload({.kind = workload, .load = load, .seed = ++seed_});
    shift_s_ = start - trace_.jobs.front().submit_at;
    next_ = 0;
  }

  Trace trace_;
  std::uint64_t seed_ = 0;
  Seconds shift_s_ = 0;
  std::size_t next_ = 0;
};

/// For the jobs that sjp declines: every partition that is big enough.
Names site_rule(const Cluster& cluster, const Request& request) {
  const Tres need = least_need(request, cluster);
  const auto holds = [&](NodeIndex node) { return cluster.nodes[node].capacity.covers(need); };
  Names names;
  for (const Partition& partition : cluster.partitions) {
    if (std::ranges::any_of(partition.nodes, holds)) names.push_back(partition.name);
  }
  return names;
}

/// The simulated controller behind a lock, with the hook's `Placer` before it. Each read first
/// plays all that has come due, so it needs no thread.
class Demo final : public Backend, public Controller {
 public:
  explicit Demo(double speed) : speed_(speed) {}

  Controller& controller() override { return *this; }

  Time now() override {
    const std::chrono::duration<double> real = Clock::now() - began_.load();
    return start_at_ + static_cast<Seconds>(std::max(real.count(), 0.0) * speed_);
  }

  void begin(const Settings& settings, Journal& journal) override {
    DaemonDriver packer(simulated_, settings);
    std::vector<Event> events;
    Sighting last;
    for (Time sample_at = start_at_ - day_s; sample_at < start_at_;) {
      const Time at = std::min(
          {arrivals_.next_at(), simulated_.next_event_at(), packer.next_wake_at(), sample_at});
      play_until(at, [&](const Request& request) { return packer.place(request); });
      packer.run();
      if (at < sample_at) continue;
      const Snapshot snapshot = simulated_.read({.queue = true}, at);
      const Sighting sighting{snapshot, build_table(snapshot, settings, last.table)};
      std::ranges::move(job_events(last.table.site ? &last : nullptr, sighting, 0),
                        std::back_inserter(events));
      events.push_back({at, sample_of(snapshot, sighting.table)});
      last = sighting;
      sample_at += Sample::period_s;
    }
    placer_.set_table(last.table);
    journal.append(events);
    began_ = Clock::now();
  }

  void publish(const Table& table) override {
    const std::scoped_lock lock(mutex_);
    placer_.set_table(table);
  }

  Snapshot read(ReadPlan plan, Time now) override {
    const std::scoped_lock lock(mutex_);
    play_until(std::max(now, simulated_.now()),
               [this](const Request& request) { return placer_.place(request, simulated_.now()); });
    return simulated_.read(plan, now);
  }

  std::optional<Job> read_job(JobId id) override {
    const std::scoped_lock lock(mutex_);
    return simulated_.read_job(id);
  }

  UpdateOutcome update_job(const JobChange& change) override {
    const std::scoped_lock lock(mutex_);
    return simulated_.update_job(change);
  }

  std::optional<CpuCaps> read_cpu_caps(const std::string& qos) override {
    const std::scoped_lock lock(mutex_);
    return simulated_.read_cpu_caps(qos);
  }

  void set_cpu_caps(const std::string& qos, CpuCaps caps) override {
    const std::scoped_lock lock(mutex_);
    simulated_.set_cpu_caps(qos, caps);
  }

  bool is_active() override { return true; }

 private:
  using Clock = std::chrono::steady_clock;

  void play_until(Time time, const std::function<Placement(const Request&)>& hook) {
    while (arrivals_.next_at() <= time) {
      simulated_.advance_to(arrivals_.next_at());
      Submission submission = arrivals_.take();
      Request& request = submission.request;
      request = applied(request, hook(request));
      if (request.partitions.empty()) request.partitions = site_rule(simulated_.cluster(), request);
      simulated_.submit(submission);
    }
    simulated_.advance_to(time);
  }

  double speed_;
  Time start_at_ = std::chrono::system_clock::to_time_t(std::chrono::system_clock::now());
  /// The calendar stands still until the warm-up is over.
  std::atomic<Clock::time_point> began_ = Clock::time_point::max();
  std::mutex mutex_;
  Arrivals arrivals_{start_at_ - warm_up_s};
  SimulatedController simulated_{machine_of(workload),
                                 engine::with_users_of(arrivals_.trace(), accounting_of(workload)),
                                 {.start_at = start_at_ - warm_up_s}};
  Placer placer_;
};

}  // namespace

std::unique_ptr<Backend> demo_backend(double speed) { return std::make_unique<Demo>(speed); }

}  // namespace sjp
