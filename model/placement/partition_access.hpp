// Rule `never-rejected`: what a job may use. Where the table cannot tell, the answer is no.
#pragma once

#include "model/placement/placement_table.hpp"
#include "model/slurm/job_size.hpp"

namespace sjp {

/// Whose job it is, with the defaults that Slurm applies after the hook. It points into the site
/// and the request.
struct Submitter {
  /// Empty where they cannot be told.
  std::string_view account;
  std::string_view qos;
  const Association* association = nullptr;
  /// Another partition would mean another association, or we cannot tell that it would not.
  bool bound_to_partition = false;
};

[[nodiscard]] Submitter submitter_of(const Site& site, const Request& request);

/// How a job stands to a partition.
enum class Standing : std::uint8_t {
  /// We would add it.
  foreign,
  /// The job names no partition, and this is the default.
  by_default,
  /// The user named it, or the job is queued in it.
  own,
};

/// Why the job may not use the partition, or empty. `home` is where it would go without us.
[[nodiscard]] std::string_view bar_on(const Site& site, const Request& request,
                                      const Submitter& submitter, const Partition& partition,
                                      const Partition& home, Standing standing, const Tres& need,
                                      Seconds limit_s);

/// Rule `guard`: under a limit on jobs that accrue, a change of partition or QOS costs a job its
/// age.
[[nodiscard]] bool moving_loses_age(const Site& site, const Submitter& submitter,
                                    const Names& partitions);

/// Rule `may-pin`: whether so many more CPUs would take the user or the account past the QOS's cap.
[[nodiscard]] bool exceeds_cpu_cap(const Table& table, std::string_view qos, std::uint32_t uid,
                                   std::string_view account, std::int32_t cpus);

}  // namespace sjp
