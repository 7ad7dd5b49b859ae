#include "sim/lab/change/run_keys.hpp"

#include "model/slurm/tres_parse.hpp"
#include "model/util/error.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"
#include "sim/lab/workloads/machines.hpp"

namespace sjp {
namespace {

constexpr std::int32_t most_nodes = 1'000'000;
constexpr std::int32_t most_on_a_node = 1'000'000;
constexpr std::size_t most_jobs = 50'000'000;

/// The value of one assignment, read as whatever its key needs.
class RunValue {
 public:
  explicit RunValue(std::string_view assignment)
      : key_(key_of(assignment)), text_(value_of(assignment)) {}

  [[nodiscard]] std::string_view text() const { return text_; }

  template <class Kind>
  Kind require(const std::optional<Kind>& parsed, std::string_view wanted) const {
    if (parsed) return *parsed;
    throw UsageError(std::string(key_) + " must be " + std::string(wanted) + ", not " +
                     quoted_text(text_));
  }

  template <class Number>
  [[nodiscard]] Number between(Number least, Number most) const {
    return number_between(key_, text_, least, most);
  }

  [[nodiscard]] bool is_first_of(const std::string& first, const std::string& second) const {
    const bool known = text_ == first || text_ == second;
    return require(known ? std::optional(text_ == first) : std::nullopt, first + " or " + second);
  }

 private:
  std::string_view key_;
  std::string_view text_;
};

/// `recorded`, the word for a factor of one, or `xN`.
std::optional<double> factor_of(const RunValue& value, const std::string& just_enough,
                                const std::string& used) {
  const std::string_view text = value.text();
  if (text == "recorded") return std::nullopt;
  if (text == just_enough) return 1;
  std::optional<double> factor;
  if (text.starts_with('x')) factor = parse_number<double>(text.substr(1));
  const bool in_range = factor >= 1 && factor <= 1000;
  if (!in_range) factor.reset();
  return value.require(factor,
                       "recorded, " + just_enough + ", or xN for N times " + used + " (1 to 1000)");
}

void set_memory(const RunValue& value, WorkloadSource& workload) {
  workload.memory_factor = factor_of(value, "used", "MaxRSS");
  if (workload.memory_factor &&
      (!workload.recorded || std::ranges::none_of(workload.recorded->jobs, &TraceJob::used_mb))) {
    throw Error("no job of the trace has a MaxRSS, which --memory needs: sjpsim capture gets it");
  }
}

void set_only_users(const RunValue& value, WorkloadSource& workload) {
  workload.only_users = split(value.text());
  const std::shared_ptr<const Trace> trace =
      workload.recorded ? workload.recorded : replica_of(workload, 0);
  for (const std::string& user : workload.only_users) {
    if (std::ranges::none_of(trace->jobs,
                             [&](const TraceJob& job) { return trace->text(job.user) == user; }))
      throw UsageError("only-users names " + quoted_text(user) + ", who has no job in the trace");
  }
}

void add_line(std::string_view line, ConfChanges& changes) {
  const std::string key = lower_case(key_of(line));
  if (!contains({"nodename", "partitionname", "reservationname"}, key)) {
    throw UsageError(
        "--add takes a line that begins with NodeName=, PartitionName= or ReservationName=, not " +
        quoted_text(line));
  }
  (key == "reservationname" ? changes.added_reservations : changes.added_lines).emplace_back(line);
}

PlacementKind fallback(const RunValue& value) {
  std::optional<PlacementKind> kind = parse_placement(value.text());
  if (kind == PlacementKind::packer || kind == PlacementKind::pooled) kind.reset();
  return value.require(kind, "recorded, static or open");
}

bool apply_to_workload(std::string_view key, const RunValue& value, WorkloadSource& workload) {
  if ((key == "jobs" || key == "load") && workload.recorded) {
    throw UsageError(std::string(key) +
                     " is for synthetic workloads; --time-scale changes the load of a trace");
  }
  if (key == "jobs") {
    workload.synthetic.jobs = value.between<std::size_t>(1, most_jobs);
  } else if (key == "load") {
    workload.synthetic.load = value.between(0.01, 100.0);
  } else if (key == "time-scale") {
    workload.time_scale = value.between(0.0, 1000.0);
  } else if (key == "time-limits") {
    workload.limit_factor = factor_of(value, "exact", "the run time");
  } else if (key == "memory") {
    set_memory(value, workload);
  } else if (key == "only-users") {
    set_only_users(value, workload);
  } else {
    return false;
  }
  return true;
}

bool apply_to_scenario(std::string_view key, const RunValue& value, Scenario& scenario) {
  if (key == "placement") {
    scenario.placement =
        value.require(parse_placement(value.text()), "recorded, static, open, sjp or pooled");
  } else if (key == "fallback") {
    scenario.fallback = fallback(value);
  } else if (key == "own-partitions") {
    scenario.own_partitions = split(value.text());
  } else if (key == "also-in") {
    scenario.also_in = split(value.text());
  } else if (key == "scheduler") {
    scenario.scheduler = value.require(parse_scheduler(value.text()), "slurm or easy");
  } else {
    return false;
  }
  return true;
}

bool apply_to_conf(std::string_view key, const RunValue& value, ConfChanges& changes) {
  if (key == "backfill") {
    changes.backfill = value.is_first_of("on", "off");
  } else if (key == "priority") {
    changes.multifactor = value.is_first_of("multifactor", "fifo");
  } else if (key == "slurm-version") {
    changes.version = value.require(parse_slurm_version(value.text()), "a release such as 24.11");
  } else if (key == "add") {
    add_line(value.text(), changes);
  } else if (key == "nodes") {
    changes.nodes = value.between(1, most_nodes);
  } else if (key == "cpus") {
    changes.cpus = value.between(1, most_on_a_node);
  } else if (key == "gpus") {
    changes.gpus = value.between(0, most_on_a_node);
  } else if (key == "mem") {
    changes.mem_mb = value.require(parse_size_mb(value.text()), "a size such as 256000 or 250G");
  } else {
    return false;
  }
  return true;
}

}  // namespace

void ConfChanges::apply_to(SlurmConf& conf) const {
  Cluster& cluster = conf.cluster;
  conf.scheduler.backfill = backfill.value_or(conf.scheduler.backfill);
  cluster.version = version.value_or(cluster.version);
  if (multifactor) {
    conf.priority.multifactor = *multifactor;
    cluster.weighs_age = *multifactor && conf.priority.weight_age > 0;
  }
  if (!replaces_machine()) return;

  // What is not given stays as on the first node.
  const Tres was = cluster.nodes.empty() ? Tres{.cpus = 1} : cluster.nodes[0].capacity;
  const Tres each{.cpus = cpus.value_or(was.cpus),
                  .gpus = gpus.value_or(was.gpus),
                  .mem_mb = mem_mb.value_or(cluster.counts_memory ? was.mem_mb : 0)};
  const std::int32_t count = nodes.value_or(static_cast<std::int32_t>(cluster.nodes.size()));
  if (count == 0) throw UsageError("--nodes is needed too");
  if (std::int64_t{count} * std::max(each.cpus, each.gpus) >= no_cap) {
    throw UsageError("a machine may have at most " + grouped(no_cap - 1) + " CPUs or GPUs");
  }
  make_uniform(cluster, count, each);
  conf.unavailable_nodes.clear();
}

bool apply_run_key(std::string_view assignment, Case& run, ConfChanges& changes) {
  const std::string_view key = key_of(assignment);
  const RunValue value(assignment);
  return apply_to_workload(key, value, run.workload) ||
         apply_to_scenario(key, value, run.scenario) || apply_to_conf(key, value, changes);
}

}  // namespace sjp
