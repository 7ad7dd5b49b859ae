#include "sim/lab/change/what_ifs.hpp"

#include "io/slurm_conf/qos_keys.hpp"
#include "io/slurm_conf/sections.hpp"
#include "model/util/error.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"
#include "model/util/time_format.hpp"

namespace sjp {
namespace {

using slurm_conf::Value;
using slurm_conf::Values;

Time reservation_time(const Value& value, Time now, const Inputs& inputs) {
  const std::string text = lower_case(value.text);
  if (text == "now") return now;
  if (text.starts_with("now+")) return 2 * now - parse_moment("now-" + text.substr(4), now);
  const std::optional<Time> as_utc = parse_stamp(value.text);
  if (!as_utc) value.refuse("is not a time such as 2025-03-01T08:00 or now+3days");
  return inputs.on_trace_clock ? inputs.on_trace_clock(value.text, *as_utc) : *as_utc;
}

std::vector<NodeIndex> reserved_nodes(const Values& values, const Cluster& cluster) {
  const Value* const nodes = values.find("Nodes");
  if (const Value* const name = values.find("PartitionName");
      name && (!nodes || nodes->is("ALL"))) {
    const auto partition = cluster.find_partition(name->text);
    if (!partition) name->refuse("is not a partition");
    return cluster.partitions[*partition].nodes;
  }
  if (nodes == nullptr) throw UsageError("a reservation needs Nodes= or PartitionName=");
  return slurm_conf::NodeFinder(cluster.nodes, {}).find(*nodes);
}

Values reservation_values(const std::string& line) {
  static const Names keys = split(
      "ReservationName,StartTime,EndTime,Duration,Nodes,PartitionName,Users,Accounts,Groups,Flags");
  static const Names harmless_flags = {"maint",      "ignore_jobs", "overlap",
                                       "spec_nodes", "all_nodes",   "part_nodes"};
  Values values;
  for (Value& value : slurm_conf::split_pairs({"--add", line})) {
    value.origin.clear();
    if (!contains(split(lower_case(join(keys))), lower_case(value.key)))
      throw UsageError("a reservation takes " + join(keys, ", ") + ", and not " +
                       quoted_text(value.key));
    values.set(std::move(value));
  }
  for (const std::string& flag : values.list("Flags")) {
    if (!contains(harmless_flags, lower_case(flag)))
      throw UsageError("the reservation flag " + quoted_text(flag) +
                       " is not simulated: add each time as a line of its own");
  }
  if (!values.has("StartTime") || values.has("EndTime") == values.has("Duration"))
    throw UsageError("a reservation needs StartTime=, and either EndTime= or Duration=");
  return values;
}

}  // namespace

bool change_qos(const Edit& edit, Case& run) {
  const std::string name = lower_case(edit.name);
  std::vector<Qos>& all = run.scenario.accounting.qos;
  auto qos = std::ranges::find(all, name, &Qos::name);
  if (qos == all.end()) {
    const Trace* const trace = run.workload.recorded.get();
    const auto has_it = [&](const TraceJob& job) { return trace->text(job.qos) == name; };
    const auto is_on_it = [&](const Partition& partition) { return partition.qos == name; };
    if (name != "normal" && std::ranges::none_of(run.scenario.conf.cluster.partitions, is_on_it) &&
        !name.starts_with(run.scenario.settings.limits.flex_qos_name + "-") &&
        (trace == nullptr || std::ranges::none_of(trace->jobs, has_it)))
      throw UsageError("neither the site's table nor any job has the QOS " + quoted_text(name));
    qos = all.insert(all.end(), Qos{.name = name});
  }
  return set_qos_field(*qos, edit.key, edit.value_text());
}

bool change_account(const Edit& edit, Case& run) {
  std::vector<Association>& all = run.scenario.accounting.associations;
  const auto own = std::ranges::find_if(all, [&](const Association& one) {
    return one.user.empty() && equal_ignoring_case(one.account, edit.name);
  });
  if (own == all.end()) throw UsageError("the site has no account " + quoted_text(edit.name));
  if (!lower_case(edit.key).starts_with("grp")) {
    throw UsageError("of an account, only limits such as GrpTRES and GrpJobs can be set, and not " +
                     quoted_text(edit.key));
  }
  Qos holder = {.limits = own->limits};
  const bool is_set = set_qos_field(holder, edit.key, edit.value_text());
  own->limits = std::move(holder.limits);
  return is_set;
}

void add_reservation(const std::string& line, const Inputs& inputs, Case& run) {
  const Values values = reservation_values(line);
  const std::shared_ptr<const Trace> trace = replica_of(run.workload, 0);
  if (trace->jobs.empty()) return;
  const Period jobs = {std::max(trace->jobs.front().submit_at, trace->period.since),
                       trace->jobs.back().submit_at};
  Reservation reservation = {values.text("ReservationName"),
                             reservation_time(*values.find("StartTime"), jobs.since, inputs)};
  reservation.end_at =
      values.has("EndTime")
          ? reservation_time(*values.find("EndTime"), jobs.since, inputs)
          : std::min(reservation.start_at + values.duration_s("Duration", 0), never);
  if (reservation.end_at <= reservation.start_at)
    throw UsageError("a reservation must end after it begins");
  if (reservation.end_at <= jobs.since || reservation.start_at > jobs.until) {
    run.scenario.conf.warnings.push_back("the reservation " + quoted_text(reservation.name) +
                                         " lies outside the time in which jobs came, " +
                                         stamp_text(jobs.since) + " to " + stamp_text(jobs.until) +
                                         " UTC");
  }
  const Cluster& cluster = run.scenario.conf.cluster;
  for (const NodeIndex node : reserved_nodes(values, cluster))
    reservation.parts.push_back({node, cluster.nodes[node].capacity.cpus});
  run.scenario.reservations.push_back(std::move(reservation));
}

}  // namespace sjp
