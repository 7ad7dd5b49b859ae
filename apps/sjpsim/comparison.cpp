#include "apps/sjpsim/comparison.hpp"

#include "apps/sjpsim/output_file.hpp"
#include "io/report/jobs_csv.hpp"
#include "model/util/error.hpp"
#include "sim/lab/why/explain.hpp"

namespace sjp {

Comparison::Comparison(const Flags& flags)
    : loaded_(load_inputs(flags)),
      cases_(cases_of(flags, loaded_)),
      batches_(flags, loaded_),
      report_(flags, cases_.size()) {
  const Replicas replicas = {flags.seeds.value_or(flags.tries.empty() ? 1 : 10), flags.replica};
  const bool writes_jobs = !flags.jobs_out.empty();
  if (writes_jobs && cases_.size() * replicas.count > 1) {
    throw UsageError("--jobs-out is for a single run: one placement, no sweep and no --seeds");
  }
  check_output_path(flags.jobs_out, loaded_.files);
  check_output_path(flags.report, loaded_.files);
  const bool explains = flags.command == Command::why;
  for (Case& run : cases_) run.explains = explains;

  const auto inspect = [&](const Replay& replay) {
    report_.see(replay);
    if (!writes_jobs) return;
    const RunCauses causes = explains ? explain_run(replay.scenario, replay.schedule) : RunCauses{};
    write_file(flags.jobs_out, [&](std::ostream& out) {
      write_jobs_csv(out, *replay.scenario.trace, replay.schedule, causes.wait_s);
    });
  };
  study = make_study(loaded_, cases_,
                     batches_.run(cases_, replicas, "Simulating",
                                  writes_jobs ? 1 : report_.runs_to_see(), inspect));
}

}  // namespace sjp
