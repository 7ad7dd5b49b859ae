// What a snapshot costs sjpd, against what fetching it costs libslurm. The fetch is from a real
// slurmctld, whose jobs are held: runnable ones would take an hour to submit. Held jobs give the
// decisions nothing to do, so those are timed on a synthetic busy state of the same size.
#include <slurm/slurm.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <cstdio>
#include <ctime>
#include <random>

#include "io/slurm/slurm.hpp"
#include "io/table_file/table_file.hpp"
#include "model/daemon/queue_diff.hpp"
#include "model/edit/manual_edits.hpp"
#include "model/pending/pin_expiry.hpp"
#include "model/pending/recheck.hpp"
#include "model/pending/starvation.hpp"
#include "model/util/strings.hpp"
#include "tests/live/support/cluster.hpp"
#include "tests/support/capped_rack.hpp"
#include "tests/support/knob.hpp"

using namespace sjp;
using namespace sjp::test;

namespace {

constexpr const char* machine = R"(
NodeName=slim[1-5000] CPUs=64 RealMemory=262144
NodeName=fat[1-5000] CPUs=64 RealMemory=1048576
PartitionName=slim Nodes=slim[1-5000] Default=YES
PartitionName=fat Nodes=fat[1-5000]
SchedulerParameters=bf_interval=600,sched_interval=600,defer
)";

struct Cost {
  double wall_ms = 1e18;
  double cpu_ms = 1e18;
};

constexpr int tries = 5;

/// The least of the tries, each after `prepare`.
Cost cost_of(const std::function<void()>& work, const std::function<void()>& prepare = [] {}) {
  Cost least;
  for (int round = 0; round < tries; ++round) {
    prepare();
    const auto wall = std::chrono::steady_clock::now();
    const std::clock_t cpu = std::clock();
    work();
    const std::chrono::duration<double, std::milli> took = std::chrono::steady_clock::now() - wall;
    least.wall_ms = std::min(least.wall_ms, took.count());
    least.cpu_ms =
        std::min(least.cpu_ms, 1e3 * static_cast<double>(std::clock() - cpu) / CLOCKS_PER_SEC);
  }
  return least;
}

void submit_held(std::uint64_t jobs) {
  std::string script = "#!/bin/sh\ntrue\n";
  std::string folder = "/run/rig/work";
  std::string variable = "A=1";
  std::array<char*, 2> environment = {variable.data(), nullptr};
  job_desc_msg_t job;
  slurm_init_job_desc_msg(&job);
  job.script = script.data();
  job.work_dir = folder.data();
  job.environment = environment.data();
  job.env_size = 1;
  job.user_id = geteuid();
  job.group_id = getegid();
  job.priority = 0;
  for (std::uint64_t count = 0; count < jobs; ++count) {
    submit_response_msg_t* reply = nullptr;
    if (slurm_submit_batch_job(&job, &reply) != SLURM_SUCCESS) throw Error(slurm_strerror(errno));
    slurm_free_submit_response_response_msg(reply);
  }
}

void fetch(bool with_jobs) {
  node_info_msg_t* nodes = nullptr;
  job_info_msg_t* jobs = nullptr;
  if (slurm_load_node(0, &nodes, SHOW_ALL) != SLURM_SUCCESS ||
      (with_jobs && slurm_load_jobs(0, &jobs, SHOW_ALL | SHOW_DETAIL) != SLURM_SUCCESS)) {
    throw Error(slurm_strerror(errno));
  }
  slurm_free_node_info_msg(nodes);
  slurm_free_job_info_msg(jobs);
}

/// On a busy machine the wall time flatters us, so the processor time of both ends caps it.
Cost fetch_cost(bool with_jobs) {
  const auto controller_ms = [] {
    const std::string ticks = live::run("awk '{print $14 + $15}' /proc/$(rig pid slurmctld)/stat");
    return 1e3 * parse_number<double>(ticks).value() / static_cast<double>(sysconf(_SC_CLK_TCK));
  };
  const double before_ms = controller_ms();
  Cost cost = cost_of([with_jobs] { fetch(with_jobs); });
  cost.wall_ms = std::min(cost.wall_ms, cost.cpu_ms + (controller_ms() - before_ms) / tries);
  return cost;
}

/// Nodes are filled until a job does not fit, with half of the jobs at most. The rest wait.
Rack busy_rack(const Cluster& cluster, std::uint64_t jobs) {
  Rack rack;
  rack.cluster = cluster;
  rack.states.resize(cluster.nodes.size());
  std::mt19937 random(1);
  const auto draw = [&random] {
    const auto cpus = static_cast<std::int32_t>(4U << (random() % 4));
    Request request = ask(cpus, cpus * (gb << (random() % 4)));
    request.uid += static_cast<std::uint32_t>(random() % 500);
    request.admin_comment = "sjp:skipped=no room";
    return request;
  };
  for (NodeIndex node = 0; node < cluster.nodes.size(); ++node) {
    while (rack.queue.jobs.size() < jobs / 2) {
      const Request request = draw();
      Tres after = rack.states[node].allocated;
      after += {.cpus = request.cpus_per_task, .mem_mb = request.memory->mb};
      if (!cluster.nodes[node].capacity.covers(after)) break;
      rack.run(cluster.nodes[node].name, request);
    }
  }
  while (rack.queue.jobs.size() < jobs) {
    rack.enqueue(draw(), static_cast<std::uint32_t>(random() % 10000));
  }
  return rack;
}

/// Prints each step, and returns the milliseconds for new nodes alone and for a whole snapshot.
std::pair<double, double> time_decisions(const Rack& rack) {
  const Sighting before{rack.snapshot(), rack.table()};
  Snapshot new_nodes = before.snapshot;
  NodeStates states = rack.states;
  states[0].allocated = {};
  new_nodes.nodes = std::make_shared<const NodeStates>(states);
  Snapshot whole = new_nodes;
  whole.queue = rack.snapshot().queue;
  const Table first = build_table(before.snapshot, rack.settings, {});
  const Table table{build_table(whole, rack.settings, first)};
  TableWriter writer("/run/rig/bench-table");
  ManualEdits manual_edits;

  const auto step = [](
                        const char* name, const std::function<void()>& work,
                        const std::function<void()>& prepare = [] {}) {
    const double cpu_ms = cost_of(work, prepare).cpu_ms;
    std::printf("  %-28s %8.1f ms\n", name, cpu_ms);
    return cpu_ms;
  };
  const double each_ms = step("write the table", [&] { writer.write(table); }) +
                         step("sample", [&] { (void)sample_of(whole, table); });
  const double nodes_ms =
      step("table, for new nodes", [&] { (void)build_table(new_nodes, rack.settings, first); });
  double whole_ms =
      step("table, for a new queue", [&] { (void)build_table(whole, rack.settings, first); });
  whole_ms += step(
      "people's changes", [&] { manual_edits.see(whole.queue); },
      [&] { manual_edits.see(before.snapshot.queue); });
  whole_ms += step("journal's events", [&] { (void)job_events(&before, {whole, table}, 0); });
  whole_ms += step("pins", [&] { (void)release_pins(whole, table, rack.now); });
  whole_ms += step("starvation", [&] { (void)widen_starved(whole, table, rack.now); });
  whole_ms += step("recheck", [&] { (void)recheck(whole, table, {}, true, 600, rack.now); });
  return {each_ms + nodes_ms, each_ms + whole_ms};
}

/// One user's jobs wait behind a cap on an idle machine, and each read of the queue is a new list.
void time_lending(const Cluster& cluster, std::uint64_t jobs) {
  CappedRack rack;
  rack.cluster.nodes = cluster.nodes;
  rack.cluster.partitions = cluster.partitions;
  rack.states.resize(cluster.nodes.size());
  rack.set_up();
  std::mt19937 random(1);
  for (std::uint64_t count = 0; count < jobs; ++count) {
    const auto cpus = static_cast<std::int32_t>(1U << (random() % 4));
    rack.capped(CappedRack::mine(cpus, cpus), static_cast<std::uint32_t>(random() % 10000));
  }
  const Table table = rack.table();
  const auto time_round = [&](const char* name, const std::function<void(Lending&)>& prepare) {
    Lending lending;
    Snapshot snapshot;
    LoanReport report;
    std::size_t loans = 0;
    const Cost cost =
        cost_of([&] { loans = lending.decide({snapshot, table, 600, &report}).changes.size(); },
                [&] {
                  prepare(lending);
                  snapshot = rack.snapshot();
                  report = {};
                });
    std::printf("  %-28s %8.1f ms, for %zu loans\n", name, cost.cpu_ms, loans);
  };
  std::printf("%ju capped jobs, with lending on:\n", std::uintmax_t{jobs});
  time_round("the first round", [](Lending& lending) { lending = {}; });
  time_round("a later round", [](Lending&) {});
}

void measure(std::uint64_t jobs) {
  const live::Cluster cluster({.machine = machine, .cloud = true, .sjpd = "observe"});
  live::run("rig stop sjpd");
  const auto slurm = connect_slurm();
  submit_held(jobs);

  const Cost nodes = fetch_cost(false);
  const Cost whole = fetch_cost(true);
  Snapshot snapshot = slurm->read({.queue = true}, 0);
  const Cost read = cost_of([&] { snapshot = slurm->read({.queue = true}, 0); },
                            [] {
                              submit_held(1);
                              live::run("scontrol update nodename=fat1 comment=$RANDOM");
                            });
  const double convert_ms = std::max(read.cpu_ms - whole.cpu_ms, 0.0);

  std::printf("%zu nodes, %zu jobs; our processor time:\n  %-28s %8.1f ms\n",
              snapshot.cluster->nodes.size(), snapshot.queue->jobs.size(), "convert the replies",
              convert_ms);
  const Rack rack = busy_rack(*snapshot.cluster, jobs);
  const auto [nodes_ms, whole_ms] = time_decisions(rack);
  std::printf("nodes alone: %.1f ms of ours, %.1f ms to fetch = %.2f\n", nodes_ms, nodes.wall_ms,
              nodes_ms / nodes.wall_ms);
  std::printf("with the queue and every decision: %.0f ms of ours, %.0f ms to fetch = %.2f\n",
              whole_ms + convert_ms, whole.wall_ms, (whole_ms + convert_ms) / whole.wall_ms);

  time_lending(*snapshot.cluster, knob("SJP_CAPPED_JOBS", 50'000));

  live::run("rig start sjpd");
  for (int round = 0; round < 3; ++round) {
    submit_held(1);
    live::await("sjpd to read the queue",
                [] { return live::attempt("sjpctl recheck").has("enforce"); });
  }
  std::printf(
      "sjpd's peak memory: %s MB\n",
      live::run("awk '/VmHWM/ {print int($2 / 1024)}' /proc/$(rig pid sjpd)/status").c_str());
}

}  // namespace

int main() {
  try {
    measure(knob("SJP_JOBS", 100'000));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "snapshot_bench: %s\n", error.what());
    return 1;
  }
}
