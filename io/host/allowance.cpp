#include "io/host/allowance.hpp"

#include <sched.h>
#include <sys/resource.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <optional>
#include <thread>
#include <vector>

namespace sjp {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t no_bound = std::numeric_limits<std::int64_t>::max();

/// The file's number at that place. Nothing for `max` or -1, which stand for no limit.
std::optional<std::int64_t> number_in(const fs::path& path, int place = 0) {
  std::ifstream file(path);
  std::int64_t number = 0;
  for (; place >= 0; --place) file >> number;
  return file && number > 0 ? std::optional(number) : std::nullopt;
}

/// Of a line such as `MemTotal: 1024 kB`.
std::optional<std::int64_t> bytes_under(const fs::path& path, std::string_view key) {
  std::ifstream file(path);
  std::int64_t kb = 0;
  for (std::string word; file >> word;) {
    if (word == key && file >> kb) return kb * 1024;
  }
  return std::nullopt;
}

/// The folders of its control groups and of all above them, of either version.
std::vector<fs::path> control_groups(const fs::path& root) {
  std::vector<fs::path> folders;
  std::ifstream file(root / "proc/self/cgroup");
  for (std::string id, controllers, group; std::getline(file, id, ':') &&
                                           std::getline(file, controllers, ':') &&
                                           std::getline(file, group);) {
    folders.push_back(root / "sys/fs/cgroup" / controllers);
    for (const fs::path& step : fs::path(group).relative_path())
      folders.push_back(folders.back() / step);
  }
  return folders;
}

std::int64_t limit_on(decltype(RLIMIT_AS) resource) {
  rlimit limit{};
  getrlimit(resource, &limit);
  return static_cast<std::int64_t>(std::min<rlim_t>(limit.rlim_cur, no_bound));
}

}  // namespace

Allowance allowance(const fs::path& root) {
  cpu_set_t cores;
  std::int64_t cpus = sched_getaffinity(0, sizeof cores, &cores) == 0
                          ? CPU_COUNT(&cores)
                          : static_cast<int>(std::thread::hardware_concurrency());
  const fs::path meminfo = root / "proc/meminfo";
  Allowance ours = {.memory_bytes = bytes_under(meminfo, "MemTotal:").value_or(no_bound),
                    .spare_bytes = bytes_under(meminfo, "MemAvailable:").value_or(no_bound) / 2};
  const auto keep_within = [&](std::int64_t limit, std::string_view use) {
    const std::int64_t used = bytes_under(root / "proc/self/status", use).value_or(0);
    ours.memory_bytes = std::min(ours.memory_bytes, limit);
    ours.spare_bytes = std::clamp<std::int64_t>(limit - used, 0, ours.spare_bytes);
  };
  keep_within(limit_on(RLIMIT_AS), "VmSize:");
  keep_within(limit_on(RLIMIT_DATA), "VmData:");
  for (const fs::path& group : control_groups(root)) {
    for (const char* name : {"memory.max", "memory.high", "memory.limit_in_bytes"}) {
      if (const auto limit = number_in(group / name)) keep_within(*limit, "VmRSS:");
    }
    for (const auto& [quota, period] :
         {std::pair(number_in(group / "cpu.max"), number_in(group / "cpu.max", 1)),
          std::pair(number_in(group / "cpu.cfs_quota_us"),
                    number_in(group / "cpu.cfs_period_us"))}) {
      if (quota && period) cpus = std::min(cpus, (*quota + *period - 1) / *period);
    }
  }
  ours.cpus = static_cast<std::size_t>(std::max<std::int64_t>(cpus, 1));
  return ours;
}

}  // namespace sjp
