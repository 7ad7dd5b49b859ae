#include "io/traces/sacct/columns.hpp"

#include <algorithm>

#include "model/util/strings.hpp"

namespace sjp::sacct {
namespace {

using table::Shape;

struct Known {
  std::string_view names;
  Shape shape;
};

constexpr std::array<Known, field_count> used_columns = {{
    {"JobID", Shape::job_id},
    {"JobIDRaw", Shape::job_id},
    {"Cluster", Shape::word},
    {"User", Shape::word},
    {"UID", Shape::number},
    {"Account", Shape::word},
    {"Partition", Shape::list},
    {"QOS", Shape::word},
    {"Constraints", Shape::constraint},
    {"Reservation", Shape::word},
    {"State", Shape::state},
    {"Submit", Shape::stamp},
    {"Eligible", Shape::stamp},
    {"Start", Shape::stamp},
    {"End", Shape::stamp},
    {"Elapsed", Shape::duration},
    {"ElapsedRaw", Shape::number},
    {"Timelimit", Shape::duration},
    {"TimelimitRaw", Shape::number},
    {"NNodes", Shape::number},
    {"AllocNodes", Shape::number},
    {"ReqNodes", Shape::number},
    {"NodeList", Shape::list},
    {"ReqCPUS", Shape::number},
    {"NCPUS", Shape::number},
    {"AllocCPUS", Shape::number},
    {"ReqMem", Shape::number},
    {"ReqTRES", Shape::tres},
    {"AllocTRES", Shape::tres},
    {"ReqGRES", Shape::list},
    {"Reason", Shape::word},
    {"Flags", Shape::list},
    {"MaxRSS", Shape::word},
}};

/// The others serve only to recognise a header, and to put a broken row together.
constexpr std::array<Known, 6> other_columns = {{
    {"admincomment comment container extra jobname licenses stderr stdin stdout submitline "
     "systemcomment wckey workdir",
     Shape::text},
    {"associd consumedenergy consumedenergyraw cputimeraw dbindex derivedexitcode exitcode gid "
     "ntasks priority qosraw restarts resvcpuraw plannedcpuraw wckeyid",
     Shape::number},
    {"cputime planned plannedcpu reserved resvcpu suspended systemcpu totalcpu usercpu",
     Shape::duration},
    {"allocgres qosreq", Shape::list},
    {"blockid failednode group layout mcslabel originalsluid reqcpufreq reqcpufreqgov "
     "reqcpufreqmax reqcpufreqmin reqreservation reservationid segmentsize sluid",
     Shape::word},
    {"tresusage", Shape::tres},
}};

}  // namespace

std::string_view name_of(Field field) {
  return used_columns.at(static_cast<std::size_t>(field)).names;
}

bool describe_column(table::Column& column) {
  // At its default width, sacct cuts this heading short.
  if (column.name == "timelimitr") column.name = "timelimitraw";
  for (const Known& known : used_columns) {
    if (!equal_ignoring_case(known.names, column.name)) continue;
    column.shape = known.shape;
    return column.used = true;
  }
  const std::string stem = column.name.starts_with("tresusage") ? "tresusage" : column.name;
  for (const Known& known : other_columns) {
    if (!contains(split(known.names, ' '), stem)) continue;
    column.shape = known.shape;
    return true;
  }
  // Statistics of steps: AveRSS, MaxDiskRead, MinCPUNode and two dozen more.
  const bool is_statistic = contains({"ave", "max", "min"}, column.name.substr(0, 3));
  if (is_statistic) column.shape = Shape::word;
  return is_statistic;
}

Positions::Positions(const table::Layout& layout) {
  for (std::size_t index = 0; index < field_count; ++index) {
    positions_[index] = layout.find(lower_case(used_columns[index].names));
  }
}

bool Positions::has_any(std::initializer_list<Field> fields) const {
  return std::ranges::any_of(fields, [this](Field field) { return has(field); });
}

Names Positions::missing(bool needs_limits) const {
  using enum Field;
  Names names;
  const auto need = [&](Field field, bool has_stand_in) {
    if (!has(field) && !has_stand_in) names.emplace_back(name_of(field));
  };
  const bool has_tres = has_any({req_tres, alloc_tres});
  need(job_id, has(job_id_raw));
  need(submit, false);
  need(elapsed, has(elapsed_raw) || (has(start) && has(end)));
  need(timelimit, has(timelimit_raw) || !needs_limits);
  need(nnodes, has_tres || has_any({alloc_nodes, req_nodes, node_list}));

  // Jobs can be read without these, but whoever runs sacct again should ask for them.
  if (!names.empty()) need(req_cpus, states_cpus());
  if (!names.empty()) need(req_tres, has_any({req_mem, alloc_tres}));
  return names;
}

bool Positions::states_cpus() const {
  using enum Field;
  return has_any({req_cpus, req_tres, alloc_tres, ncpus, alloc_cpus});
}

Names Positions::warnings() const {
  using enum Field;
  Names lines;
  if (!states_cpus())
    lines.emplace_back("has no ReqCPUS or other column of CPUs, so each job takes whole nodes");
  if (!has(account)) lines.emplace_back("has no Account column, so all jobs share one account");
  if (!has_any({req_tres, alloc_tres})) {
    lines.emplace_back(
        has(req_mem)
            ? (has(req_gres) ? "" : "has no ReqTRES column, so no job asks for GPUs")
            : "has no ReqTRES or ReqMem column, so jobs get the default memory and no GPUs");
  }
  std::erase(lines, "");
  return lines;
}

}  // namespace sjp::sacct
