// Submissions a second on a real slurmctld with 1,000 nodes, with the hook and with an empty one.
// One script is both, by the job's name, and the two take turns at random, so they meet the same
// controller. Jobs go in by libslurm, without sbatch's own start-up to hide the hook behind.
#include <slurm/slurm.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <numeric>
#include <random>

#include "io/slurm/slurm.hpp"
#include "tests/live/support/cluster.hpp"

using namespace sjp;

namespace {

constexpr const char* machine = R"(
NodeName=slim[1-500] CPUs=64 RealMemory=262144
NodeName=fat[1-500] CPUs=128 RealMemory=1048576
PartitionName=slim Nodes=slim[1-500] Default=YES
PartitionName=fat Nodes=fat[1-500]
SchedulerParameters=bf_interval=30
)";

constexpr const char* job_submit = R"(
local sjp = dofile("/run/rig/hook/sjp.lua")
function slurm_job_submit(job_desc, part_list, uid)
  if job_desc.name == "packed" and not sjp.place(job_desc, uid, part_list) then return slurm.ERROR end
  return slurm.SUCCESS
end
function slurm_job_modify(job_desc, job_rec, _, uid) return sjp.modify(job_desc, job_rec, uid) end
)";

double submit_us(std::string name, bool held, std::mt19937& random) {
  std::string script = "#!/bin/sh\ntrue\n";
  std::string folder = "/run/rig/work";
  std::string variable = "A=1";
  std::array<char*, 2> environment = {variable.data(), nullptr};
  job_desc_msg_t job;
  slurm_init_job_desc_msg(&job);
  job.name = name.data();
  job.script = script.data();
  job.work_dir = folder.data();
  job.environment = environment.data();
  job.env_size = 1;
  job.user_id = geteuid();
  job.group_id = getegid();
  job.min_cpus = job.cpus_per_task = 1U << (random() % 4);
  job.pn_min_memory = job.min_cpus * (std::uint64_t{512} << (random() % 6));
  job.time_limit = 60;
  if (held) job.priority = 0;

  submit_response_msg_t* reply = nullptr;
  const auto start = std::chrono::steady_clock::now();
  if (slurm_submit_batch_job(&job, &reply) != SLURM_SUCCESS) throw Error(slurm_strerror(errno));
  const std::chrono::duration<double, std::micro> took = std::chrono::steady_clock::now() - start;
  slurm_free_submit_response_response_msg(reply);
  return took.count();
}

/// Without the slowest tenth: those waited for a scheduler's pass, whichever hook they were for.
double usual_us(std::vector<double> samples) {
  std::ranges::sort(samples);
  samples.resize(samples.size() * 9 / 10);
  return std::reduce(samples.begin(), samples.end()) / static_cast<double>(samples.size());
}

void measure(bool held) {
  std::mt19937 random(1);
  std::array<std::vector<double>, 2> samples;
  for (int round = 0; round < 5; ++round) {
    const live::Cluster cluster({.machine = machine,
                                 .cloud = true,
                                 .lua = job_submit,
                                 .sjpd = "enforce",
                                 .settings = {"pin.max_age=300"}});
    const auto library = connect_slurm();
    for (int job = 0; job < 1000; ++job) {
      const bool packed = random() % 2 == 1;
      samples.at(packed ? 1 : 0).push_back(submit_us(packed ? "packed" : "plain", held, random));
    }
  }
  const double empty_us = usual_us(samples[0]);
  const double hook_us = usual_us(samples[1]);
  std::printf("%s jobs: %.0f a second with an empty hook, %.0f with sjp = %.1f%%\n",
              held ? "held" : "runnable", 1e6 / empty_us, 1e6 / hook_us, 100 * empty_us / hook_us);
}

}  // namespace

int main() try {
  measure(false);
  measure(true);
} catch (const std::exception& error) {
  std::fprintf(stderr, "submit_bench: %s\n", error.what());
  return 1;
}
