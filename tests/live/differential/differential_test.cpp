// Gives seeded scenarios to a real slurmctld and to the simulator, and compares which jobs start,
// on which nodes, and their priorities. SJP_SCENARIOS lists the seeds to run.
//
// A reservation of every node holds the queue back until priorities have been calculated once.
// It is deleted just after a backfill cycle, so that the main pass is the first to see the queue.
#include <boost/test/unit_test.hpp>

#include <fstream>
#include <iostream>
#include <map>
#include <numeric>

#include "io/slurm/slurm.hpp"
#include "io/slurm_conf/slurm_conf.hpp"
#include "io/text/text_input.hpp"
#include "io/traces/sacctmgr.hpp"
#include "model/util/strings.hpp"
#include "sim/replay/port/controller.hpp"
#include "tests/live/differential/puzzle.hpp"
#include "tests/live/support/cluster.hpp"
#include "tests/support/skip.hpp"

namespace sjp::test {
namespace {

constexpr int speed = 20;

/// What became of one job, or of one task of an array.
struct Fate {
  bool is_rejected = true;
  /// Before anything started. `sprio` gives one for each partition, and the simulator shows one.
  std::vector<std::int64_t> priorities = {0};
  Names nodes;

  [[nodiscard]] std::string text() const {
    return is_rejected ? "rejected" : nodes.empty() ? "waits" : join(nodes);
  }
};

/// The real run, with the times that the simulated one must keep to.
struct Real {
  SlurmConf conf;
  Accounting accounting;
  /// Of the running jobs their starts, and then of the queued ones their submissions.
  std::vector<Time> times;
  Time calculated_at = 0;
  Time opened_at = 0;
  Time read_at = 0;
  std::vector<Fate> fates;
};

Time number_from(const std::string& command) {
  return parse_number<Time>(trim(live::run(command))).value();
}

Time cluster_time() { return number_from("date +%s"); }

void await_backfill_cycle() {
  const std::string cycles = "sdiag | sed -n '/^Backfilling/,$s/.*Total cycles: *//p'";
  const Time before = number_from(cycles);
  // A cycle runs only after a change, and only while a job waits that its throttle lets start.
  live::run("scontrol update nodename=n1 comment=" + std::to_string(before));
  live::await("a backfill cycle", [&] {
    return number_from(cycles) > before ||
           live::run("squeue -h -t PD -o %r | sed /JobArrayTaskLimit/d").empty();
  });
}

Time await_priority_calculation() {
  const auto usage = [] { return live::run("sshare -n -o RawUsage -A root | head -1"); };
  const std::string before = usage();
  live::await("a calculation of priorities", [&] { return usage() != before; });
  // The time of the calculation itself, which its state file holds as its first eight bytes.
  return number_from(
      "echo $((16#$(od -An -N8 -tx1 $(find /run/rig -name priority_last_decay_ran) | tr -d ' ')))");
}

/// Zero for a job that is rejected.
std::vector<JobId> submit_all(const std::vector<PuzzleJob>& jobs) {
  std::string script;
  for (const PuzzleJob& job : jobs) {
    script += "sbatch --parsable -o /dev/null --uid=" + job.user + " " + sbatch_flags(job) +
              " --wrap 'exec sleep 9d' 2>/dev/null || echo 0\n";
  }
  std::vector<JobId> ids;
  for (const std::string& line : split(live::run(script), '\n')) {
    ids.push_back(parse_job_id(line).value());
  }
  return ids;
}

Names nodes_of(const Cluster& cluster, const Job& job) {
  Names nodes;
  for (const NodeAllocation& share : job.detail->shares)
    nodes.push_back(cluster.nodes[share.node].name);
  return nodes;
}

JobId task_of(JobId id, const PuzzleJob& job, std::int32_t task) {
  return {id.number, job.request.array ? static_cast<std::uint32_t>(task) : JobId::no_task};
}

void await_standstill() {
  // Under a cap on the jobs tested, each cycle gets further than the last. Victims take time to
  // end.
  const std::string unsettled = "squeue -h -r -t PD,CG -o '%i %t' -S i";
  for (std::string before;
       before != live::run(unsettled) || before.find("CG") != std::string::npos;) {
    before = live::run(unsettled);
    await_backfill_cycle();
  }
}

Real run_on_slurm(const Puzzle& puzzle) {
  // Real nodes, since jobs on nodes that never boot add nothing to fair-share usage.
  std::ofstream gres("/run/rig/gres.conf");
  const Cluster machine = parse_slurm_conf(puzzle.machine).cluster;
  for (const Node& node : machine.nodes) {
    if (node.capacity.gpus == 0) continue;
    gres << "NodeName=" << node.name
         << " Name=gpu Type=" << machine.gres.at(node.capacity.gres[0] > 0 ? 0 : 1).substr(4)
         << " File=/dev/null,/dev/zero\n";
  }
  gres.close();
  const live::Cluster cluster(
      {.machine = puzzle.machine, .conf = puzzle.policy, .dbd = true, .speed = speed});
  live::run("sacctmgr -iQ add qos high " + puzzle.high_qos +
            " && sacctmgr -iQ modify account a1,a2 set qos+=high "
            "defaultqos=normal && sacctmgr -iQ modify account a1 set fairshare=2");
  const std::shared_ptr<Controller> slurm = connect_slurm();
  // The libslurm of 24.11 cannot be set up twice, so the first controller keeps it open.
  static const std::shared_ptr<Controller> first = slurm;
  const auto read = [&] { return slurm->read({.queue = true, .accounting = true}, 0); };

  const std::vector<JobId> running = submit_all(puzzle.running);
  BOOST_REQUIRE_MESSAGE(std::ranges::count(running, JobId{}) == 0, "Slurm refused a running job");
  live::await("jobs to start", [] { return live::run("squeue -h -t PD").empty(); });
  live::run(
      "scontrol create reservation reservationname=gate nodes=ALL users=root starttime=now "
      "duration=5-0 flags=ignore_jobs");
  const std::vector<JobId> queued = submit_all(puzzle.queued);
  Real real = {.conf = read_slurm_conf(live::run("echo $SLURM_CONF"))};
  const Snapshot before = read();
  real.calculated_at = await_priority_calculation();
  std::map<std::string, std::vector<std::int64_t>> priorities;
  for (const std::string& line : split(live::run("sprio -h -o '%i %Y'"), '\n')) {
    priorities[split(line, ' ').at(0)].push_back(
        parse_number<Time>(split(line, ' ').at(1)).value());
  }
  await_backfill_cycle();
  real.opened_at = number_from("scontrol delete reservation=gate && date +%s");
  await_standstill();
  const Snapshot after = read();
  real.read_at = cluster_time();

  Names warnings;
  const std::string qos = live::run("sacctmgr -P show qos");
  real.accounting = {read_qos(TextInput::of_bytes("qos", qos), warnings),
                     after.accounting->associations};
  real.conf.cluster.version = after.cluster->version;
  for (const JobId id : running) real.times.push_back(before.queue->find(id)->detail->start_at);
  for (std::size_t at = 0; at < queued.size(); ++at) {
    const Job* const job = before.queue->find(queued[at]);
    real.times.push_back(job != nullptr ? job->detail->submit_at : real.times.back());
    for (std::int32_t task = 0; task < puzzle.queued[at].tasks; ++task) {
      const Job* const later = after.queue->find(task_of(queued[at], puzzle.queued[at], task));
      real.fates.push_back(
          job == nullptr ? Fate{}
                         : Fate{false, priorities[to_string(job->id)],
                                later != nullptr ? nodes_of(*after.cluster, *later) : Names()});
    }
  }
  return real;
}

std::vector<Fate> run_simulated(const Puzzle& puzzle, const Real& real) {
  SimulatedController controller(
      real.conf, real.accounting,
      {.start_at = real.calculated_at - (100 * real.conf.priority.calc_period_s)});
  std::vector<std::size_t> order(real.times.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t at) { return real.times[at]; });
  Reservation gate = {.name = "gate"};
  for (NodeIndex node = 0; node < real.conf.cluster.nodes.size(); ++node) {
    gate.parts.push_back({node, no_cap});
  }
  std::map<std::size_t, JobId> ids;
  for (const std::size_t at : order) {
    const bool is_queued = at >= puzzle.running.size();
    const PuzzleJob& job =
        is_queued ? puzzle.queued[at - puzzle.running.size()] : puzzle.running[at];
    controller.advance_to(real.times[at]);
    if (is_queued) controller.add_reservation(gate);
    try {
      const JobId id = controller.submit({.request = job.request,
                                          .user = job.user,
                                          .nice = job.nice,
                                          .array_tasks = job.tasks,
                                          .throttle = job.throttle});
      if (is_queued) ids[at - puzzle.running.size()] = id;
    } catch (const Rejected&) {
      BOOST_REQUIRE(is_queued);
    }
  }
  std::vector<std::optional<JobId>> tasks;
  for (std::size_t at = 0; at < puzzle.queued.size(); ++at) {
    for (std::int32_t task = 0; task < puzzle.queued[at].tasks; ++task)
      tasks.push_back(ids.contains(at) ? std::optional(task_of(ids[at], puzzle.queued[at], task))
                                       : std::nullopt);
  }
  std::vector<Fate> fates;
  fates.reserve(tasks.size());
  controller.advance_to(real.calculated_at);
  for (const auto& id : tasks)
    fates.push_back(id ? Fate{false, {controller.read_job(*id)->priority}} : Fate{});
  controller.advance_to(real.opened_at);
  controller.remove_reservation("gate");
  controller.advance_to(real.read_at);
  for (std::size_t at = 0; at < tasks.size(); ++at) {
    const std::optional<Job> job = tasks[at] ? controller.read_job(*tasks[at]) : std::nullopt;
    if (job) fates[at].nodes = nodes_of(controller.cluster(), *job);
  }
  return fates;
}

struct Tally {
  int jobs = 0;
  int started = 0;
  int same_start = 0;
  int same_nodes = 0;
  int same_priority = 0;
};

void compare(std::uint64_t seed, Tally& tally) {
  const Puzzle puzzle = draw_puzzle(seed);
  const Real real = run_on_slurm(puzzle);
  const std::vector<Fate> simulated = run_simulated(puzzle, real);
  std::string report =
      puzzle.machine + join(puzzle.policy, " ") + "\nhigh: " + puzzle.high_qos + '\n';
  std::vector<const PuzzleJob*> jobs;
  for (const PuzzleJob& job : puzzle.queued)
    jobs.insert(jobs.end(), static_cast<std::size_t>(job.tasks), &job);
  for (const PuzzleJob& job : puzzle.running) report += "  running: " + sbatch_flags(job) + '\n';
  bool differs = false;
  for (std::size_t at = 0; at < simulated.size(); ++at) {
    const Fate& ours = simulated[at];
    const Fate& slurms = real.fates[at];
    const auto distance = [&](std::int64_t other) { return std::abs(other - ours.priorities[0]); };
    BOOST_REQUIRE(!slurms.priorities.empty());
    const std::int64_t nearest = std::ranges::min(slurms.priorities, {}, distance);
    const bool same_priority = distance(nearest) <= 1;
    ++tally.jobs;
    tally.started += static_cast<int>(!slurms.nodes.empty());
    tally.same_start += static_cast<int>(ours.is_rejected == slurms.is_rejected &&
                                         ours.nodes.empty() == slurms.nodes.empty());
    tally.same_nodes += static_cast<int>(ours.text() == slurms.text());
    tally.same_priority += static_cast<int>(same_priority);
    const bool agrees = same_priority && ours.text() == slurms.text();
    differs = differs || !agrees;
    report += (agrees ? "  " : "! ") + jobs[at]->user + " " + sbatch_flags(*jobs[at]) + ": Slurm " +
              std::to_string(nearest) + " " + slurms.text() + ", we " +
              std::to_string(ours.priorities[0]) + " " + ours.text() + '\n';
  }
  if (differs) std::cout << "Seed " << seed << " differs:\n" << report;
}

}  // namespace

BOOST_AUTO_TEST_CASE(the_simulator_starts_the_jobs_that_slurm_starts, *needs_root()) {
  const char* const asked = std::getenv("SJP_SCENARIOS");
  Tally tally;
  for (const std::string& seed : split(asked != nullptr ? asked : "1 2 3", ' ')) {
    compare(parse_number<std::uint64_t>(seed).value(), tally);
  }
  std::cout << "Tally: " << tally.jobs << " jobs, " << tally.started << " started, "
            << tally.same_start << " agree on starting, " << tally.same_nodes << " also on nodes, "
            << tally.same_priority << " on priority\n";
  BOOST_CHECK_GT(tally.started, tally.jobs / 5);
  BOOST_CHECK_GE(tally.same_nodes, tally.jobs * 0.95);
  BOOST_CHECK_GE(tally.same_priority, tally.jobs * 0.95);
}

}  // namespace sjp::test
