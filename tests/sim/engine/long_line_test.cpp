// Long lines of jobs behind a cap. A replay lets most of them lie dormant, and asks the hook
// nothing where sjp only lends. Without `skips_idle` it does neither.
#include <boost/test/unit_test.hpp>

#include "io/slurm_conf/slurm_conf.hpp"
#include "sim/lab/workloads/draws.hpp"
#include "sim/replay/simulate.hpp"
#include "tests/support/knob.hpp"

using namespace sjp;

namespace {

/// One user's burst of a few kinds of job, beside others who come and go.
Trace long_line(Draws& draws) {
  Trace trace = {.labels = {"", "ann", "bob", "cy", "main", "wide", "normal"}};
  Time at = 1000;
  for (std::uint32_t id = 1; id <= 260; ++id) {
    const bool is_rival = id > 220;
    at += static_cast<Seconds>(draws.below(is_rival ? 90 : 2));
    const std::int32_t cpus = is_rival ? 8 : draws.one_of(std::array{2, 4, 4, 4});
    trace.jobs.push_back({.id = {id},
                          .submit_at = at,
                          .eligible_at = at,
                          .run_s = 20 + static_cast<Seconds>(draws.below(200)),
                          .limit_s = draws.one_of(std::array{hour_s, hour_s, 2 * day_s}),
                          .asked = {.cpus = cpus, .mem_mb = cpus * 1000L},
                          .user = is_rival ? 2 + (id % 2) : 1,
                          .partition = is_rival ? 5U : 4U,
                          .qos = 6});
  }
  return trace;
}

}  // namespace

BOOST_AUTO_TEST_CASE(dormant_jobs_start_and_are_lent_as_if_all_were_awake) {
  for (std::uint64_t seed = 1; seed <= test::knob("SJP_LINE_SEEDS", 8); ++seed) {
    Draws draws(seed);
    Scenario scenario = {.trace = std::make_shared<Trace>(long_line(draws)),
                         .placement = PlacementKind::packer};
    scenario.conf = interpret_slurm_conf(
        slurm_conf_from_string(
            "PriorityType=priority/"
            "multifactor\nPriorityWeightAge=1000\nPriorityWeightFairshare=500\n"
            "AccountingStorageEnforce=limits,qos\nNodeName=n[1-4] CPUs=16 RealMemory=64000\n"
            "PartitionName=main Nodes=ALL Default=YES\nPartitionName=wide Nodes=n[2-4]\n",
            "slurm.conf"),
        {});
    scenario.accounting.qos = {{.name = "normal", .cpu_caps = {.per_user = 18}}};
    Settings& settings = scenario.settings;
    settings.general.max_updates_per_minute = draws.one_of(std::array{4, 600});
    settings.pin.enabled = seed % 2 == 0;
    settings.topology.only_alternatives = seed % 4 != 0;
    settings.starvation.slim_hours = 0.2;
    const Schedule capped = simulate(scenario);
    settings.limits.mode = LimitsMode::flex;
    const Schedule lent = simulate(scenario);
    scenario.skips_idle = false;
    const Schedule awake = simulate(scenario);
    BOOST_TEST_CONTEXT("seed " << seed) {
      BOOST_REQUIRE(lent.jobs.size() == 260U);
      BOOST_TEST((lent.jobs == awake.jobs && lent.shares == awake.shares));
      BOOST_TEST(lent.jobs.back().start_at < capped.jobs.back().start_at);
    }
  }
}
