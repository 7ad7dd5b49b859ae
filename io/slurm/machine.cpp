#include "io/slurm/machine.hpp"

#include <algorithm>
#include <span>

#include "model/slurm/hostlist.hpp"
#include "model/slurm/tres_parse.hpp"
#include "model/util/strings.hpp"

namespace sjp::slurm {
namespace {

/// `AccountingStorageEnforce`'s bits, which the public headers leave out.
constexpr unsigned enforce_associations = 1U << 0U;
constexpr unsigned enforce_limits = 1U << 1U;
constexpr unsigned enforce_qos = 1U << 3U;
constexpr unsigned enforce_safe = 1U << 4U;

std::span<const node_info_t> records_of(const node_info_msg_t& reply) {
  return {reply.node_array, reply.record_count};
}

/// A hidden or deleted node leaves a record without a name, so that positions hold.
bool is_shown(const node_info_t& record) { return !text_of(record.name).empty(); }

TresText gres_in(const char* text) {
  return parse_tres(text_of(text), TresList::gres).value_or(TresText{});
}

Node node_of(const node_info_t& record, Names& gres_table) {
  const TresText gres = gres_in(record.gres);
  learn_gres(gres_table, gres.gres);
  const std::uint64_t mem_mb =
      record.real_memory - std::min(record.real_memory, record.mem_spec_limit);
  const int sockets = std::max<int>(record.sockets, 1);
  // Where `CPUs` counts cores, threads play no part.
  const int threads = std::max(record.cpus / (sockets * std::max<int>(record.cores, 1)), 1);
  return {.name = record.name,
          .capacity = {.cpus = record.cpus_efctv,
                       .gpus = gres.gpus.value_or(0),
                       .mem_mb = static_cast<std::int64_t>(mem_mb),
                       .gres = gres_of(gres_table, gres.gres)},
          .sockets = sockets,
          .threads_per_core = threads,
          .weight = record.weight,
          .features = split(text_of(record.features)),
          .changes_features =
              !same_set(split(text_of(record.features)), split(text_of(record.features_act)))};
}

NodeCondition condition_of(const node_info_t& record) {
  const auto has = [&](std::uint64_t flags) { return (record.node_state & flags) != 0; };
  const std::uint32_t base = record.node_state & NODE_STATE_BASE;
  // `--exclusive=user` or `=mcs` keeps the rest of a node from everyone else.
  const bool taken = record.owner != NO_VAL || !text_of(record.mcs_label).empty();
  if (taken || base == NODE_STATE_DOWN || base == NODE_STATE_FUTURE || base == NODE_STATE_ERROR ||
      has(NODE_STATE_DRAIN | NODE_STATE_FAIL | NODE_STATE_MAINT | NODE_STATE_REBOOT_ISSUED |
          NODE_STATE_INVALID_REG | node_blocked)) {
    return NodeCondition::unavailable;
  }
  if (has(NODE_STATE_POWERED_DOWN | NODE_STATE_POWERING_UP | NODE_STATE_POWERING_DOWN)) {
    return NodeCondition::asleep;
  }
  const bool silent = base == NODE_STATE_UNKNOWN || has(NODE_STATE_NO_RESPOND);
  return silent ? NodeCondition::unavailable : NodeCondition::up;
}

PartitionState state_of(std::uint16_t state) {
  if (state == PARTITION_UP) return PartitionState::up;
  if (state == PARTITION_DOWN) return PartitionState::down;
  return state == PARTITION_DRAIN ? PartitionState::drain : PartitionState::inactive;
}

OverSubscribe over_subscribe_of(std::uint16_t max_share) {
  if ((max_share & SHARED_FORCE) != 0) return OverSubscribe::force;
  if (max_share == 0) return OverSubscribe::exclusive;
  return max_share > 1 ? OverSubscribe::yes : OverSubscribe::no;
}

std::string preempt_type_of(const slurm_conf_t& conf) {
  const std::string_view plugin = text_of(conf.preempt_type);
  const std::string_view type = plugin.substr(plugin.find('/') + 1);
  return type == "none" ? "" : std::string(type);
}

std::string preempt_mode_of(const partition_info_t& record, const slurm_conf_t& conf) {
  if (preempt_type_of(conf).empty()) return "";
  return preempt_mode_named(record.preempt_mode == NO_VAL16 ? conf.preempt_mode
                                                            : record.preempt_mode);
}

std::string other_sizing_of(const partition_info_t& record) {
  Names parts;
  if (record.cr_type != 0) parts.push_back("select=" + std::to_string(record.cr_type));
  if (const std::int32_t cap = cap_of(max_cpus_per_socket(record)); cap != no_cap) {
    parts.push_back("per_socket=" + std::to_string(cap));
  }
  for (const auto* entry : items_of<job_defaults_t>(record.job_defaults_list)) {
    parts.push_back("default" + std::to_string(entry->type) + "=" + std::to_string(entry->value));
  }
  return join(parts);
}

Partition partition_of(const partition_info_t& record, const slurm_conf_t& conf,
                       const NodeList& nodes) {
  const auto has = [&](std::uint64_t flags) { return (record.flags & flags) != 0; };
  Partition partition{.name = std::string(text_of(record.name)),
                      .state = state_of(record.state_up),
                      .is_default = has(PART_FLAG_DEFAULT),
                      .priority_tier = record.priority_tier,
                      .priority_job_factor = record.priority_job_factor,
                      .max_time_s = seconds_of_minutes(record.max_time),
                      .min_nodes = cap_of(record.min_nodes),
                      .max_nodes = cap_of(record.max_nodes),
                      .max_cpus_per_node = cap_of(record.max_cpus_per_node),
                      .default_memory = memory_of(record.def_mem_per_cpu),
                      .max_memory = memory_of(record.max_mem_per_cpu),
                      .allow_groups = allowed_in(record.allow_groups),
                      .allow_accounts = allowed_in(record.allow_accounts),
                      .deny_accounts = split(text_of(record.deny_accounts)),
                      .allow_qos = allowed_in(record.allow_qos),
                      .deny_qos = split(text_of(record.deny_qos)),
                      .qos = std::string(text_of(record.qos_char)),
                      .gated = has(PART_FLAG_ROOT_ONLY | PART_FLAG_REQ_RESV) ||
                               !allowed_in(record.allow_alloc_nodes).empty(),
                      .over_subscribe = over_subscribe_of(record.max_share),
                      .exclusive_user = has(PART_FLAG_EXCLUSIVE_USER | partition_blocks),
                      .least_loaded_nodes = has(PART_FLAG_LLN),
                      .preempt_mode = preempt_mode_of(record, conf),
                      .grace_s = record.grace_time,
                      .billing_weights = std::string(text_of(record.billing_weights_str)),
                      .other_sizing = other_sizing_of(record)};
  if (record.default_time != NO_VAL)
    partition.default_time_s = seconds_of_minutes(record.default_time);
  for (const auto node : nodes.at_positions(record.node_inx)) {
    if (node) partition.nodes.push_back(*node);
  }
  return partition;
}

SlurmVersion version_of(const slurm_conf_t& conf) {
  Names parts = split(text_of(conf.version), '.');
  parts.resize(2);
  return {.year = parse_number<std::int32_t>(parts[0]).value_or(0),
          .month = parse_number<std::int32_t>(parts[1]).value_or(0)};
}

AllocationUnit allocation_unit_of(const slurm_conf_t& conf) {
  if (text_of(conf.select_type).ends_with("linear")) return AllocationUnit::node;
  if ((conf.select_type_param & select_socket) != 0) return AllocationUnit::socket;
  return (conf.select_type_param & select_core) != 0 ? AllocationUnit::core : AllocationUnit::cpu;
}

EnforcePartLimits enforcement_of(const slurm_conf_t& conf) {
  if (conf.enforce_part_limits == PARTITION_ENFORCE_ALL) return EnforcePartLimits::all;
  return conf.enforce_part_limits == PARTITION_ENFORCE_ANY ? EnforcePartLimits::any
                                                           : EnforcePartLimits::no;
}

void set_leaf_switches(Cluster& cluster, const NodeList& nodes) {
  std::int32_t leaf = 0;
  for (const std::string& hosts : leaf_switches()) {
    for (const std::string& host : try_expand_hostlist(hosts).value_or(Names{})) {
      if (const auto node = nodes.find(host)) cluster.nodes[*node].leaf_switch = leaf;
    }
    ++leaf;
  }
}

Reservation reservation_of(const reserve_info_t& record, const NodeList& nodes) {
  std::unordered_map<std::string_view, std::int32_t> cores;
  for (const resv_core_spec_t& named : std::span(record.core_spec, record.core_spec_cnt)) {
    cores[text_of(named.node_name)] =
        static_cast<std::int32_t>(numbers_in(text_of(named.core_id), NO_VAL16).size());
  }
  Reservation reservation{.name = std::string(text_of(record.name)),
                          .start_at = record.start_time,
                          .end_at = std::min<Time>(record.end_time, never)};
  for (const auto index : nodes.at_positions(record.node_inx)) {
    if (!index) continue;
    const Node& node = nodes.nodes()[*index];
    const auto some = cores.find(node.name);
    const std::int32_t cpus = some == cores.end() ? no_cap : some->second * node.threads_per_core;
    reservation.parts.push_back({.node = *index, .cpus = std::min(cpus, node.capacity.cpus)});
  }
  return reservation;
}

}  // namespace

NodeList::NodeList(const node_info_msg_t& reply) {
  for (const node_info_t& record : records_of(reply)) {
    auto& index = by_position_.emplace_back();
    if (!is_shown(record)) continue;
    index = static_cast<NodeIndex>(nodes_.size());
    nodes_.push_back(node_of(record, gres_));
    by_name_.emplace(record.name, *index);
  }
}

bool NodeList::matches(const node_info_msg_t& reply) const {
  Names gres;
  const auto is_same = [&](const auto& record, auto index) {
    return index ? is_shown(record) && node_of(record, gres) == nodes_[*index] : !is_shown(record);
  };
  return std::ranges::equal(records_of(reply), by_position_, is_same) && gres == gres_;
}

void NodeList::count_gres(const char* text, Tres& held) const {
  const TresText used = gres_in(text);
  held.gpus = used.gpus.value_or(0);
  held.gres = gres_of(gres_, used.gres);
}

std::optional<NodeIndex> NodeList::find(const std::string& name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? std::nullopt : std::optional(found->second);
}

std::vector<std::optional<NodeIndex>> NodeList::at_positions(const std::int32_t* ranges) const {
  std::vector<std::optional<NodeIndex>> found;
  for (; ranges != nullptr && ranges[0] >= 0; ranges += 2) {
    for (std::int32_t position = ranges[0]; position <= ranges[1]; ++position) {
      const auto at = static_cast<std::size_t>(position);
      found.push_back(at < by_position_.size() ? by_position_[at] : std::nullopt);
    }
  }
  return found;
}

NodeStates states_of(const node_info_msg_t& reply, const NodeList& nodes) {
  NodeStates states;
  states.reserve(reply.record_count);
  for (const node_info_t& record : records_of(reply)) {
    if (!is_shown(record)) continue;
    states.push_back({.allocated = allocated_on(record), .condition = condition_of(record)});
    nodes.count_gres(record.gres_used, states.back().allocated);
  }
  return states;
}

Cluster cluster_of(const slurm_conf_t& conf, const partition_info_msg_t& partitions,
                   const NodeList& nodes) {
  const auto selects = [&](unsigned flag) { return (conf.select_type_param & flag) != 0; };
  const auto enforces = [&](unsigned flag) {
    return (conf.accounting_storage_enforce & flag) != 0;
  };
  Cluster cluster{
      .name = std::string(text_of(conf.cluster_name)),
      .version = version_of(conf),
      .nodes = nodes.nodes(),
      .gres = nodes.gres(),
      .allocation_unit = allocation_unit_of(conf),
      .counts_memory = selects(select_memory),
      .one_task_per_core = selects(select_one_task_per_core),
      .least_loaded_nodes = selects(select_least_loaded),
      .default_memory = memory_of(conf.def_mem_per_cpu),
      .max_memory = memory_of(conf.max_mem_per_cpu),
      .enforce_part_limits = enforcement_of(conf),
      .preempt_type = preempt_type_of(conf),
      .preempt_mode = preempt_type_of(conf).empty() ? "" : preempt_mode_named(conf.preempt_mode),
      .preempts_by_priority = goes_by_priority(conf.preempt_mode),
      .enforces_associations = enforces(enforce_associations),
      .enforces_limits = enforces(enforce_limits),
      .enforces_qos = enforces(enforce_qos),
      .enforces_safely = enforces(enforce_safe),
      .private_data = private_data_of(conf),
      .weighs_age =
          text_of(conf.priority_type).ends_with("multifactor") && conf.priority_weight_age > 0};
  for (const auto& record : std::span(partitions.partition_array, partitions.record_count)) {
    cluster.partitions.push_back(partition_of(record, conf, nodes));
  }
  if (text_of(conf.topology_plugin).ends_with("tree")) set_leaf_switches(cluster, nodes);
  return cluster;
}

Names allowed_in(const char* list) {
  return equal_ignoring_case(text_of(list), "ALL") ? Names{} : split(text_of(list));
}

Reservations reservations_of(const reserve_info_msg_t& reply, const NodeList& nodes) {
  Reservations reservations;
  for (const auto& record : std::span(reply.reservation_array, reply.record_count)) {
    reservations.push_back(reservation_of(record, nodes));
  }
  return reservations;
}

bool lacks_cores(const reserve_info_msg_t& reply, const NodeList& nodes) {
  const std::span records(reply.reservation_array, reply.record_count);
  return std::ranges::any_of(records, [&](const reserve_info_t& record) {
    std::int64_t cores = 0;
    for (const Reservation::Part& part : reservation_of(record, nodes).parts) {
      cores += part.cpus / nodes.nodes()[part.node].threads_per_core;
    }
    return record.core_spec_cnt == 0 && record.core_cnt < cores;
  });
}

std::vector<std::uint32_t> numbers_in(std::string_view ranges, std::size_t limit) {
  std::vector<std::uint32_t> numbers;
  for (const std::string_view range : split(ranges)) {
    const std::string_view ends = range.substr(0, range.find(':'));
    const auto first = parse_number<std::uint32_t>(ends.substr(0, ends.find('-')));
    const auto last = parse_number<std::uint32_t>(ends.substr(ends.find('-') + 1));
    const auto step =
        ends == range ? 1U : parse_number<std::uint32_t>(range.substr(ends.size() + 1));
    if (!first || !last || step.value_or(0) == 0) break;
    for (std::uint64_t number = *first; number <= *last && numbers.size() < limit;
         number += *step) {
      numbers.push_back(static_cast<std::uint32_t>(number));
    }
  }
  return numbers;
}

}  // namespace sjp::slurm
