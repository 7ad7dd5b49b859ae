// The cluster-wide keys: selection, priority and the schedulers' parameters.
#include <algorithm>
#include <cmath>
#include <variant>

#include "io/slurm_conf/sections.hpp"
#include "model/slurm/tres_parse.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"
#include "model/util/time_format.hpp"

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
  if (type != nullptr && !linear && type->plugin() != "cons_tres") {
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
    } else if (name == "max_tres") {
      priority.bills_max_tres = true;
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

void read_tres_weights(const Values& values, PriorityPolicy& priority, Warnings& warnings) {
  const std::map<std::string, double*> fields = {{"cpu", &priority.weight_cpu},
                                                 {"mem", &priority.weight_mem},
                                                 {"node", &priority.weight_node},
                                                 {"gres/gpu", &priority.weight_gpu}};
  const auto weights = parse_weights(values.text("PriorityWeightTRES"));
  if (!weights)
    values.find("PriorityWeightTRES")->refuse("is not a list of weights such as CPU=1000,Mem=2000");
  for (const auto& [tres, weight] : *weights) {
    if (fields.contains(tres)) {
      *fields.at(tres) = weight;
    } else {
      warnings.unmodelled("PriorityWeightTRES of " + tres);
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
          {"bf_job_part_count_reserve", &policy.bf_job_part_count_reserve, 0, 100'000},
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
          {"preempt_reorder_count", &policy.preempt_reorder_count},
          {"preempt_strict_order", &policy.preempt_strict_order},
          {"preempt_youngest_first", &policy.preempt_youngest_first},
          {"sched_interval", &policy.sched_interval_s, 1}};
}

void apply_parameter(const Value& value, SchedulerPolicy& policy, Warnings& warnings) {
  const std::string name = lower_case(value.key);
  if (name == "bf_interval" && value.is("-1")) {
    policy.backfill = false;
    return;
  }
  if (name == "sched_interval" && (value.is("-1") || value.is("0"))) {
    // Under 0 Slurm makes a pass each time that it looks, which is each second.
    policy.sched_interval_s = value.is("0") ? 1 : 0;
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
    const Names modes = split(lower_case(values.text("PreemptMode")));
    cluster.preempt_mode = preempt_mode_among(modes);
    cluster.preempts_by_priority = contains(modes, "within") || contains(modes, "priority");
  }
  for (const std::string& flag : split(lower_case(values.text("AccountingStorageEnforce")))) {
    const bool limits = contains({"2", "limits", "safe", "all"}, flag);
    cluster.enforces_limits = cluster.enforces_limits || limits;
    cluster.enforces_qos = cluster.enforces_qos || flag == "qos" || flag == "all";
    cluster.enforces_safely = cluster.enforces_safely || flag == "safe" || flag == "all";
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

PreemptPolicy read_preemption(const Values& values, Warnings& warnings) {
  const Names modes = split(lower_case(values.text("PreemptMode")));
  PreemptPolicy policy{.mode = preempt_mode_among(modes),
                       .requeues = !values.has("JobRequeue") || values.truth("JobRequeue")};
  for (const std::string& mode : modes) {
    if (mode == "within" || mode == "priority") {
      warnings.unmodelled("PreemptMode=" + mode);
    } else if (!contains({"off", "cancel", "requeue", "suspend", "gang", "cluster", "on"}, mode)) {
      values.find("PreemptMode")->refuse("is not OFF, CANCEL, REQUEUE or SUSPEND,GANG");
    }
  }
  if (const Value* const exempt = values.find("PreemptExemptTime");
      exempt != nullptr && !exempt->is_neutral()) {
    const std::optional<Seconds> length_s = parse_slurm_duration(exempt->text);
    if (!length_s) exempt->refuse("is not a time such as 30 (minutes) or 1:00:00");
    policy.exempt_s = *length_s == unlimited ? 0 : *length_s;
  }
  const Value* const type = values.find("PreemptType");
  if (type == nullptr || type->is_neutral()) return policy;
  policy.type = static_cast<PreemptPolicy::Type>(type->choice({"none", "partition_prio", "qos"}));
  if (policy.mode.empty())
    warnings.add("PreemptType has no effect while the cluster's PreemptMode is OFF");
  if (policy.mode.empty()) policy.type = PreemptPolicy::Type::none;
  return policy;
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
  // From 23.02 those of preemption have a key of their own.
  for (Value& value : parameters_of(sections.cluster, "PreemptParameters")) {
    value.key = "preempt_" + lower_case(value.key);
    if (bearing_of(Scope::scheduler, value.key) == Bearing::modelled) {
      apply_parameter(value, policy, warnings);
    } else if (value.key != "preempt_send_user_signal") {
      warnings.unmodelled("PreemptParameters=" + value.key.substr(value.key.find('_') + 1));
    }
  }
  for (const Value& value : sections.scheduler) apply_parameter(value, policy, warnings);
  if (policy.bf_max_job_assoc > 0 && policy.bf_max_job_user > 0) {
    warnings.add("bf_max_job_user has no effect while bf_max_job_assoc is set");
    policy.bf_max_job_user = 0;
  }
  return policy;
}

}  // namespace sjp::slurm_conf
