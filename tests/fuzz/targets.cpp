#include "tests/fuzz/targets.hpp"

#include <algorithm>
#include <set>

#include "conf/settings_file.hpp"
#include "io/control/protocol.hpp"
#include "io/slurm_conf/slurm_conf.hpp"
#include "io/text/text_input.hpp"
#include "io/traces/anonymiser.hpp"
#include "io/traces/captured_rows.hpp"
#include "io/traces/node_events.hpp"
#include "io/traces/sacct.hpp"
#include "io/traces/sacctmgr.hpp"
#include "io/traces/swf.hpp"
#include "io/traces/table/row_notes.hpp"
#include "model/slurm/hostlist.hpp"
#include "model/util/error.hpp"
#include "model/util/strings.hpp"

namespace sjp::fuzz {
namespace {

void check_trace(const Trace& trace) {
  std::int64_t used = trace.rows;
  for (const auto& [reason, rows] : trace.skipped) used -= rows.count;
  const bool has_ranges = std::ranges::any_of(
      trace.adjusted, [](const auto& mend) { return mend.first.starts_with("an array range,"); });
  require(has_ranges || used == std::ssize(trace.jobs), "each row is used or skipped");
  require(!trace.jobs.empty() && std::ranges::is_sorted(trace.jobs, {}, &TraceJob::submit_at),
          "jobs are in order of submission");
  std::set<JobId> ids;
  for (const TraceJob& job : trace.jobs) {
    // A sample is enough of an array's tasks, which are alike.
    if (ids.size() == 1000) break;
    require(ids.insert(job.id).second, "no two jobs have one id");
    require(job.submit_at >= 0 && job.submit_at <= job.eligible_at &&
                job.eligible_at <= job.recorded_start_at,
            "a job's times are in order");
    require(job.run_s >= 0 && (job.limit_s == 0 || job.run_s <= job.limit_s),
            "it ends by its limit");
    require(
        job.asked.cpus >= std::max(job.nodes, 1) && job.asked.mem_mb >= 0 && job.asked.gpus >= 0,
        "it asks for something");
    require(std::max({job.spelling, job.user, job.account, job.partition, job.qos, job.constraint,
                      job.reservation}) < trace.labels.size(),
            "its labels exist");
  }
  for (const std::string& note : row_notes(trace))
    require(printable(note) == note, "notes are plain");
}

/// A first line that begins with `!` stands for `--sacct-format`.
void check_sacct(std::string_view input) {
  SacctOptions options;
  if (input.starts_with('!')) {
    options = {.format = std::string(input.substr(1, input.find('\n') - 1)), .needs_limits = false};
    input.remove_prefix(options.format.size() + 1);
  }
  check_trace(parse_sacct(input, options));
}

/// What sacct prints for a capture.
void check_capture(std::string_view input) {
  const std::string rows = with_steps_folded(input, "salt");
  const auto columns = std::ranges::count(folded_header(), '|');
  for (const std::string& row : split(rows, '\n')) {
    require(std::ranges::count(row, '|') >= columns, "a row has every column");
    require(span_in(row, 0).since != never, "a row has a time of submission");
  }
  check_trace(parse_sacct(Anonymiser().table(folded_header() + rows)));
}

void check_swf(std::string_view input) { check_trace(parse_swf(input)); }

void check_sacctmgr(std::string_view input) {
  Names warnings;
  if (input.starts_with("NodeName") || input.starts_with("Reservation")) {
    const auto read = input[0] == 'N' ? read_outages : read_reservations;
    for (const NodeEvent& event : read(TextInput::of_bytes("events", input), TimeZone(), warnings))
      require(!event.nodes.empty() && event.period.since < event.period.until,
              "an event has nodes and lasts");
    return;
  }
  if (input.starts_with("Name")) {
    for (const Qos& qos : read_qos(TextInput::of_bytes("qos", input), warnings)) {
      require(!qos.name.empty() && qos.usage_factor >= 0, "a QOS has a name and a factor");
    }
    return;
  }
  for (const Association& one : read_associations(TextInput::of_bytes("assoc", input), warnings)) {
    require(!one.account.empty() && one.parent != one.account, "an account is not its own parent");
  }
}

void check_slurm_conf(std::string_view input) {
  const SlurmConf conf = parse_slurm_conf(input);
  const Cluster& cluster = conf.cluster;
  require(!cluster.nodes.empty() && !cluster.partitions.empty(), "there is a machine");
  const Tres total = cluster.capacity();
  require(total.cpus >= 0 && total.mem_mb >= 0 && total.gpus >= 0, "totals do not overflow");
  const auto are_nodes = [&](const std::vector<NodeIndex>& nodes) {
    return std::ranges::adjacent_find(nodes, std::greater_equal<>()) == nodes.end() &&
           (nodes.empty() || nodes.back() < cluster.nodes.size());
  };
  require(are_nodes(conf.unavailable_nodes), "unavailable nodes exist");
  for (const Partition& partition : cluster.partitions) {
    require(are_nodes(partition.nodes), "a partition's nodes exist, and ascend");
  }
  require(std::ranges::count(cluster.partitions, true, &Partition::is_default) <= 1, "one default");
  require(conf.scheduler.bf_interval_s > 0 && conf.scheduler.bf_resolution_s > 0 &&
              conf.scheduler.sched_interval_s >= 0 && conf.priority.calc_period_s > 0,
          "time moves on");
}

void check_settings(std::string_view input) {
  const Settings settings = parse_settings(input).settings;
  try {
    require(parse_settings(settings_toml(settings)).settings == settings, "settings read back");
  } catch (const Error&) {
    require(false, "printed settings are valid");
  }
}

void check_hostlist(std::string_view input) {
  constexpr std::size_t limit = 5000;
  const Names hosts = expand_hostlist(input, limit);
  require(hosts.size() <= limit, "the limit holds");
  require(try_expand_hostlist(compress_hostlist(hosts)) == hosts, "a folded list unfolds the same");
}

void check_mark(std::string_view input) {
  Comment comment = parse_comment(input);
  if (!comment.mark.empty())
    require(parse_comment(to_string(comment)) == comment, "marks read back");
  comment.mark = {.moved = std::string(input) + ">"};
  require(parse_comment(to_string(comment)).mark == comment.mark, "any text stays one value");
}

void check_protocol(std::string_view input) {
  const control::Call call = control::parse_call(input);
  require(call.arguments.size() <= control::max_arguments, "arguments are bounded");
  const std::string line = control::call_line(call);
  require(line.find('\n') >= line.size() - 1, "a call is one line");
  require(control::parse_call(line) == call, "a call reads back");
}

}  // namespace

std::vector<Target> targets() {
  return {{"sacct", check_sacct, sacct_seeds},
          {"capture", check_capture, capture_seeds},
          {"slurm_conf", check_slurm_conf, slurm_conf_seeds},
          {"swf", check_swf, swf_seeds},
          {"hostlist", check_hostlist, hostlist_seeds},
          {"mark", check_mark, mark_seeds},
          {"table_file", check_table_file, table_file_seeds},
          {"protocol", check_protocol, protocol_seeds},
          {"sacctmgr", check_sacctmgr, sacctmgr_seeds},
          {"settings", check_settings, settings_seeds}};
}

bool accepts(const Target& target, std::string_view input) {
  try {
    target.check(input);
    return true;
  } catch (const Error& error) {
    require(*error.what() != '\0', "a refusal names its cause");
    return false;
  }
}

}  // namespace sjp::fuzz
