// Nodes, partitions, reservations and the configuration, from libslurm's replies.
#pragma once

#include <unordered_map>

#include "io/slurm/library.hpp"

namespace sjp::slurm {

/// The nodes, and the two ways in which other replies refer to them.
class NodeList {
 public:
  NodeList() = default;
  explicit NodeList(const node_info_msg_t& reply);

  [[nodiscard]] const std::vector<Node>& nodes() const { return nodes_; }
  [[nodiscard]] const Names& gres() const { return gres_; }

  /// Sets the GPUs and the generic resources from a text such as `gpu:a100:2(IDX:0-1)`.
  void count_gres(const char* text, Tres& held) const;

  /// Whether the reply shows exactly these nodes, whatever their states.
  [[nodiscard]] bool matches(const node_info_msg_t& reply) const;

  [[nodiscard]] std::optional<NodeIndex> find(const std::string& name) const;

  /// Follows a `node_inx`. A node that the controller hides from us gives nothing in its place.
  [[nodiscard]] std::vector<std::optional<NodeIndex>> at_positions(
      const std::int32_t* ranges) const;

 private:
  std::vector<Node> nodes_;
  Names gres_;
  std::vector<std::optional<NodeIndex>> by_position_;
  std::unordered_map<std::string, NodeIndex> by_name_;
};

[[nodiscard]] NodeStates states_of(const node_info_msg_t& reply, const NodeList& nodes);

/// Under `topology/tree` this calls the controller.
[[nodiscard]] Cluster cluster_of(const slurm_conf_t& conf, const partition_info_msg_t& partitions,
                                 const NodeList& nodes);

/// Of `AllowQos` or the like. It is empty for `ALL`.
[[nodiscard]] Names allowed_in(const char* list);

[[nodiscard]] Reservations reservations_of(const reserve_info_msg_t& reply, const NodeList& nodes);

/// For a few seconds after it is made, a reservation of cores does not name them, and reads as one
/// of whole nodes. That it then does is not counted as a change.
[[nodiscard]] bool lacks_cores(const reserve_info_msg_t& reply, const NodeList& nodes);

/// The first `limit` numbers of a text such as `1,4-9:2`.
[[nodiscard]] std::vector<std::uint32_t> numbers_in(std::string_view ranges, std::size_t limit);

}  // namespace sjp::slurm
