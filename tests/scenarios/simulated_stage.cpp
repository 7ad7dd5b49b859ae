#include "tests/actors/support/world.hpp"
#include "tests/scenarios/stage.hpp"

namespace sjp::test {
namespace {

class SimulatedStage final : public Stage {
 public:
  void start_sjp(const Settings& settings) override {
    world_.settings = settings;
    world_.start();
  }
  CommandResult stop_sjp() override { return world_.stop(); }
  void kill_sjp() override { world_.kill(); }
  Table table() override { return world_.table(); }
  MemoryJournal& journal() override { return world_.journal; }
  Controller& controller() override { return world_.cluster; }
  Time now() override { return world_.cluster.now(); }

  void await(const std::string& what, const std::function<bool()>& condition) override {
    try {
      world_.run_until(condition, 90);
    } catch (const Error&) {
      throw Error("timed out waiting for " + what);
    }
  }

  JobId submit(const Sbatch& job) override {
    Request request = ask(job.cpus, job.mem_gb * gb);
    request.time_limit_s = job.limit_s;
    if (!job.partition.empty()) request.partitions = {job.partition};
    if (!job.node.empty()) request.nodelist = {job.node};
    return world_.submit(request, unlimited, job.array_tasks);
  }
  void cancel(JobId job) override { world_.cluster.cancel(job); }
  void drain(const std::string& node) override {
    world_.cluster.set_node_condition(index_of(node), NodeCondition::unavailable);
  }
  void reserve(const std::string& node, std::int32_t cpus, Seconds begins_in_s) override {
    world_.cluster.add_reservation({.name = "on_" + node,
                                    .start_at = now() + begins_in_s,
                                    .end_at = now() + begins_in_s + day_s,
                                    .parts = {{index_of(node), cpus}}});
  }

 private:
  static NodeIndex index_of(const std::string& node) {
    return static_cast<NodeIndex>(node[1] - '1');
  }

  World world_;
};

}  // namespace

std::unique_ptr<Stage> make_stage(bool) { return std::make_unique<SimulatedStage>(); }

}  // namespace sjp::test
