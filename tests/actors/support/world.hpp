// A small simulated cluster with the hook and the daemon's graph, on the virtual clock. Every call
// from the graph to a port passes a point at which a test can make it go wrong.
#pragma once

#include "actors/graph.hpp"
#include "model/placement/submit_placer.hpp"
#include "sim/replay/port/controller.hpp"
#include "tests/actors/support/stand_ins.hpp"
#include "tests/support/mark_text.hpp"
#include "tests/support/rack.hpp"

namespace sjp::test {

/// Lines of slurm.conf: n1 and n2 in `slim`, the default, with 16 CPUs and 64 GB each; n3 and n4
/// in `fat`, with 16 CPUs and 256 GB.
[[nodiscard]] std::string small_machine();
/// With age priority and limits, as the live rig has them.
[[nodiscard]] SlurmConf small_conf();
/// Users 1000 to 1002 of account a1, who may use the QOS `normal`, their default, and `fill`. The
/// twin of `normal` is there for loans.
[[nodiscard]] Accounting small_accounting();

/// Such as `slim,fat`, `fat@n3` for a pin, or `running on n3`.
[[nodiscard]] std::string whereabouts(const Job& job, const Cluster& cluster);

enum class Call : std::uint8_t {
  read,
  read_job,
  update_job,
  read_caps,
  set_caps,
  ping,
  journal,
  publish,
};

struct Fate {
  enum class Kind : std::uint8_t {
    succeeds,
    /// The rest but the last two throw `Error`.
    fails,
    fails_yet_applies,
    /// Only the comment is written, as when Slurm finds a fault after that.
    applies_in_part,
    /// The write lands 20 s later.
    applies_late,
    /// The daemon dies, before or after the call has had its effect.
    kills_before,
    kills_after,
    /// An exception that no actor expects.
    throws,
  };

  Kind kind = Kind::succeeds;
  /// The cluster goes on meanwhile.
  Elapsed takes{0};
};

class World : Controller, Calendar, TableSink {
 public:
  /// In enforce mode, with sjpd not yet started.
  explicit World(const SlurmConf& conf = small_conf(), Accounting accounting = small_accounting());
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World() override;

  SimulatedController cluster;
  Settings settings;
  MemoryJournal journal;
  Switch disable;
  bool standby = false;
  /// Added to the calendar of the daemon and the hook.
  Seconds clock_skew_s = 0;
  std::function<Fate(Call)> fate;

  /// Told of the graph's calls that reach the cluster, and of its tables.
  std::function<void(ReadPlan, const Snapshot&)> on_read;
  std::function<void(const JobChange&)> on_update_call;
  std::function<void(const JobChange&)> on_update_applied;
  std::function<void(const Table&)> on_publish;

  void start(GraphOptions options = {});
  void kill();
  CommandResult stop();
  [[nodiscard]] bool is_up() const { return graph_ != nullptr; }
  [[nodiscard]] Graph& graph() { return *graph_; }
  /// Hands `settings` to the graph.
  void reload();
  /// Gives a command, and lets time pass until it is answered.
  CommandResult command(const std::function<void(Graph&, Reply)>& give);

  void run_for(Seconds seconds);
  /// Returns the seconds that it took, or throws `Error`.
  Seconds run_until(const std::function<bool()>& condition, Seconds limit_s = hour_s);
  /// Since the world began, on a clock that never jumps.
  [[nodiscard]] Elapsed age() const;

  /// Through the hook.
  JobId submit(const Request& request, Seconds run_s = unlimited, std::int32_t array_tasks = 1);
  /// A job that takes all the node's CPUs, and that sjp has nothing to do with.
  JobId fill(const std::string& node, Seconds limit_s = day_s);

  [[nodiscard]] Job job(JobId id);
  [[nodiscard]] MarkText mark(JobId id) { return MarkText(job(id).detail->mark); }
  [[nodiscard]] std::string where(JobId id) { return whereabouts(job(id), cluster.cluster()); }
  [[nodiscard]] CpuCaps caps() { return *cluster.read_cpu_caps("normal"); }
  [[nodiscard]] std::shared_ptr<const Status> status() const { return board_.latest(); }
  [[nodiscard]] const Table& table() const { return placer_.table(); }
  [[nodiscard]] std::int64_t update_calls() const { return update_calls_; }

 private:
  Snapshot read(ReadPlan plan, Time now) override;
  std::optional<Job> read_job(JobId id) override;
  UpdateOutcome update_job(const JobChange& change) override;
  std::optional<CpuCaps> read_cpu_caps(const std::string& qos) override;
  void set_cpu_caps(const std::string& qos, CpuCaps caps) override;
  bool is_active() override;
  Time now() override { return cluster.now() + clock_skew_s; }
  void publish(const Table& table) override;

  /// Does `effect`, or `part` of it, or neither, as fate has it.
  void pass(Call call, const std::function<void()>& effect, const std::function<void()>& part = {});
  void advance_cluster(Time time);
  void run_graph();

  StatusBoard board_;
  Placer placer_;
  std::multimap<Time, std::function<void()>> late_writes_;
  std::int64_t update_calls_ = 0;
  Time began_at_;
  Time started_at_ = 0;
  bool dying_ = false;
  std::unique_ptr<Graph> graph_;
};

}  // namespace sjp::test
