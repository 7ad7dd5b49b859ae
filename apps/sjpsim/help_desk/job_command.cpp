// sjpsim job ID
#include <chrono>
#include <iostream>
#include <nlohmann/json.hpp>

#include "apps/sjpsim/commands.hpp"
#include "apps/sjpsim/help_desk/live_answer.hpp"
#include "apps/sjpsim/record_use.hpp"
#include "apps/sjpsim/tables.hpp"
#include "io/answer/answer_json.hpp"
#include "io/journal/entry.hpp"
#include "io/report/study_json.hpp"
#include "io/traces/capture.hpp"
#include "io/traces/sacct/job_ids.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"
#include "model/util/time_format.hpp"
#include "sim/lab/job/recorded_job.hpp"

namespace sjp {
namespace {

/// The runs are bounded by their effort. This is for a machine on which that is far off.
constexpr std::chrono::seconds longest_search(60);

std::string utc_text(Time at) { return stamp_text(at) + "Z"; }

JobAnswer answer_from_files(const Flags& flags, const std::function<bool()>& gives_up) {
  const LoadedInputs loaded = load_inputs(flags);
  const Scenario scenario = recorded_site(loaded, "job");
  const Trace& trace = *scenario.trace;
  const std::optional<std::uint32_t> job = find_job(trace, flags.job);
  if (!job) {
    throw Error(loaded.source + " has no job " + flags.job +
                " that ran or was eligible: it may be of another period, or held, or waiting for "
                "another job");
  }
  const TraceJob& own = trace.at(*job);
  if (*job < trace.jobs.size() && own.recorded_start_at == never)
    throw Error(loaded.source + " does not say when job " + flags.job + " started");
  const Names gaps = trace.is_partial ? captured_gaps(flags.site) : Names();
  JobAnswer answer = answer_from_record(
      scenario, {.job = *job,
                 .sees_all_jobs = std::ranges::none_of(
                     gaps, [](const std::string& gap) { return gap.starts_with("trace.sacct"); }),
                 .gives_up = gives_up});
  if (own.is_pending)
    answer.notes.push_back("This is as of " + utc_text(answer.now) + ", when the record ends.");
  if (!gaps.empty()) answer.notes.push_back("The capture is partial: " + join(gaps, "; ") + ".");
  if (!trace.has_eligible && !answer.spans.empty())
    answer.notes.emplace_back("The trace has no Eligible, so time spent held counts as waiting.");
  return answer;
}

Json job_json(const JobAnswer& answer) {
  Json json = {{"id", answer.id},
               {"state", to_string(answer.state)},
               {"user", answer.user},
               {"account", answer.account},
               {"partitions", split(answer.partitions)},
               {"cpus", answer.size.cpus},
               {"gpus", answer.size.gpus},
               {"mem_mb", answer.size.mem_mb},
               {"limit_s", time_or_null(answer.limit_s)},
               {"now_at", answer.state == JobAnswer::State::pending ? Json(answer.now) : Json()},
               {"submit_at", answer.submit_at},
               {"eligible_at", answer.eligible_at == never ? Json() : Json(answer.eligible_at)},
               {"start_at", answer.start_at == never ? Json() : Json(answer.start_at)}};
  json.update(answer_json(answer, true));
  return json;
}

std::string headline_of(const JobAnswer& answer) {
  Names asked = {counted(answer.size.cpus, "CPU")};
  if (answer.size.gpus > 0) asked.push_back(counted(answer.size.gpus, "GPU"));
  if (answer.size.mem_mb > 0) asked.push_back(memory_text(answer.size.mem_mb));
  if (answer.limit_s < unlimited)
    asked.push_back("a limit of " + duration_text(static_cast<double>(answer.limit_s)));
  const double waited_s = answer.wait_s().total();
  const bool still_waits = answer.state == JobAnswer::State::pending && waited_s > 0;
  return "Job " + answer.id + (answer.user.empty() ? "" : " of " + answer.user) + ": " +
         join(asked, ", ") + "; " + std::string(to_string(answer.state)) +
         (answer.partitions.empty() ? "" : " in " + answer.partitions) +
         (still_waits ? " for " + duration_text(waited_s) : "");
}

}  // namespace

void run_job(const Flags& flags) {
  using Kind = sacct::RowId::Kind;
  const auto id = sacct::parse_row_id(flags.job);
  if (!id || (id->kind != Kind::job && id->kind != Kind::component))
    throw UsageError(quoted_text(flags.job) + " is no job's id, such as 4711 or 4711_3");
  // The time that Slurm and the files take does not count.
  std::optional<std::chrono::steady_clock::time_point> began;
  const auto gives_up = [&began] {
    const auto now = std::chrono::steady_clock::now();
    if (!began) began = now;
    return now > *began + longest_search;
  };
  require_plain_record(flags, "job");
  const bool is_live =
      (flags.site + flags.sacct + flags.swf + flags.journal + flags.workload).empty();
  if (is_live && (!flags.change.empty() || !(flags.slurm_conf + flags.qos + flags.assoc).empty()))
    throw UsageError(
        "without --site or a trace, job asks Slurm for the cluster too, and takes no files or "
        "changes");
  const JobAnswer answer =
      is_live ? answer_from_slurm(flags.job, gives_up) : answer_from_files(flags, gives_up);
  const Json json = job_json(answer);
  const TextTable spans = spans_table(json, flags.format, is_live ? local_time_text : utc_text);
  if (flags.format == OutputFormat::json) {
    std::cout << json_text({{"job", json}}) << '\n';
  } else if (flags.format == OutputFormat::parsable2) {
    spans.print_parsable(std::cout);
  } else {
    std::cout << printable(headline_of(answer)) << '\n';
    print_paragraph(sentences_of(answer));
    if (!spans.empty()) spans.print_aligned(std::cout << '\n');
    if (!answer.notes.empty()) print_paragraph(answer.notes);
  }
}

}  // namespace sjp
