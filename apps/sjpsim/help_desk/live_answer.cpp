#include "apps/sjpsim/help_desk/live_answer.hpp"

#include <ctime>

#include "io/terminal/progress.hpp"
#include "io/traces/capture.hpp"
#include "io/traces/live_job.hpp"
#include "io/traces/node_events.hpp"
#include "io/traces/sacct.hpp"
#include "io/traces/sacct/job_ids.hpp"
#include "io/traces/sacctmgr.hpp"
#include "io/traces/table/records.hpp"
#include "model/slurm/hostlist.hpp"
#include "model/util/strings.hpp"
#include "sim/lab/change/cases.hpp"
#include "sim/lab/job/recorded_job.hpp"

namespace sjp {
namespace {

/// For the users' run times and the errors of past forecasts.
constexpr Seconds history_s = 2 * day_s;
/// sshare shows only the present, so the fair-share of an earlier wait is worked out from jobs.
constexpr Seconds recent_s = day_s;
constexpr Seconds usage_s = 7 * day_s;

/// sacct's reader refuses a file in which nothing ran.
bool has_a_run(const std::string& rows) {
  constexpr std::size_t nodes_given = 16;
  const Names lines = split(rows, '\n');
  table::Fields fields;
  return std::any_of(lines.begin() + 1, lines.end(), [&](const std::string& line) {
    table::split_plain(line, "|", fields);
    return fields.size() > nodes_given && !fields[nodes_given].empty();
  });
}

Scenario scenario_of(BriefCapture& brief) {
  const auto file = [&](const char* name) { return TextInput::of_bytes(name, brief.files[name]); };
  const auto has = [&](const char* name) { return !brief.files[name].empty(); };
  Inputs inputs = {.conf =
                       slurm_conf_from_string(brief.files["slurm.conf"], "scontrol show config")};
  Names unmodelled;
  if (has("qos.txt")) inputs.accounting.qos = read_qos(file("qos.txt"), unmodelled);
  if (has("assoc.txt"))
    inputs.accounting.associations = read_associations(file("assoc.txt"), unmodelled);
  for (const auto& [name, read] : {std::pair("reservations.txt", &read_reservations),
                                   std::pair("events.txt", &read_outages)}) {
    if (has(name))
      std::ranges::move(read(file(name), TimeZone(""), unmodelled),
                        std::back_inserter(inputs.node_events));
  }
  if (has_a_run(brief.files["trace.sacct"]))
    inputs.workload.recorded = std::make_shared<const Trace>(read_sacct(file("trace.sacct")));
  Case site = make_case(inputs, {});
  site.scenario.trace =
      site.workload.recorded ? site.workload.recorded : std::make_shared<const Trace>();
  return std::move(site.scenario);
}

/// slurmdbd hears of them late, and may not tell.
std::vector<NodeIndex> nodes_out_now(const std::string& printed, const Cluster& cluster) {
  const SlurmConf now = parse_slurm_conf(printed + "\nPartitionName=all Nodes=ALL\n");
  return now.cluster.nodes.size() == cluster.nodes.size() ? now.unavailable_nodes
                                                          : std::vector<NodeIndex>();
}

Names hosts_of(const std::string& hostlist) {
  return try_expand_hostlist(hostlist).value_or(Names());
}

void add_what_is_hidden(const Names& gaps, JobAnswer& answer) {
  constexpr std::array<std::pair<const char*, const char*>, 5> meanings = {
      {{"trace.sacct", "other users' jobs"},
       {"assoc.txt", "other users' limits"},
       {"qos.txt", "the QOS"},
       {"reservations.txt", "the reservations"},
       {"events.txt", "past outages"}}};
  Names hidden;
  for (const auto& [file, meaning] : meanings) {
    if (std::ranges::any_of(
            gaps, [name = file](const std::string& gap) { return gap.starts_with(name); }))
      hidden.emplace_back(meaning);
  }
  if (!hidden.empty())
    answer.notes.push_back(
        "This may miss a cause, since slurmdbd's PrivateData seems to hide these from you: " +
        join(hidden, ", ") + ".");
}

void add_memory_used(const AccountedJob& accounted, Trace& trace) {
  for (TraceJob& job : trace.jobs) {
    if (const auto used = accounted.used_mb.find(trace.id_text(job));
        used != accounted.used_mb.end())
      job.used_mb = static_cast<std::int32_t>(used->second);
  }
}

BriefCapture capture_with_bar(Period period) {
  ProgressBar bar("Reading accounting");
  return capture_briefly(period, [&bar](auto done, auto total) { bar.update(done, total); });
}

void note_hidden_priorities(const Trace& trace, const PendingNow& live, JobAnswer& answer) {
  const auto is_unseen = [&](const TraceJob& job) {
    return job.is_pending && !live.priorities.contains(job.id);
  };
  if (answer.forecast.likely_at != never && std::ranges::any_of(trace.unstarted, is_unseen))
    answer.notes.emplace_back(
        "PrivateData hides other users' priorities, so the order of the queue is worked out from "
        "accounting.");
}

}  // namespace

JobAnswer answer_from_slurm(const std::string& id, const std::function<bool()>& gives_up) {
  const JobId asked = sacct::parse_row_id(id)->id;
  std::vector<SqueueRow> rows = pending_in_squeue(asked.number);
  const auto row = std::ranges::find_if(rows, [&](const SqueueRow& one) {
    return asked.task == JobId::no_task || one.job.id == asked;
  });
  const bool is_pending = row != rows.end();
  const Time asked_at = std::time(nullptr);
  const std::optional<AccountedJob> accounted =
      is_pending ? std::nullopt : job_in_sacct(id, asked_at);
  if (!is_pending && !accounted)
    throw Error("Slurm knows no job " + id + ", or PrivateData hides it from you");

  const bool is_old = !is_pending && accounted->wait.until < asked_at - recent_s;
  const Period period = !is_pending ? Period{accounted->wait.since - (is_old ? usage_s : minute_s),
                                             accounted->wait.until + minute_s}
                        : row->job.eligible_at == never
                            ? Period{asked_at - minute_s, never}
                            : Period{std::min(row->job.eligible_at, asked_at - history_s), never};
  BriefCapture brief = capture_with_bar({period.since, std::min(period.until, asked_at + 1)});
  Scenario scenario = scenario_of(brief);
  auto trace = std::make_shared<Trace>(*scenario.trace);
  RecordedJobQuestion question = {
      .sees_all_jobs = std::ranges::none_of(
          brief.gaps, [](const std::string& gap) { return gap.starts_with("trace.sacct"); }),
      .knows_usage = is_old,
      .gives_up = gives_up};
  if (is_pending) {
    // From 26.05, squeue shows OverSubscribe=NO for any job that does not share its CPUs.
    for (SqueueRow& one : rows)
      one.job.exclusive &= scenario.conf.cluster.version < SlurmVersion{26, 5};
    put_in_trace(rows, std::time(nullptr), *trace);
    if (!row->licenses.empty()) add_licenses_from_squeue(*trace);
    question.live = {row->reason,
                     row->dependency,
                     row->licenses,
                     hosts_of(row->nodelist),
                     hosts_of(row->exclude),
                     priorities_in_squeue(),
                     nodes_out_now(brief.files["nodes"], scenario.conf.cluster)};
  } else {
    add_memory_used(*accounted, *trace);
  }
  const std::optional<std::uint32_t> job =
      find_job(*trace, is_pending ? to_string(row->job.id) : accounted->id);
  if (!job)
    throw Error("job " + id +
                " never became eligible, so it did not wait; or slurmdbd has yet to hear of it");
  question.job = *job;
  scenario.trace = std::move(trace);
  JobAnswer answer = answer_from_record(scenario, question);
  if (is_pending) {
    answer.eligible_at = row->job.eligible_at;
    answer.planned_at = answer.why ? row->planned_at : never;
    if (answer.eligible_at == never) answer.spans.clear();
  }
  if (!is_old && scenario.conf.priority.multifactor &&
      scenario.conf.priority.weight_fairshare > 0) {
    answer.fair_share = fair_share_in_sshare(answer.user, answer.account);
    answer.fair_share_is_of_now = true;
  }
  add_what_is_hidden(brief.gaps, answer);
  if (is_pending && contains(split(brief.files["PrivateData"]), "jobs"))
    note_hidden_priorities(*scenario.trace, *question.live, answer);
  return answer;
}

}  // namespace sjp
