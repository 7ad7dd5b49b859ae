#include "apps/sjpsim/report_maker.hpp"

#include "io/text/output_file.hpp"
#include "model/util/shell.hpp"
#include "sim/lab/metrics/detail.hpp"

namespace sjp {

ReportMaker::ReportMaker(const Flags& flags, std::size_t runs)
    : flags_(flags),
      details_(flags.report.empty() ? 0 : std::min(runs, Report::most_detailed_runs)) {}

void ReportMaker::see(const Replay& replay) {
  if (replay.case_index >= details_.size()) return;
  details_[replay.case_index] = detail_of(*replay.scenario.trace, replay.schedule, flags_.metrics,
                                          Report::timeline_cells / details_.size());
}

void ReportMaker::write(const Study& study, const std::vector<Case>& cases, std::size_t subject,
                        Batches& batches, const std::optional<Advice>& advice) {
  if (flags_.report.empty()) return;
  Names command = flags_.arguments;
  command.front() = "sjpsim";
  Report report{.study = study,
                .details = std::move(details_),
                .subject = subject,
                .is_sweep = flags_.sweeps,
                .stranded_mb_per_cpu = flags_.metrics.stranded_mb_per_cpu,
                .command = shell_line(command),
                .advice = advice};

  for (const Case& one : cases) report.time_scales.push_back(one.workload.time_scale);

  Case exact = cases[subject];
  if (!report.has_causes() && exact.workload.limits != Refit{} &&
      study.shows(&Metrics::time_limit_accuracy)) {
    exact.workload.limits = Refit{};
    exact.change += {{EditOf::run, "time-limits", "exact"}};
    const std::size_t replicas = study.runs[subject].replicas.size();
    report.with_exact_limits =
        batches.run({exact}, {replicas, flags_.replica}, "Trying exact time limits").front();
  }
  write_file(flags_.report, [&report](std::ostream& out) { write_html(out, report); });
}

}  // namespace sjp
