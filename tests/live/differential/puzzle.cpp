#include "tests/live/differential/puzzle.hpp"

#include <algorithm>
#include <array>

#include "io/slurm_conf/slurm_conf.hpp"
#include "model/util/strings.hpp"
#include "sim/lab/workloads/draws.hpp"

namespace sjp::test {
namespace {

using std::to_string;

int between(Draws& draws, int least, int most) {
  const int choices = most - least + 1;
  return least + static_cast<int>(draws.below(static_cast<std::size_t>(choices)));
}

bool chance(Draws& draws, double share) { return draws.uniform() < share; }

std::string draw_nodes(Draws& draws, int count) {
  const int threads = chance(draws, 0.25) ? 2 : 1;
  const bool has_weights = chance(draws, 0.3);
  std::string lines;
  for (int first = 1; first <= count;) {
    const int last = std::min(first + between(draws, 0, 3), count);
    const int cpus = draws.one_of(std::array{8, 16, 16, 32});
    lines += "NodeName=n[" + to_string(first) + "-" + to_string(last) + "] CPUs=" + to_string(cpus);
    lines += " Sockets=2 CoresPerSocket=" + to_string(cpus / 2 / threads);
    lines += " ThreadsPerCore=" + to_string(threads);
    lines += " RealMemory=" + to_string(cpus * draws.one_of(std::array{2000, 4000, 8000}));
    lines += first == 1 || chance(draws, 0.4) ? " Features=red" : " Features=blue";
    if (has_weights) lines += " Weight=" + to_string(between(draws, 1, 2));
    if (chance(draws, 0.35)) lines += chance(draws, 0.5) ? " Gres=gpu:old:2" : " Gres=gpu:new:2";
    lines += '\n';
    first = last + 1;
  }
  return lines;
}

std::string draw_partitions(Draws& draws, int nodes) {
  const int cut = between(draws, 2, nodes - 2);
  std::vector ranges = {std::pair(1, chance(draws, 0.25) ? nodes : cut), std::pair(cut + 1, nodes)};
  if (chance(draws, 0.5)) ranges.emplace_back(between(draws, 1, cut), between(draws, cut, nodes));
  std::string lines;
  int number = 0;
  for (const auto& [first, last] : ranges) {
    lines += "PartitionName=p" + to_string(++number);
    lines += " Nodes=n[" + to_string(first) + "-" + to_string(last) + "] DefMemPerCPU=1000";
    lines += " PriorityTier=" + to_string(between(draws, 1, 3));
    lines += " PriorityJobFactor=" + to_string(number);
    if (number == 1) lines += " Default=YES";
    if (chance(draws, 0.1)) lines += " LLN=YES";
    lines += '\n';
  }
  return lines;
}

Names draw_policy(Draws& draws) {
  const auto weight = [&draws] { return to_string(draws.one_of(std::array{0, 500, 3000})); };
  // The intervals are those that the test's steps are timed by.
  std::string parameters = "SchedulerParameters=batch_sched_delay=0,bf_interval=20";
  parameters += draws.one_of(std::array{"", "", "", "", ",bf_window=120", ",bf_one_resv_per_job",
                                        ",bf_max_job_user=4", ",bf_resolution=600"});
  return {parameters,
          "PriorityCalcPeriod=3",
          "MessageTimeout=1000",
          "SelectTypeParameters=CR_Core_Memory",
          "GresTypes=gpu",
          "AccountingStorageTRES=gres/gpu",
          "EnforcePartLimits=NO",
          "PriorityType=priority/multifactor",
          "PriorityMaxAge=0-10",
          "PriorityWeightAge=1000",
          "PriorityWeightFairshare=" + weight(),
          "PriorityWeightJobSize=" + weight(),
          "PriorityWeightPartition=" + weight(),
          "PriorityWeightQOS=" + weight(),
          "PriorityWeightTRES=CPU=" + weight() + ",Mem=" + weight()};
}

void draw_preemption_and_caps(Draws& draws, Puzzle& puzzle) {
  puzzle.high_qos = "priority=10";
  if (chance(draws, 0.3)) {
    const bool by_qos = chance(draws, 0.5);
    puzzle.policy.emplace_back(by_qos ? "PreemptType=preempt/qos"
                                      : "PreemptType=preempt/partition_prio");
    puzzle.policy.emplace_back(chance(draws, 0.5) ? "PreemptMode=CANCEL" : "PreemptMode=REQUEUE");
    if (by_qos) puzzle.high_qos += " preempt=normal";
  }
  if (chance(draws, 0.4)) {
    puzzle.high_qos +=
        draws.one_of(std::array{" MaxJobsPU=1", " MaxTRESPU=cpu=8", " GrpTRES=mem=20000",
                                " GrpTRES=gres/gpu=1", " GrpJobs=2", " GrpTRESRunMins=cpu=3000"});
  }
}

PuzzleJob draw_job(Draws& draws) {
  return {.user = draws.one_of(std::array{"alice", "bob", "carol"}),
          .request = {.time_limit_s = minute_s * draws.one_of(std::array{25, 40, 55, 90, 170, 300,
                                                                         700, 2000})}};
}

void draw_running(Draws& draws, const Cluster& cluster, Puzzle& puzzle) {
  for (NodeIndex index = 0; index < cluster.nodes.size(); ++index) {
    const Node& node = cluster.nodes[index];
    const auto home = std::ranges::find_if(cluster.partitions, [index](const Partition& one) {
      return std::ranges::count(one.nodes, index) > 0;
    });
    for (int jobs = draws.one_of(std::array{0, 1, 1, 2}); jobs > 0; --jobs) {
      PuzzleJob job = draw_job(draws);
      job.request.partitions = {home->name};
      job.request.nodelist = {node.name};
      job.request.cpus_per_task = between(draws, 1, node.capacity.cpus / 2);
      job.request.memory = Memory{.mb = node.capacity.mem_mb * between(draws, 1, 5) / 10};
      puzzle.running.push_back(job);
    }
  }
}

void draw_size(Draws& draws, Request& request) {
  const int cpus = draws.one_of(std::array{1, 1, 2, 3, 4, 4, 6, 8, 12, 16});
  const double kind = draws.uniform();
  if (kind < 0.45) {
    request.cpus_per_task = cpus;
  } else if (kind < 0.7) {
    request.tasks = cpus;
    request.min_nodes = request.max_nodes = 1;
  } else if (kind < 0.85) {
    request.tasks = cpus + between(draws, 0, 8);
  } else {
    request.min_nodes = request.max_nodes = 2;
    if (chance(draws, 0.5)) {
      request.tasks_per_node = std::min(cpus, 8);
    } else {
      request.tasks = 2 + cpus;
    }
  }
  if (chance(draws, 0.5)) {
    request.memory = Memory{.mb = 1000L * between(draws, 1, 24)};
  } else if (chance(draws, 0.6)) {
    request.memory = Memory{.mb = draws.one_of(std::array{500, 2000, 3000}), .per_cpu = true};
  }
}

PuzzleJob draw_queued(Draws& draws, const Cluster& cluster) {
  PuzzleJob job = draw_job(draws);
  Request& request = job.request;
  draw_size(draws, request);
  const Partition& first = draws.one_of(cluster.partitions);
  for (const Partition& partition : cluster.partitions) {
    if (&partition == &first || chance(draws, 0.3)) request.partitions.push_back(partition.name);
  }
  const Node& node = cluster.nodes[draws.one_of(first.nodes)];
  if (request.min_nodes <= 1 && chance(draws, 0.2)) request.nodelist = {node.name};
  if (node.capacity.gpus > 0 && chance(draws, 0.4)) {
    request.gpus = 1;
    if (chance(draws, 0.5))
      request.gres = {{cluster.gres.at(node.capacity.gres[0] > 0 ? 0 : 1), 1}};
  }
  request.array = chance(draws, 0.1);
  if (request.array) job.tasks = between(draws, 2, 4);
  if (request.array && chance(draws, 0.4)) job.throttle = between(draws, 1, 2);
  if (chance(draws, 0.1)) request.constraint = node.features[0];
  request.exclusive = chance(draws, 0.05);
  if (chance(draws, 0.25)) request.qos = "high";
  if (chance(draws, 0.15)) job.nice = between(draws, 1, 400);
  return job;
}

}  // namespace

Puzzle draw_puzzle(std::uint64_t seed) {
  Draws draws(seed);
  const int nodes = between(draws, 4, 9);
  Puzzle puzzle = {.machine = draw_nodes(draws, nodes)};
  puzzle.machine += draw_partitions(draws, nodes);
  puzzle.policy = draw_policy(draws);
  draw_preemption_and_caps(draws, puzzle);
  const Cluster cluster = parse_slurm_conf(puzzle.machine).cluster;
  draw_running(draws, cluster, puzzle);
  for (int jobs = 3 * nodes; jobs > 0; --jobs) puzzle.queued.push_back(draw_queued(draws, cluster));
  return puzzle;
}

std::string sbatch_flags(const PuzzleJob& job) {
  const Request& request = job.request;
  Names flags = {"-p " + join(request.partitions),
                 "-t " + to_string(request.time_limit_s.value() / minute_s)};
  const auto add = [&flags](const std::string& flag, std::int64_t value) {
    if (value != 0) flags.push_back(flag + to_string(value));
  };
  add("-N", request.min_nodes);
  add("-n", request.tasks);
  add("-c", request.cpus_per_task);
  add("--ntasks-per-node=", request.tasks_per_node);
  add("--gres=" + (request.gres.empty() ? "gpu" : request.gres[0].name) + ":", request.gpus);
  if (request.array) add("--array=0-", job.tasks - 1);
  if (job.throttle > 0) flags.back() += "%" + to_string(job.throttle);
  add("--nice=", job.nice);
  if (request.memory)
    add(request.memory->per_cpu ? "--mem-per-cpu=" : "--mem=", request.memory->mb);
  if (!request.nodelist.empty()) flags.push_back("-w " + join(request.nodelist));
  if (!request.constraint.empty()) flags.push_back("-C " + request.constraint);
  if (!request.qos.empty()) flags.push_back("-q " + request.qos);
  if (request.exclusive) flags.emplace_back("--exclusive");
  return join(flags, " ");
}

}  // namespace sjp::test
