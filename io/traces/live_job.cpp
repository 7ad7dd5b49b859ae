#include "io/traces/live_job.hpp"

#include "io/traces/sacct/job_ids.hpp"
#include "io/traces/slurm_commands.hpp"
#include "io/traces/table/records.hpp"
#include "model/slurm/tres_parse.hpp"
#include "model/util/strings.hpp"
#include "model/util/time_format.hpp"

namespace sjp {
namespace {

/// A constraint and a licence may have a `|`, and a reason nearly anything.
constexpr std::string_view parting = "@|@";

std::vector<Names> rows_of(const std::string& printed, std::string_view delimiter,
                           std::size_t columns) {
  std::vector<Names> rows;
  table::Fields fields;
  for (const std::string& line : split(printed, '\n')) {
    table::split_plain(line, delimiter, fields);
    if (fields.size() < columns) continue;
    Names& row = rows.emplace_back();
    for (const std::string_view field : fields)
      row.emplace_back(trim(field) == "(null)" ? "" : trim(field));
  }
  return rows;
}

std::vector<Names> squeue_rows(Names flags, const Names& fields) {
  std::string format;
  for (const std::string& field : fields) format += field + ":0" + std::string(parting) + ",";
  format.pop_back();
  flags.insert(flags.begin(), {"squeue", "--local", "--all", "--noheader", "--Format=" + format});
  try {
    return rows_of(slurm_output(flags), parting, fields.size());
  } catch (const Error& error) {
    if (std::string_view(error.what()).find("Invalid job id") == npos) throw;
    return {};
  }
}

Time stamp_or_never(const std::string& text) { return parse_stamp(text).value_or(never); }

/// squeue does not show it for an array's last task.
std::int32_t throttle_of(JobId task) {
  constexpr std::string_view key = " ArrayTaskThrottle=";
  const std::string printed = slurm_output({"scontrol", "--local", "show", "job", to_string(task)});
  const std::string_view head = std::string_view(printed).substr(0, printed.find(" JobName="));
  const std::size_t at = head.find(key);
  return at == npos ? 0
                    : parse_number<std::int32_t>(trim(head.substr(at + key.size()))).value_or(0);
}

std::string other_tres_of(const TresText& asked, const std::string& licenses) {
  Names all;
  for (const NamedCount& one : asked.gres)
    all.push_back("gres/" + one.name + "=" + std::to_string(one.count));
  for (const NamedCount& one :
       parse_tres(licenses, TresList::licenses).value_or(TresText{}).licenses)
    all.push_back("license/" + one.name + "=" + std::to_string(one.count));
  return join(all);
}

Label label_in(Trace& trace, const std::string& text) {
  auto found = std::ranges::find(trace.labels, text);
  if (found == trace.labels.end()) found = trace.labels.insert(found, text);
  return static_cast<Label>(found - trace.labels.begin());
}

}  // namespace

std::vector<SqueueRow> pending_in_squeue(std::uint32_t number) {
  const Names fields = {"JobArrayID", "SubmitTime", "EligibleTime",  "TimeLimit",   "NumCPUs",
                        "NumNodes",   "tres-alloc", "OverSubscribe", "StartTime",   "UserName",
                        "Account",    "Partition",  "QOS",           "Reservation", "Feature",
                        "ReqNodes",   "ExcNodes",   "Dependency",    "Licenses",    "Reason"};
  const std::string jobs_flag = "--jobs=" + std::to_string(number);
  std::vector<SqueueRow> all;
  for (const Names& row : squeue_rows({"--array", "--states=PENDING", jobs_flag}, fields)) {
    const auto id = sacct::parse_row_id(row[0]);
    if (!id) continue;
    const TresText asked = parse_tres(row[6]).value_or(TresText{});
    const Time submit_at = stamp_or_never(row[1]);
    // Slurm takes back the eligible time of a task that the array's throttle holds.
    const Time eligible_at =
        row[19] == "JobArrayTaskLimit" ? submit_at : std::max(stamp_or_never(row[2]), submit_at);
    all.push_back({{.id = id->id,
                    .submit_at = submit_at,
                    .eligible_at = eligible_at,
                    .limit_s = parse_slurm_duration(row[3]).value_or(0),
                    .asked = {std::max(parse_count(row[4]).value_or(1), asked.cpus.value_or(1)),
                              asked.gpus.value_or(0), asked.mem_mb.value_or(0)},
                    .nodes = parse_count(row[5].substr(0, row[5].find('-'))).value_or(1),
                    .is_pending = true,
                    .exclusive = row[7] == "NO",
                    .may_have_more_nodes = true},
                   row[9],
                   row[10],
                   row[11],
                   row[12],
                   row[13],
                   row[14],
                   row[15],
                   row[16],
                   row[17],
                   row[18],
                   other_tres_of(asked, row[18]),
                   row[19],
                   stamp_or_never(row[8])});
  }
  const std::int32_t throttle =
      all.empty() || all[0].job.id.task == JobId::no_task ? 0 : throttle_of(all[0].job.id);
  for (SqueueRow& row : all) row.job.throttle = throttle;
  return all;
}

std::map<JobId, std::uint32_t> priorities_in_squeue() {
  std::map<JobId, std::uint32_t> all;
  for (const Names& row :
       squeue_rows({"--array", "--states=PENDING"}, {"JobArrayID", "PriorityLong"})) {
    const auto id = sacct::parse_row_id(row[0]);
    if (const auto priority = parse_number<std::uint32_t>(row[1]); id && priority)
      all[id->id] = *priority;
  }
  return all;
}

std::optional<AccountedJob> job_in_sacct(const std::string& id, Time now) {
  AccountedJob job = {.id = id, .wait = {never, -never}};
  const std::string printed =
      slurm_output({"sacct", "--local", "--allusers", "--noheader", "--parsable2", "--jobs=" + id,
                    "--format=JobID,Submit,Eligible,Start,End,MaxRSS"});
  for (const Names& row : rows_of(printed, "|", 6)) {
    if (const std::size_t dot = row[0].find('.'); dot != npos) {
      std::int64_t& most_mb = job.used_mb[row[0].substr(0, dot)];
      most_mb = std::max(most_mb, parse_size_mb(row[5]).value_or(0));
      continue;
    }
    if (!row[0].starts_with(id)) job.id = row[0];
    const Time until = std::min({stamp_or_never(row[3]), stamp_or_never(row[4]), now});
    job.wait = {std::min({job.wait.since, stamp_or_never(row[2]), until}),
                std::max(job.wait.until, until)};
  }
  return job.wait.since == never ? std::nullopt : std::optional(job);
}

std::optional<double> fair_share_in_sshare(const std::string& user, const std::string& account) {
  try {
    for (const Names& row :
         rows_of(slurm_output({"sshare", "--noheader", "--parsable2", "--Users", "--users=" + user,
                               "--accounts=" + account, "--format=User,FairShare"}),
                 "|", 2)) {
      if (row[0] == user) return parse_number<double>(row[1]);
    }
  } catch (const Error&) {
    // It fails under priority/basic, where there is no fair-share to tell.
    return std::nullopt;
  }
  return std::nullopt;
}

void add_licenses_from_squeue(Trace& trace) {
  std::map<JobId, std::string> all;
  for (const Names& row : squeue_rows({"--array"}, {"JobArrayID", "Licenses"})) {
    if (const auto id = sacct::parse_row_id(row[0]); id && !row[1].empty()) all[id->id] = row[1];
  }
  for (std::vector<TraceJob>* jobs : {&trace.jobs, &trace.unstarted}) {
    for (TraceJob& job : *jobs) {
      const auto found = all.find(job.id);
      if (found != all.end())
        job.other_tres = label_in(
            trace, other_tres_of(parse_tres(trace.text(job.other_tres)).value_or(TresText{}),
                                 found->second));
    }
  }
}

void put_in_trace(const std::vector<SqueueRow>& rows, Time now, Trace& trace) {
  const auto label = [&trace](const std::string& text) { return label_in(trace, text); };
  const TraceJob& first = rows.front().job;
  std::erase_if(trace.unstarted, [&](const TraceJob& job) {
    return job.is_pending && job.id.number == first.id.number;
  });
  for (TraceJob& job : trace.jobs) {
    if (job.id.number == first.id.number) job.throttle = first.throttle;
  }
  for (const SqueueRow& row : rows) {
    TraceJob& job = trace.unstarted.emplace_back(row.job);
    if (job.eligible_at == never) job.eligible_at = now;
    job.user = label(row.user);
    job.account = label(row.account);
    job.partition = label(row.partitions);
    job.qos = label(row.qos);
    job.constraint = label(row.constraint);
    job.reservation = label(row.reservation);
    job.other_tres = label(row.other_tres);
  }
  for (TraceJob& job : trace.unstarted) {
    if (job.is_pending) job.left_at = now;
  }
  std::ranges::stable_sort(trace.unstarted, {},
                           [](const TraceJob& job) { return std::pair(job.submit_at, job.id); });
}

}  // namespace sjp
