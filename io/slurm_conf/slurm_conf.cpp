#include "io/slurm_conf/slurm_conf.hpp"

#include <algorithm>

#include "io/slurm_conf/overrides.hpp"
#include "io/slurm_conf/scontrol.hpp"
#include "io/slurm_conf/sections.hpp"
#include "model/slurm/hostlist.hpp"
#include "model/slurm/tres_parse.hpp"
#include "model/util/error.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

using namespace slurm_conf;

/// Sorts lines into sections.
class Sorter {
 public:
  Sorter(Warnings& warnings, bool policy_only) : warnings_(warnings), policy_only_(policy_only) {}

  void add(const Line& line) {
    static const Names machine_keys = {"nodename", "partitionname", "nodeset", "downnodes",
                                       "switchname"};
    const std::string key = first_key(line.text);
    if (key == "frontendname" || key == "poweraction") return;
    if (!contains(machine_keys, key)) return add_settings(line, key);
    if (policy_only_) return;
    if (key == "nodename") add_record(line, Scope::node, node_defaults_, sections_.nodes);
    if (key == "partitionname") {
      add_record(line, Scope::partition, partition_defaults_, sections_.partitions);
    }
    if (key == "nodeset") sections_.node_sets.push_back(values_of(line));
    if (key == "downnodes") sections_.down_nodes.push_back(values_of(line));
    if (key == "switchname") sections_.switches.push_back(values_of(line));
  }

  void override_with(std::string_view assignment) {
    const std::size_t equals = std::min(assignment.find('='), assignment.size());
    Value value{std::string(trim(assignment.substr(0, equals))),
                std::string(trim(assignment.substr(std::min(equals + 1, assignment.size()))))};
    if (is_machine_assignment(value.key)) {
      if (!policy_only_) override_machine(std::move(value), sections_, warnings_);
      return;
    }
    const bool of_scheduler = bearing_of(Scope::scheduler, value.key) != Bearing::unknown;
    const Bearing bearing = bearing_of(of_scheduler ? Scope::scheduler : Scope::cluster, value.key);
    if (bearing == Bearing::unknown) {
      const Names names =
          split(join(key_names(Scope::cluster)) + "," + join(key_names(Scope::scheduler)));
      throw UsageError(quoted_text(value.key) +
                       " is not a cluster-wide key of slurm.conf or a scheduler parameter; the "
                       "nearest is " +
                       nearest_name(value.key, names));
    }
    if (bearing == Bearing::none) warnings_.add(value.key + " does not change a simulation");
    if (of_scheduler) return sections_.scheduler.push_back(std::move(value));
    if (equals == assignment.size())
      throw UsageError(value.key + " needs a value: write KEY=VALUE");
    replace_value(sections_.cluster, value);
    set_for_cluster(std::move(value));
  }

  /// Warns only now, so that a value which was replaced says nothing.
  Sections finish() {
    for (const std::string& key : cluster_keys_) warnings_.check(Scope::cluster, final_[key]);
    return std::move(sections_);
  }

 private:
  static Values values_of(const Line& line) {
    Values values;
    for (Value& value : split_pairs(line)) values.set(std::move(value));
    return values;
  }

  void add_settings(const Line& line, const std::string& key) {
    const bool lenient = bearing_of(Scope::cluster, key) == Bearing::none;
    for (Value& value : split_pairs(line, lenient)) {
      const bool in_template = value.text.find("{{") != std::string::npos;
      if (in_template && equal_ignoring_case(value.key, "ClusterName")) continue;
      if (bearing_of(Scope::cluster, value.key) == Bearing::unknown) refuse_stray(value);
      set_for_cluster(std::move(value));
    }
  }

  /// Ignoring it would leave a node or a partition silently wrong.
  void refuse_stray(const Value& value) const {
    const bool stray = bearing_of(Scope::node, value.key) == Bearing::modelled ||
                       bearing_of(Scope::partition, value.key) == Bearing::modelled;
    if (stray && !policy_only_) {
      value.refuse(
          "belongs on a line that begins with NodeName or PartitionName: is a \\ missing?");
    }
  }

  void set_for_cluster(Value value) {
    const std::string key = lower_case(value.key);
    if (final_.insert_or_assign(key, value).second) cluster_keys_.push_back(key);
    sections_.cluster.set(std::move(value));
  }

  void add_record(const Line& line, Scope scope, Values& defaults, std::vector<Values>& records) {
    std::vector<Value> pairs = split_pairs(line);
    const Value& name = pairs.front();
    refuse_placeholder(name);
    if (name.text.empty() || name.is("(null)") || name.is("N/A")) name.refuse("is not a name");
    Values& record = name.is("DEFAULT") ? defaults : records.emplace_back(defaults);
    if (&record != &defaults) inherited_bytes_ += defaults.bytes();
    if (inherited_bytes_ > max_inherited_bytes)
      name.refuse("inherits more than the limit of 256 MB");
    for (Value& value : pairs) {
      warnings_.check(scope, value);
      if (equal_ignoring_case(value.key, "Feature")) value.key = "Features";

      if (bearing_of(scope, value.key) <= Bearing::unmodelled) record.set(std::move(value));
    }
  }

  static constexpr std::size_t max_inherited_bytes = 256 << 20;

  Warnings& warnings_;
  bool policy_only_;
  Sections sections_;
  Values node_defaults_;
  Values partition_defaults_;
  std::size_t inherited_bytes_ = 0;
  /// The cluster's keys in the order first seen, and the last value of each.
  Names cluster_keys_;
  std::map<std::string, Value> final_;
};

void add_down_nodes(const Sections& sections, NodeFinder& finder, SlurmConf& conf,
                    Warnings& warnings) {
  std::vector<NodeIndex>& down = conf.unavailable_nodes;
  for (const Values& values : sections.down_nodes) {
    const bool is_down = !values.has("State") || is_unavailable_state(values.text("State"));
    if (!is_down || !values.has("DownNodes")) continue;
    for (const NodeIndex node : finder.find(*values.find("DownNodes"), true)) down.push_back(node);
  }
  std::ranges::sort(down);
  down.erase(std::unique(down.begin(), down.end()), down.end());
  if (down.empty()) return;
  Names names;
  for (const NodeIndex node : down) names.push_back(conf.cluster.nodes[node].name);
  warnings.add("down, drained or future throughout: " + counted(std::ssize(down), "node") + ", " +
               quoted_text(compress_hostlist(names)));
}

void read_machine(const std::string& name, const Sections& sections, SlurmConf& conf,
                  Warnings& warnings) {
  read_nodes(sections, conf, warnings);
  if (conf.cluster.nodes.empty()) {
    throw Error(name + " defines no node: it needs NodeName lines, or `scontrol show nodes`");
  }
  NodeFinder finder(conf.cluster.nodes, sections.node_sets);
  if (const Value* const text = sections.cluster.find("Licenses"); text && !text->is_neutral()) {
    const auto listed = parse_tres(text->text, TresList::licenses);
    if (!listed) text->refuse("is not a list such as matlab:10");
    conf.cluster.licenses = listed->licenses;
  }
  add_down_nodes(sections, finder, conf, warnings);
  read_topology(sections, finder, conf.cluster, warnings);
  read_partitions(sections, finder, conf.cluster, warnings);
  if (!sections.cluster.has("SelectType") && !sections.cluster.has("SelectTypeParameters")) {
    warnings.add(
        "no SelectType: select/cons_tres with CR_Core_Memory is assumed, the default since "
        "Slurm 23.11");
  }
  if (conf.cluster.partitions.empty()) {
    Partition all{.name = "all", .nodes = finder.find({"Nodes", "ALL"}), .is_default = true};
    conf.cluster.partitions.push_back(std::move(all));
    warnings.add(name + " defines no partition, so one of all its nodes stands in");
  }
}

}  // namespace

bool is_machine_assignment(std::string_view text) {
  const std::string lower = lower_case(text);
  return lower.starts_with("partition.") || lower.starts_with("node.");
}

SlurmConf interpret_slurm_conf(const SlurmConfText& text, const SlurmConfOptions& options) {
  Warnings warnings;
  for (const std::string& warning : text.warnings) warnings.add(warning);
  Sorter sorter(warnings, options.policy_only);
  for (const Line& line : text.lines) sorter.add(line);
  std::vector<AddedNodes> added_nodes;
  for (const std::string& line : options.added_lines)
    sorter.add(without_partitions({"--add", line}, added_nodes));
  for (const Line& line : text.topology) {
    if (first_key(line.text) == "switchname") sorter.add(line);
  }
  for (const std::string& assignment : options.overrides) sorter.override_with(assignment);
  const Sections sections = sorter.finish();

  SlurmConf conf;
  read_cluster_policy(sections.cluster, conf.cluster, warnings);
  conf.priority = read_priority(sections.cluster, warnings);
  conf.scheduler = read_scheduler(sections, warnings);
  conf.preemption = read_preemption(sections.cluster, warnings);
  conf.cluster.weighs_age = conf.priority.multifactor && conf.priority.weight_age > 0;
  if (!options.policy_only) read_machine(text.name, sections, conf, warnings);
  if (!options.policy_only) join_partitions(added_nodes, conf.cluster, warnings);
  conf.warnings = warnings.lines();
  conf.slight = warnings.slight();
  return conf;
}

SlurmConf read_slurm_conf(const std::string& path, const Names& overrides) {
  return interpret_slurm_conf(load_slurm_conf(path), {.overrides = overrides});
}

SlurmConf parse_slurm_conf(std::string_view text, const Names& overrides) {
  return interpret_slurm_conf(slurm_conf_from_string(text), {.overrides = overrides});
}

std::optional<SlurmVersion> parse_slurm_version(std::string_view text) {
  text = trim(text);
  const Names parts = split(text.substr(text.rfind(' ') + 1), '.');
  if (parts.size() < 2) return std::nullopt;
  const auto year = parse_number<std::int32_t>(parts[0]);
  const auto month = parse_number<std::int32_t>(parts[1]);
  if (!year || !month || *year < 14 || *year > 99 || *month < 1 || *month > 12) return std::nullopt;
  return SlurmVersion{*year, *month};
}

}  // namespace sjp
