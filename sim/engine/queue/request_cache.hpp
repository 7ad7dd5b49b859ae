// Turns requests into demands as Slurm sizes them, and keeps one of each.
#pragma once

#include <array>
#include <map>

#include "model/slurm/scheduler_config.hpp"
#include "sim/engine/priority/accounts.hpp"
#include "sim/engine/queue/sized_request.hpp"
#include "sim/engine/select/outlook.hpp"

namespace sjp::engine {

/// A trace shows that its jobs were let in, though it may not say under which account or QOS.
/// `overruled` also waives the limits on time and on a single job, as an administrator can.
enum class Access : std::uint8_t { checked, granted, overruled };

class RequestCache {
 public:
  RequestCache(const SlurmConf& conf, const Accounts& accounts, const Billing& billing);

  /// Why the job could never start there. The request's own partitions play no part.
  [[nodiscard]] DenyReason denial(const Request& request, const Owner& owner,
                                  PartitionIndex partition, Seconds limit_s, Access access);
  [[nodiscard]] std::shared_ptr<const SizedRequest> demand(
      const Request& request, const Owner& owner, std::span<const PartitionIndex> partitions,
      Seconds limit_s, Access access);
  [[nodiscard]] std::optional<NodeIndex> find_node(const std::string& name) const;

  /// All of a request that shapes an option. Partition first, then the limit if priority needs it.
  using OptionKey =
      std::tuple<PartitionIndex, Seconds, SizeKey, std::string, NamedCounts, NamedCounts>;

 private:
  const std::shared_ptr<const PartitionRequest>& option(const Request& request,
                                                        PartitionIndex partition, Seconds limit_s);
  [[nodiscard]] DenyReason denial_of(const PartitionRequest& option, const Owner& owner,
                                     Seconds limit_s, Access access) const;
  [[nodiscard]] DenyReason narrow_to_named_nodes(const Request& request, const Partition& partition,
                                                 Shape& shape) const;
  void forget_unused();

  const SlurmConf& conf_;
  const Accounts& accounts_;
  const Billing& billing_;
  /// Nothing is ever held in it.
  Allocations empty_machine_;
  Outlook outlook_;
  std::map<std::string, NodeIndex> nodes_by_name_;
  std::map<OptionKey, std::shared_ptr<const PartitionRequest>> options_;
  std::map<std::pair<std::vector<const PartitionRequest*>, DenyReason>,
           std::shared_ptr<const SizedRequest>>
      demands_;
  std::size_t forget_at_size_ = 0;
};

}  // namespace sjp::engine
