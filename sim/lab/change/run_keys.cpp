#include "sim/lab/change/run_keys.hpp"

#include <map>

#include "model/slurm/hostlist.hpp"
#include "model/slurm/tres_parse.hpp"
#include "model/util/error.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

constexpr std::int32_t most_nodes = max_cluster_nodes;
constexpr std::int32_t most_on_a_node = 1'000'000;
constexpr std::size_t most_jobs = 50'000'000;

/// The value of one edit, read as whatever its key needs.
class RunValue {
 public:
  explicit RunValue(const Edit& edit) : key_(edit.key), text_(edit.value_text()) {}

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
  std::string text_;
};

/// `recorded`, the word for a factor of one, the word for `of_most`, or `xN`.
std::optional<Refit> refit_of(const RunValue& value, const std::string& just_enough,
                              const std::string& most, const std::string& used) {
  const std::string_view text = value.text();
  if (text == "recorded") return std::nullopt;
  if (text == just_enough) return Refit{};
  if (text == most) return Refit{.factor = margin_over_most, .of_most = true};
  std::optional<double> factor;
  if (text.starts_with('x')) factor = parse_number<double>(text.substr(1));
  const bool in_range = factor >= 1 && factor <= 1000;
  if (!in_range) factor.reset();
  return Refit{value.require(factor, "recorded, " + just_enough + ", " + most +
                                         ", or xN for N times " + used + " (1 to 1000)")};
}

void set_memory(const RunValue& value, WorkloadSource& workload) {
  workload.memory = refit_of(value, "used", "largest", "MaxRSS");
  if (workload.memory &&
      (!workload.recorded || std::ranges::none_of(workload.recorded->jobs, &TraceJob::used_mb))) {
    throw Error("no job of the trace has a MaxRSS, which --memory needs: sjpsim capture gets it");
  }
}

std::vector<AlsoIn> also_in(const RunValue& value) {
  std::vector<AlsoIn> rules;
  for (const std::string& rule : split(value.text())) {
    const std::size_t colon = rule.find(':');
    rules.push_back({colon == npos ? "" : rule.substr(0, colon), rule.substr(colon + 1)});
  }
  return rules;
}

void set_only_users(const Names& users, WorkloadSource& workload) {
  workload.only_users = users;
  const std::shared_ptr<const Trace> trace =
      workload.recorded ? workload.recorded : replica_of(workload, 0);
  for (const std::string& user : workload.only_users) {
    if (std::ranges::none_of(trace->jobs,
                             [&](const TraceJob& job) { return trace->text(job.user) == user; }))
      throw UsageError("only-users names " + quoted_text(user) + ", who has no job in the trace");
  }
}

PlacementKind fallback(const RunValue& value) {
  std::optional<PlacementKind> kind = parse_placement(value.text());
  if (kind == PlacementKind::packer || kind == PlacementKind::pooled) kind.reset();
  return value.require(kind, "recorded, static or open");
}

WorkloadSpec& synthetic_of(const std::string& key, WorkloadSource& workload) {
  if (!workload.recorded) return workload.synthetic;
  throw UsageError(key + " is for synthetic workloads; --time-scale changes the load of a trace");
}

/// What an edit of `EditOf::run` is applied to.
struct RunEdit {
  const RunValue& value;
  WorkloadSource& workload;
  Scenario& scenario;
  ConfChanges& conf;
};

const std::map<std::string_view, void (*)(RunEdit)>& run_keys() {
  static const std::map<std::string_view, void (*)(RunEdit)> keys = {
      {"jobs",
       [](RunEdit it) {
         synthetic_of("jobs", it.workload).jobs = it.value.between<std::size_t>(1, most_jobs);
       }},
      {"load",
       [](RunEdit it) { synthetic_of("load", it.workload).load = it.value.between(0.01, 100.0); }},
      {"time-scale", [](RunEdit it) { it.workload.time_scale = it.value.between(0.0, 1000.0); }},
      {"time-limits",
       [](RunEdit it) {
         it.workload.limits = refit_of(it.value, "exact", "longest", "the run time");
       }},
      {"memory", [](RunEdit it) { set_memory(it.value, it.workload); }},
      {"fallback", [](RunEdit it) { it.scenario.fallback = fallback(it.value); }},
      {"own-partitions", [](RunEdit it) { it.scenario.own_partitions = split(it.value.text()); }},
      {"also-in", [](RunEdit it) { it.scenario.also_in = also_in(it.value); }},
      {"scheduler",
       [](RunEdit it) {
         it.scenario.scheduler =
             it.value.require(parse_scheduler(it.value.text()), "slurm or easy");
       }},
      {"backfill", [](RunEdit it) { it.conf.backfill = it.value.is_first_of("on", "off"); }},
      {"priority",
       [](RunEdit it) { it.conf.multifactor = it.value.is_first_of("multifactor", "fifo"); }},
      {"slurm-version",
       [](RunEdit it) {
         it.conf.version =
             it.value.require(parse_slurm_version(it.value.text()), "a release such as 24.11");
       }},
      {"nodes", [](RunEdit it) { it.conf.nodes = it.value.between(1, most_nodes); }},
      {"cpus", [](RunEdit it) { it.conf.cpus = it.value.between(1, most_on_a_node); }},
      {"gpus", [](RunEdit it) { it.conf.gpus = it.value.between(0, most_on_a_node); }},
      {"mem", [](RunEdit it) {
         it.conf.mem_mb =
             it.value.require(parse_size_mb(it.value.text()), "a size such as 256000 or 250G");
       }}};
  return keys;
}

/// Nodes n1 and up, in one partition, `main`. Without memory in `each`, none is counted.
void make_uniform(Cluster& cluster, std::int32_t count, const Tres& each) {
  cluster.nodes.clear();
  cluster.partitions = {{.name = "main", .is_default = true}};
  cluster.counts_memory = each.mem_mb > 0;
  for (NodeIndex node = 0; node < static_cast<NodeIndex>(count); ++node) {
    cluster.nodes.push_back({.name = "n" + std::to_string(node + 1), .capacity = each});
    cluster.partitions.front().nodes.push_back(node);
  }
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

bool is_run_key(std::string_view key) { return run_keys().contains(key); }

void apply_run_key(const Edit& edit, Case& run, ConfChanges& conf) {
  if (edit.of == EditOf::users) return set_only_users(std::get<Names>(edit.value), run.workload);
  run_keys().at(edit.key)({RunValue(edit), run.workload, run.scenario, conf});
}

}  // namespace sjp
