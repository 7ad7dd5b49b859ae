#include "io/report/jobs_csv.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <ostream>

#include "io/terminal/csv.hpp"

namespace sjp {
namespace {

void append(std::string& text, char separator, std::int64_t number) {
  std::array<char, 24> digits{separator};
  text.append(digits.data(), std::to_chars(digits.data() + 1, digits.end(), number).ptr);
}

std::string allocation_of(const Schedule& schedule, const ScheduledJob& job) {
  std::string text;
  for (const NodeAllocation& share : schedule.shares_of(job)) {
    if (!text.empty()) text += '+';
    text += schedule.cluster->nodes[share.node].name;
    append(text, ':', share.held.cpus);
    append(text, ':', share.held.mem_mb);
    append(text, ':', share.held.gpus);
  }
  return text;
}

}  // namespace

void write_jobs_csv(std::ostream& out, const Trace& trace, const Schedule& schedule,
                    std::span<const ByCause> wait_s) {
  const auto causes = std::span(all_causes).first(wait_s.empty() ? 0 : all_causes.size() - 1);
  out << "job_id,submit,start,end,time_limit,partition,allocation,eligible,user,account,"
         "backfilled,preemptions";
  for (const CauseInfo& info : causes) out << ',' << info.name << "_s";
  out << '\n';
  std::string row;
  for (const ScheduledJob& ran : schedule.jobs) {
    const TraceJob& job = trace.jobs[ran.job];
    // A replay is exact only for as long as it bears on the period.
    if (job.eligible_at >= trace.period.until) continue;
    const auto add_text = [&row](std::string_view text) { (row += ',') += csv_cell(text); };
    row = csv_cell(trace.id_text(job));
    append(row, ',', job.submit_at);
    append(row, ',', ran.start_at);
    append(row, ',', ran.end_at);
    add_text(ran.limit_s < unlimited ? std::to_string(ran.limit_s) : "");
    add_text(schedule.cluster->partitions[ran.partition].name);
    add_text(allocation_of(schedule, ran));
    append(row, ',', job.eligible_at);
    add_text(trace.text(job.user));
    add_text(trace.text(job.account));
    append(row, ',', ran.backfilled ? 1 : 0);
    append(row, ',', ran.preemptions);
    for (const CauseInfo& info : causes)
      append(row, ',', std::llround(wait_s[ran.job][info.cause]));
    out << row << '\n';
  }
}

}  // namespace sjp
