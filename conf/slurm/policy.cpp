// The cluster-wide keys: selection, priority and the schedulers' parameters.
#include <algorithm>
#include <cmath>
#include <variant>

#include "conf/slurm/sections.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"

namespace sjp::slurm_conf {
namespace {

/// `a=1,b` as values that carry the origin of the whole.
std::vector<Value> parameters_of(const Values& values, std::string_view key) {
  std::vector<Value> parameters;
  for (const std::string& item : values.list(key)) {
    const std::size_t equals = std::min(item.find('='), item.size());
    parameters.push_back({item.substr(0, equals), item.substr(std::min(equals + 1, item.size())),
                          values.find(key)->origin});
  }
  return parameters;
}

void read_selection(const Values& values, Cluster& cluster, Warnings& warnings) {
  const Value* const type = values.find("SelectType");
  const bool linear = type != nullptr && type->plugin() == "linear";
  if (type != nullptr && !linear && !type->plugin().starts_with("cons_")) {
    warnings.unmodelled("SelectType=" + type->text, "select/cons_tres stands in");
  }
  cluster.counts_memory = !linear;
  for (const std::string& flag : values.list("SelectTypeParameters")) {
    std::string name = lower_case(flag);
    const bool with_memory = name.ends_with("_memory");
    if (with_memory) name.erase(name.rfind('_'));
    if (name == "cr_cpu" || name == "cr_core" || name == "cr_socket" || name == "cr") {
      cluster.counts_memory = with_memory;
      if (name == "cr_cpu") cluster.allocation_unit = AllocationUnit::cpu;
      if (name == "cr_socket") cluster.allocation_unit = AllocationUnit::socket;
    } else if (name == "cr_one_task_per_core") {
      cluster.one_task_per_core = true;
    } else if (name == "cr_lln") {
      cluster.least_loaded_nodes = true;
    } else if (name != "cr_core_default_dist_block" && name != "none") {
      warnings.unmodelled("SelectTypeParameters=" + flag);
    }
  }
  if (linear) cluster.allocation_unit = AllocationUnit::node;
}

void read_priority_flags(const Values& values, PriorityPolicy& priority, Warnings& warnings) {
  for (const std::string& flag : values.list("PriorityFlags")) {
    const std::string name = lower_case(flag);
    if (name == "no_fair_tree") {
      priority.fair_tree = false;
    } else if (name == "depth_oblivious") {
      priority.fair_tree = false;
      warnings.unmodelled("PriorityFlags=" + flag, "classic fair-share stands in");
    } else if (name == "accrue_always") {
      priority.accrue_always = true;
    } else if (name == "small_relative_to_time") {
      priority.small_relative_to_time = true;
    } else if (name.starts_with("no_normal_")) {
      const bool all = name.ends_with("_all");
      if (all || name.ends_with("_part")) priority.normal_partition = false;
      if (all || name.ends_with("_qos")) priority.normal_qos = false;
      if (all || name.ends_with("_tres")) priority.normal_tres = false;
    } else if (name != "fair_tree" && name != "calculate_running") {
      warnings.unmodelled("PriorityFlags=" + flag);
    }
  }
}

/// A weight may have a unit, as in `Mem=0.25G`: so much for each GB, where memory counts in MB.
double tres_weight(const Value& value, bool counts_mb) {
  constexpr std::string_view units = "kmgtp";
  std::string text = lower_case(value.text);
  const std::size_t unit = text.empty() ? std::string::npos : units.find(text.back());
  if (unit != std::string::npos) text.pop_back();
  const auto weight = parse_number<double>(text);
  if (!weight || !(std::abs(*weight) <= UINT32_MAX)) value.refuse("is not a weight");
  if (unit == std::string::npos) return *weight;
  return std::ldexp(*weight, -10 * (static_cast<int>(unit) + (counts_mb ? -1 : 1)));
}

void read_tres_weights(const Values& values, PriorityPolicy& priority, Warnings& warnings) {
  const std::map<std::string, double*> fields = {{"cpu", &priority.weight_cpu},
                                                 {"mem", &priority.weight_mem},
                                                 {"node", &priority.weight_node},
                                                 {"gres/gpu", &priority.weight_gpu}};
  for (const Value& value : parameters_of(values, "PriorityWeightTRES")) {
    const auto field = fields.find(lower_case(value.key));
    if (field == fields.end()) {
      warnings.unmodelled("PriorityWeightTRES of " + value.key);
    } else {
      *field->second = tres_weight(value, field->first == "mem");
    }
  }
}

bool weighs_anything(const PriorityPolicy& priority) {
  return std::ranges::any_of(
      std::initializer_list<double>{priority.weight_age, priority.weight_fairshare,
                                    priority.weight_job_size, priority.weight_partition,
                                    priority.weight_qos, priority.weight_cpu, priority.weight_mem,
                                    priority.weight_gpu, priority.weight_node},
      [](double weight) { return weight != 0; });
}

struct SchedulerParameter {
  std::string_view name;
  std::variant<bool*, Seconds*, std::int32_t*, std::uint32_t*> field;
  /// The range that slurmctld accepts, in the parameter's own unit.
  std::int64_t least = 0;
  std::int64_t most = no_cap;
  std::int64_t scale = 1;
};

std::vector<SchedulerParameter> parameters_of(SchedulerPolicy& policy) {
  return {{"batch_sched_delay", &policy.batch_sched_delay_s},
          {"bf_busy_nodes", &policy.bf_busy_nodes},
          {"bf_interval", &policy.bf_interval_s, 1, 3 * hour_s},
          {"bf_max_job_assoc", &policy.bf_max_job_assoc},
          {"bf_max_job_part", &policy.bf_max_job_part},
          {"bf_max_job_start", &policy.bf_max_job_start, 0, 10'000},
          {"bf_max_job_test", &policy.bf_max_job_test, 1, 1'000'000},
          {"bf_max_job_user", &policy.bf_max_job_user},
          {"bf_max_job_user_part", &policy.bf_max_job_user_part},
          {"bf_min_age_reserve", &policy.bf_min_age_reserve_s, 0, 30 * day_s},
          {"bf_min_prio_reserve", &policy.bf_min_prio_reserve, 0, UINT32_MAX},
          {"bf_one_resv_per_job", &policy.bf_one_resv_per_job},
          {"bf_resolution", &policy.bf_resolution_s, 1, hour_s},
          {"bf_window", &policy.bf_window_s, 1, 30 * day_s / minute_s, minute_s},
          {"default_queue_depth", &policy.default_queue_depth},
          {"defer", &policy.defer},
          {"pack_serial_at_end", &policy.pack_serial_at_end},
          {"partition_job_depth", &policy.partition_job_depth},
          {"sched_interval", &policy.sched_interval_s, 1}};
}

void apply_parameter(const Value& value, SchedulerPolicy& policy, Warnings& warnings) {
  const std::string name = lower_case(value.key);
  if (name == "bf_interval" && value.is("-1")) {
    policy.backfill = false;
    return;
  }
  const std::vector<SchedulerParameter> parameters = parameters_of(policy);
  const auto found = std::ranges::find(parameters, name, &SchedulerParameter::name);
  if (found == parameters.end()) return warnings.check(Scope::scheduler, value);
  if (bool* const* const flag = std::get_if<bool*>(&found->field)) {
    // In a file, Slurm looks only for the name.
    **flag = !value.origin.empty() || value.text.empty() || value.truth();
    return;
  }
  const auto number = parse_number<std::int64_t>(value.text);
  if (!number || *number < found->least || *number > found->most) {
    const std::string why =
        "is not a whole number from " + grouped(found->least) + " to " + grouped(found->most);
    if (value.origin.empty()) value.refuse(why);
    return warnings.add(value.origin + ": " + name + "=" + quoted_text(value.text) + " " + why +
                        ", so the default is used");
  }
  std::visit(
      [&]<class Field>(Field* field) { *field = static_cast<Field>(*number * found->scale); },
      found->field);
}

}  // namespace

void read_cluster_policy(const Values& values, Cluster& cluster, Warnings& warnings) {
  cluster.name = lower_case(values.text("ClusterName"));
  if (const Value* const text = values.find("SLURM_VERSION")) {
    const auto version = parse_slurm_version(text->text);
    if (!version) text->refuse("is not a version such as 24.11");
    cluster.version = *version;
  }
  read_selection(values, cluster, warnings);
  cluster.default_memory = values.memory("DefMem");
  cluster.max_memory = values.memory("MaxMem");
  if (const Value* const enforce = values.find("EnforcePartLimits")) {
    cluster.enforce_part_limits = enforce->is("ALL")                       ? EnforcePartLimits::all
                                  : enforce->is("ANY") || enforce->truth() ? EnforcePartLimits::any
                                                                           : EnforcePartLimits::no;
  }
  if (const Value* const type = values.find("PreemptType");
      type != nullptr && !type->is_neutral()) {
    cluster.preempt_type = type->plugin();
  }
  for (const std::string& flag : split(lower_case(values.text("AccountingStorageEnforce")))) {
    const bool limits = contains({"2", "limits", "safe", "all"}, flag);
    cluster.enforces_limits = cluster.enforces_limits || limits;
    if (limits || contains({"1", "associations", "qos", "wckeys"}, flag)) {
      cluster.enforces_associations = true;
    }
  }
}

PriorityPolicy read_priority(const Values& values, Warnings& warnings) {
  const auto weight = [&](const char* key) {
    return static_cast<double>(values.number(key, 0, UINT32_MAX));
  };
  PriorityPolicy priority{.weight_age = weight("PriorityWeightAge"),
                          .weight_fairshare = weight("PriorityWeightFairshare"),
                          .weight_job_size = weight("PriorityWeightJobSize"),
                          .weight_partition = weight("PriorityWeightPartition"),
                          .weight_qos = weight("PriorityWeightQOS")};
  read_tres_weights(values, priority, warnings);
  read_priority_flags(values, priority, warnings);
  priority.max_age_s = values.duration_s("PriorityMaxAge", priority.max_age_s);
  priority.decay_half_life_s =
      values.duration_s("PriorityDecayHalfLife", priority.decay_half_life_s);
  priority.calc_period_s = values.duration_s("PriorityCalcPeriod", priority.calc_period_s);
  if (priority.calc_period_s == 0) values.find("PriorityCalcPeriod")->refuse("is under a minute");
  priority.dampening_factor = std::max(1, values.count("FairShareDampeningFactor", 1, 65535));
  priority.favor_small = values.truth("PriorityFavorSmall");
  if (const Value* const reset = values.find("PriorityUsageResetPeriod");
      reset != nullptr && !reset->is("NOW")) {
    priority.usage_reset = static_cast<UsageReset>(
        reset->choice({"none", "daily", "weekly", "monthly", "quarterly", "yearly"}));
  }
  // The default changed in Slurm 23.11, and a file that sets weights means to use them.
  const Value* const type = values.find("PriorityType");
  priority.multifactor =
      type == nullptr ? weighs_anything(priority) : type->choice({"basic", "multifactor"}) == 1;
  if (!priority.multifactor && weighs_anything(priority)) {
    warnings.add("priority weights have no effect under PriorityType=priority/basic");
  }
  return priority;
}

SchedulerPolicy read_scheduler(const Sections& sections, Warnings& warnings) {
  SchedulerPolicy policy;
  if (const Value* const type = sections.cluster.find("SchedulerType")) {
    policy.backfill = type->plugin() != "builtin";
    if (policy.backfill && type->plugin() != "backfill") {
      if (type->origin.empty()) type->refuse("is neither sched/backfill nor sched/builtin");
      warnings.unmodelled("SchedulerType=" + type->text, "sched/backfill stands in");
    }
  }
  // Of a parameter given twice, Slurm takes the first.
  Names seen;
  for (const Value& value : parameters_of(sections.cluster, "SchedulerParameters")) {
    if (contains(seen, lower_case(value.key))) continue;
    if (bearing_of(Scope::scheduler, value.key) == Bearing::modelled) {
      seen.push_back(lower_case(value.key));
    }
    apply_parameter(value, policy, warnings);
  }
  for (const Value& value : sections.scheduler) apply_parameter(value, policy, warnings);
  return policy;
}

}  // namespace sjp::slurm_conf
