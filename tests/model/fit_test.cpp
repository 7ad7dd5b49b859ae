#include "model/study/demand_fit.hpp"

#include "tests/support/refusal.hpp"

using namespace sjp;

namespace {

TraceJob job(std::int32_t cpus, std::int64_t mb_per_cpu, Seconds run_s) {
  return {.submit_at = 100, .run_s = run_s, .asked = {.cpus = cpus, .mem_mb = cpus * mb_per_cpu}};
}

}  // namespace

BOOST_AUTO_TEST_SUITE(demand_fit)

BOOST_AUTO_TEST_CASE(quantiles_are_weighted_by_cpu_seconds) {
  // Of 100 CPU-hours: 20 at 1000 MB, 40 at 2000, 35 at 8000 and 5 at 32000. The running shares
  // are 0.20, 0.60, 0.95 and 1.
  const Trace trace{.jobs = {job(5, 8000, 7 * hour_s), job(20, 1000, hour_s),
                             job(1, 32000, 5 * hour_s), job(4, 2000, 10 * hour_s)}};
  BOOST_TEST(policy_block(fit_demand(trace)) ==
             "# Fitted to 4 single-node jobs without GPUs, of 100 CPU-hours.\n[policy]\n"
             "demand = [[1000, 0.10], [2000, 0.15], [2000, 0.25], [8000, 0.25], [8000, 0.15], "
             "[32000, 0.10]]\ndemand_median = 2000\n");
}

BOOST_AUTO_TEST_CASE(only_single_node_jobs_without_gpus_in_the_period_count) {
  Trace trace{.jobs = std::vector(5, job(64, 9000, day_s))};
  trace.jobs[0] = job(1, 500, 10);
  trace.jobs[1].nodes = 2;
  trace.jobs[2].asked.gpus = 1;
  trace.jobs[3].asked.mem_mb = 0;
  trace.jobs[4].submit_at = 200;
  const DemandFit fit = fit_demand(trace, 100, 200);
  BOOST_TEST(fit.jobs == 1);
  BOOST_TEST(fit.demand.back().mb_per_cpu == 500);
  SJP_REFUSES(fit_demand(trace, 201), "nothing to fit among 5 jobs");
}

BOOST_AUTO_TEST_SUITE_END()
