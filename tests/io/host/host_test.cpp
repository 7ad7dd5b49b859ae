#include <boost/test/unit_test.hpp>
#include <fstream>
#include <map>

#include "io/host/allowance.hpp"
#include "tests/support/files.hpp"

using namespace sjp;

namespace {

constexpr std::int64_t mb = 1 << 20;

/// A host of 800 MB with 600 available, of which this process holds 10.
Allowance allowance_with(std::map<std::string, std::string> files) {
  const test::TempDir folder;
  files["proc/meminfo"] = "MemTotal: 819200 kB\nMemFree: 1 kB\nMemAvailable: 614400 kB\n";
  files["proc/self/status"] = "Name:\tsjpsim\nVmRSS:\t   10240 kB\n";
  for (const auto& [name, text] : files) {
    const std::filesystem::path path = folder.path(name);
    create_directories(path.parent_path());
    std::ofstream(path) << text;
  }
  return allowance(folder.path());
}

}  // namespace

BOOST_AUTO_TEST_CASE(without_a_limit_half_of_the_available_memory_is_left_to_others) {
  const Allowance ours = allowance_with({{"proc/self/cgroup", "0::/user.slice\n"},
                                         {"sys/fs/cgroup/user.slice/memory.max", "max\n"},
                                         {"sys/fs/cgroup/user.slice/cpu.max", "max 100000\n"}});
  BOOST_TEST(ours.memory_bytes == 800 * mb);
  BOOST_TEST(ours.spare_bytes == 300 * mb);
  BOOST_TEST(ours.cpus == allowance_with({}).cpus);
}

BOOST_AUTO_TEST_CASE(the_tightest_group_above_the_process_bounds_it) {
  const Allowance ours = allowance_with({{"proc/self/cgroup", "0::/user/session\n"},
                                         {"sys/fs/cgroup/user/memory.max", "104857600\n"},
                                         {"sys/fs/cgroup/user/cpu.max", "50000 100000\n"},
                                         {"sys/fs/cgroup/user/session/memory.max", "209715200\n"}});
  BOOST_TEST(ours.memory_bytes == 100 * mb);
  BOOST_TEST(ours.spare_bytes == 90 * mb);
  BOOST_TEST(ours.cpus == 1U);
}

BOOST_AUTO_TEST_CASE(groups_of_version_1_bound_it_too) {
  const Allowance ours =
      allowance_with({{"proc/self/cgroup", "5:memory:/slurm/job_7\n3:cpu,cpuacct:/slurm\n"},
                      {"sys/fs/cgroup/memory/slurm/job_7/memory.limit_in_bytes", "52428800\n"},
                      {"sys/fs/cgroup/cpu,cpuacct/slurm/cpu.cfs_quota_us", "100000\n"},
                      {"sys/fs/cgroup/cpu,cpuacct/slurm/cpu.cfs_period_us", "100000\n"}});
  BOOST_TEST(ours.memory_bytes == 50 * mb);
  BOOST_TEST(ours.cpus == 1U);
}
