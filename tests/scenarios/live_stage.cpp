#include <filesystem>

#include "io/slurm/slurm.hpp"
#include "io/table_file/table_file.hpp"
#include "tests/actors/support/world.hpp"
#include "tests/live/support/cluster.hpp"
#include "tests/scenarios/stage.hpp"

namespace sjp::test {
namespace {

constexpr const char* table_path = "/run/sjp/table";

class LiveStage final : public Stage, TableSink {
 public:
  explicit LiveStage(bool accounting)
      : cluster_({.machine = small_machine(), .dbd = accounting, .hook = true}) {
    std::filesystem::create_directories("/run/sjp");
    if (accounting) live::run("sacctmgr -iQ add qos flex-normal");
  }

  void start_sjp(const Settings& settings) override {
    std::filesystem::remove(table_path);
    graph_.emplace(Ports{*daemons_slurm_, calendar_, this, &journal_}, settings);
    await("the first table", [] { return std::filesystem::exists(table_path); });
  }
  CommandResult stop_sjp() override {
    CommandResult result = graph_->stop();
    graph_.reset();
    return result;
  }
  void kill_sjp() override { graph_.reset(); }
  Table table() override { return TableReader().read(table_path); }
  MemoryJournal& journal() override { return journal_; }
  Controller& controller() override { return *tests_slurm_; }
  Time now() override { return calendar_.now(); }

  void await(const std::string& what, const std::function<bool()>& condition) override {
    live::await(what, condition);
  }

  JobId submit(const Sbatch& job) override {
    std::string flags = "-c" + std::to_string(job.cpus) + " --mem=" + std::to_string(job.mem_gb) +
                        "G -t" + std::to_string(job.limit_s / minute_s);
    if (!job.partition.empty()) flags += " -p " + job.partition;
    if (!job.node.empty()) flags += " -w " + job.node;
    if (job.array_tasks > 1) flags += " --array=0-" + std::to_string(job.array_tasks - 1);
    return parse_job_id(live::submit(flags)).value();
  }
  void cancel(JobId job) override { live::run("scancel " + to_string(job)); }
  void drain(const std::string& node) override {
    live::run("scontrol update state=drain reason=test nodename=" + node);
  }
  void reserve(const std::string& node, std::int32_t cpus, Seconds begins_in_s) override {
    live::run("scontrol create reservation users=daemon duration=1-0 nodes=" + node +
              " starttime=now+" + std::to_string(begins_in_s) +
              (cpus < 16 ? " corecnt=" + std::to_string(cpus) : ""));
  }

 private:
  void publish(const Table& table) override { writer_.write(table); }

  live::Cluster cluster_;
  std::shared_ptr<Controller> tests_slurm_ = connect_slurm();
  std::shared_ptr<Controller> daemons_slurm_ = connect_slurm();
  WallCalendar calendar_;
  TableWriter writer_{table_path};
  MemoryJournal journal_;
  std::optional<Graph> graph_;
};

}  // namespace

std::unique_ptr<Stage> make_stage(bool accounting) {
  return std::make_unique<LiveStage>(accounting);
}

}  // namespace sjp::test
