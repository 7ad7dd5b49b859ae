// Whole runs: the placements, and what must hold for any seeded scenario.
#include <boost/test/unit_test.hpp>

#include <map>
#include <set>

#include "sim/lab/workloads/draws.hpp"
#include "sim/replay/simulate.hpp"
#include "tests/sim/engine/bench.hpp"

namespace sjp::test {
namespace {

const std::string slim_and_fat =
    "NodeName=s[1-2] CPUs=8 RealMemory=16000\nNodeName=f1 CPUs=8 RealMemory=128000\n"
    "NodeName=g1 CPUs=8 Gres=gpu:2\nPartitionName=slim Nodes=s[1-2] Default=YES PriorityTier=2\n"
    "PartitionName=fat Nodes=f1\nPartitionName=gpu Nodes=g1\n";

/// Its labels are partitions, and then users.
Trace blank_trace() { return {.labels = {"", "slim", "fat", "gpu", "u1", "u2", "u3"}}; }

void add_job(Trace& trace, TraceJob job) {
  if (job.id.number == 0) job.id.number = static_cast<std::uint32_t>(trace.jobs.size() + 1);
  job.eligible_at = std::max(job.eligible_at, job.submit_at);
  trace.jobs.push_back(job);
}

/// For each job: its partition, or why it could not run.
Names outcomes(const Trace& trace, PlacementKind placement,
               SlurmConf conf = conf_of(slim_and_fat)) {
  const Schedule schedule = simulate(
      {.trace = std::make_shared<Trace>(trace), .conf = std::move(conf), .placement = placement});
  Names names(trace.jobs.size());
  for (const ScheduledJob& job : schedule.jobs) {
    names[job.job] = schedule.cluster->partitions[job.partition].name;
  }
  for (const UnschedulableJob& job : schedule.unschedulable) names[job.job] = job.reason;
  return names;
}

Trace draw_trace(Draws& draws) {
  Trace trace = blank_trace();
  Time at = opening;
  while (trace.jobs.size() < 100) {
    at += static_cast<Seconds>(draws.exponential(draws.uniform() < 0.03 ? 20000 : 60));
    const auto nodes = draws.one_of(std::array{1, 1, 1, 1, 0, 2});
    const auto cpus = static_cast<std::int32_t>(2 + draws.below(nodes == 1 ? 7 : 12));
    const Seconds limit_s = draws.one_of(std::array{300, 1200, 1234, 3600, 14400});
    TraceJob job = {
        .submit_at = at,
        .eligible_at = draws.uniform() < 0.1 ? at + 500 : at,
        .run_s = std::min(static_cast<Seconds>(draws.exponential(900)), limit_s),
        .limit_s = limit_s,
        .asked = {cpus, static_cast<int>(draws.uniform() < 0.1),
                  std::int64_t{cpus} * draws.one_of(std::array{500, 2000, 2000, 12000})},
        .nodes = nodes,
        .user = static_cast<Label>(4 + draws.below(3)),
        .partition = static_cast<Label>(draws.uniform() < 0.7 ? 0 : draws.below(4)),
        .exclusive = draws.uniform() < 0.05};
    if (draws.uniform() > 0.05) {
      add_job(trace, job);
      continue;
    }
    job.throttle = 2;
    job.id = {static_cast<std::uint32_t>(trace.jobs.size() + 1), 0};
    for (; job.id.task < 4; ++job.id.task) add_job(trace, job);
  }
  return trace;
}

Scenario draw_scenario(std::uint64_t seed) {
  Draws draws(seed);
  const std::array<std::string, 7> parameters = {"bf_interval=30",
                                                 "bf_max_job_test=5,bf_window=60",
                                                 "bf_max_job_user=2",
                                                 "bf_one_resv_per_job",
                                                 "bf_min_age_reserve=400,defer",
                                                 "default_queue_depth=2",
                                                 "bf_resolution=600,bf_busy_nodes,bf_interval=45"};
  const std::array<std::string, 3> flags = {"", "PriorityFlags=NO_FAIR_TREE\n",
                                            "PriorityType=priority/basic\n"};
  Scenario scenario = {.trace = std::make_shared<Trace>(draw_trace(draws))};
  std::string lines = slim_and_fat +
                      "PriorityType=priority/multifactor\nPriorityDecayHalfLife=30\n"
                      "PriorityWeightAge=100000\nPriorityWeightFairshare=1000\n"
                      "PriorityWeightJobSize=500\nAccountingStorageEnforce=limits\n";
  lines += draws.one_of(flags);
  scenario.conf = conf_of(lines + "SchedulerParameters=" + draws.one_of(parameters));
  if (draws.uniform() < 0.3) {
    scenario.accounting.qos = {{.name = "normal", .cpu_caps = {.per_user = 16}}};
  }
  if (draws.uniform() < 0.3) {
    scenario.reservations = {{"r", opening + 3000, opening + 6000, {{0, 8}, {2, 4}}}};
  }
  scenario.scheduler = draws.uniform() < 0.7 ? SchedulerKind::slurm : SchedulerKind::easy;
  scenario.placement = static_cast<PlacementKind>(seed % 5);
  return scenario;
}

void audit(const Scenario& scenario, const Schedule& schedule) {
  const std::vector<TraceJob>& jobs = scenario.trace->jobs;
  std::vector<int> fates(jobs.size());
  std::map<std::pair<NodeIndex, Time>, Tres> changes;
  for (const ScheduledJob& job : schedule.jobs) {
    ++fates[job.job];
    Tres held;
    const std::vector<NodeIndex>& allowed = schedule.cluster->partitions[job.partition].nodes;
    for (const NodeAllocation& share : schedule.shares_of(job)) {
      BOOST_REQUIRE(std::ranges::count(allowed, share.node) == 1);
      changes[{share.node, job.start_at}] += share.held;
      changes[{share.node, job.end_at}] -= share.held;
      held += share.held;
    }
    BOOST_REQUIRE(job.start_at >= jobs[job.job].eligible_at &&
                  job.end_at - job.start_at == jobs[job.job].run_s &&
                  held.covers(jobs[job.job].asked.tres()));
  }
  for (const UnschedulableJob& job : schedule.unschedulable) ++fates[job.job];
  BOOST_REQUIRE(std::ranges::count(fates, 1) == std::ssize(jobs));
  BOOST_REQUIRE_GT(schedule.jobs.size(), jobs.size() / 2);
  Tres used;
  for (const auto& [place, change] : changes) {
    BOOST_REQUIRE(schedule.cluster->nodes[place.first].capacity.covers(used += change));
  }
}

constexpr std::int64_t budget_minutes = 2500;
constexpr std::int32_t most_fat_cpus = 6;

/// With `ExclusiveUser`, `MaxCPUsPerNode`, a daily budget, accrual limits and heterogeneous jobs.
Scenario draw_rare_scenario(std::uint64_t seed) {
  Scenario scenario = draw_scenario(seed);
  scenario.placement = PlacementKind::recorded;
  scenario.reservations.clear();
  Cluster& cluster = scenario.conf.cluster;
  cluster.partitions[0].exclusive_user = true;
  cluster.partitions[1].max_cpus_per_node = most_fat_cpus;
  cluster.partitions[2].nodes = {0, 2, 3};
  cluster.enforces_safely = true;
  scenario.conf.priority.decay_half_life_s = 0;
  scenario.conf.priority.usage_reset = UsageReset::daily;
  scenario.accounting.qos = {
      {.name = "normal",
       .limits = {.further = {{FurtherLimit::Key::grp_tres_mins, "cpu", budget_minutes},
                              {FurtherLimit::Key::jobs_accrue_per_user, "", 2}}}}};
  Trace trace = *scenario.trace;
  for (std::size_t at = 0; at < trace.jobs.size(); ++at) {
    TraceJob& job = trace.jobs[at];
    job.exclusive = false;
    if (at % 7 != 1 || job.throttle + trace.jobs[at - 1].throttle > 0) continue;
    TraceJob& first = trace.jobs[at - 1];
    job.het_job = first.het_job = first.id.number;
    std::tie(job.submit_at, job.eligible_at, job.user) =
        std::tie(first.submit_at, first.eligible_at, first.user);
  }
  scenario.trace = std::make_shared<Trace>(trace);
  return scenario;
}

/// Returns how many components of heterogeneous jobs it has checked.
std::int32_t audit_rare_settings(const Scenario& scenario, const Schedule& schedule) {
  const std::vector<TraceJob>& jobs = scenario.trace->jobs;
  std::int32_t components = 0;
  for (const ScheduledJob& one : schedule.jobs) {
    std::int32_t fat_cpus = 0;
    std::int64_t spent_s = 0;
    const Time midnight = one.start_at - (one.start_at % day_s);
    for (const ScheduledJob& other : schedule.jobs) {
      const bool runs = other.start_at <= one.start_at && one.start_at < other.end_at;
      const bool are_one_job = &one != &other && jobs[one.job].het_job != 0 &&
                               jobs[one.job].het_job == jobs[other.job].het_job &&
                               scenario.scheduler == SchedulerKind::slurm;
      BOOST_REQUIRE(!are_one_job || one.start_at == other.start_at);
      components += are_one_job ? 1 : 0;
      for (const auto& [node, held] : schedule.shares_of(other)) {
        if (runs && other.partition == 1) fat_cpus += held.cpus;
        if (other.start_at <= one.start_at)
          spent_s +=
              held.cpus * std::max<Seconds>(other.end_at - std::max(other.start_at, midnight), 0);
        if (!runs || one.start_at == one.end_at ||
            std::ranges::count(schedule.shares_of(one), node, &NodeAllocation::node) == 0)
          continue;
        BOOST_REQUIRE(!are_one_job);
        BOOST_REQUIRE(jobs[one.job].user == jobs[other.job].user ||
                      (one.partition != 0 && other.partition != 0));
      }
    }
    BOOST_REQUIRE_LE(fat_cpus, most_fat_cpus);
    // Slurm keeps no account of usage under priority/basic.
    if (scenario.conf.priority.multifactor) BOOST_REQUIRE_LE(spent_s, budget_minutes * minute_s);
  }
  return components;
}

/// Textbook EASY on interchangeable processors, for jobs that take their whole limits and whose
/// times never coincide.
std::vector<Time> plain_easy(const std::vector<TraceJob>& jobs, std::int32_t processors) {
  std::vector<Time> starts(jobs.size(), never);
  const auto free_at = [&](Time time) {
    std::int32_t free = processors;
    for (std::size_t at = 0; at < jobs.size(); ++at) {
      if (starts[at] != never && starts[at] + jobs[at].limit_s > time) free -= jobs[at].asked.cpus;
    }
    return free;
  };
  std::set<Time> events;
  for (const TraceJob& job : jobs) events.insert(job.submit_at);
  for (auto now = events.begin(); now != events.end(); ++now) {
    const TraceJob* head = nullptr;
    Time shadow = never;
    for (std::size_t at = 0; at < jobs.size() && jobs[at].submit_at <= *now; ++at) {
      if (starts[at] != never) continue;
      starts[at] = *now;
      if (free_at(*now) >= 0 && (head == nullptr || free_at(shadow) >= head->asked.cpus)) {
        events.insert(*now + jobs[at].limit_s);
        continue;
      }
      starts[at] = never;
      if (head != nullptr) continue;
      head = &jobs[at];
      shadow = *std::find_if(now, events.end(),
                             [&](Time time) { return free_at(time) >= head->asked.cpus; });
    }
  }
  return starts;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(replay)

BOOST_AUTO_TEST_CASE(each_placement_sends_jobs_where_it_says) {
  Trace trace = blank_trace();
  const auto add = [&trace](BasicTres asked, Label partition) {
    const Time at = opening + (std::ssize(trace.jobs) * hour_s);
    add_job(trace,
            {.submit_at = at, .run_s = 60, .limit_s = 600, .asked = asked, .partition = partition});
  };
  add({1, 0, 1000}, 2);
  add({1, 0, 8000}, 1);
  add({8, 0, 32000}, 0);
  add({1, 0, 1000}, 3);
  BOOST_CHECK_EQUAL(join(outcomes(trace, PlacementKind::recorded)), "fat,slim,fat,gpu");
  BOOST_CHECK_EQUAL(join(outcomes(trace, PlacementKind::static_rule)), "slim,fat,fat,gpu");
  BOOST_CHECK_EQUAL(join(outcomes(trace, PlacementKind::open)), "slim,slim,fat,gpu");
  BOOST_CHECK_EQUAL(join(outcomes(trace, PlacementKind::packer)), "slim,fat,fat,gpu");
  BOOST_CHECK_EQUAL(join(outcomes(trace, PlacementKind::pooled)), "pool,pool,pool,pool");
}

BOOST_AUTO_TEST_CASE(a_job_larger_than_the_cluster_is_listed_and_the_run_goes_on) {
  Trace trace = blank_trace();
  add_job(trace, {.run_s = 60, .limit_s = 60, .asked = {9, 0, 1000}});
  add_job(trace, {.run_s = 60, .limit_s = 60, .asked = {1, 0, 1000}});
  for (int placement = 0; placement < 5; ++placement) {
    const Names found = outcomes(trace, static_cast<PlacementKind>(placement));
    BOOST_CHECK_EQUAL(found[0], "it is larger than its partition");
    BOOST_CHECK(found[1] == "slim" || found[1] == "pool");
  }
}

BOOST_AUTO_TEST_CASE(a_job_whose_node_is_down_for_good_is_listed_in_the_end) {
  Trace trace = blank_trace();
  add_job(trace, {.run_s = 60, .limit_s = 60, .asked = {1, 0, 100000}});
  add_job(trace, {.run_s = 60, .limit_s = 60, .asked = {1, 0, 1000}, .partition = 1});
  const SlurmConf conf =
      conf_of(slim_and_fat + "DownNodes=f1\nPriorityType=priority/multifactor\n");
  for (const PlacementKind placement : {PlacementKind::recorded, PlacementKind::packer}) {
    const Names found = outcomes(trace, placement, conf);
    BOOST_CHECK(found[0].ends_with("never available"));
    BOOST_CHECK_EQUAL(found[1], "slim");
  }
}

BOOST_AUTO_TEST_CASE(capacity_is_never_exceeded_and_skipping_idle_work_changes_nothing) {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    Scenario scenario = draw_scenario(seed);
    // Polling each second for real is slow, so only some of the packer's runs do.
    const bool compares = scenario.placement != PlacementKind::packer || seed < 40;
    BOOST_TEST_INFO_SCOPE("seed " << seed);
    const Schedule quick = simulate(scenario);
    audit(scenario, quick);
    if (!compares) continue;
    scenario.skips_idle = false;
    const Schedule plain = simulate(scenario);
    const auto [ours, theirs] = std::ranges::mismatch(quick.jobs, plain.jobs);
    BOOST_REQUIRE(quick.jobs.size() == plain.jobs.size());
    if (ours != quick.jobs.end()) {
      BOOST_FAIL("job " << ours->job << " starts at " << ours->start_at
                        << ", but without skipping job " << theirs->job << " at "
                        << theirs->start_at);
    }
    BOOST_REQUIRE(quick.shares == plain.shares && quick.unschedulable == plain.unschedulable);
  }
}

BOOST_AUTO_TEST_CASE(the_rarer_settings_are_never_broken_and_skipping_changes_nothing) {
  std::int32_t components = 0;
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    Scenario scenario = draw_rare_scenario(seed);
    BOOST_TEST_INFO_SCOPE("seed " << seed);
    const Schedule quick = simulate(scenario);
    audit(scenario, quick);
    components += audit_rare_settings(scenario, quick);
    scenario.skips_idle = false;
    BOOST_REQUIRE(quick.jobs == simulate(scenario).jobs);
  }
  BOOST_CHECK_GT(components, 100);
}

BOOST_AUTO_TEST_CASE(a_replay_ends_once_its_period_is_settled_and_that_is_as_in_a_whole_one) {
  std::size_t spared = 0;
  for (std::uint64_t seed = 1; seed <= 30; ++seed) {
    Scenario scenario = draw_scenario(seed);
    if (seed % 3 == 0) scenario.placement = PlacementKind::packer;
    const Schedule whole = simulate(scenario);
    Trace trace = *scenario.trace;
    trace.period.until = trace.jobs[trace.jobs.size() / 5].submit_at;
    scenario.trace = std::make_shared<Trace>(trace);
    const Schedule part = simulate(scenario);
    const auto within_period = [&](std::vector<ScheduledJob> runs) {
      std::erase_if(runs, [&](const ScheduledJob& run) {
        return trace.jobs[run.job].eligible_at >= trace.period.until;
      });
      return runs;
    };
    BOOST_TEST((within_period(part.jobs) == within_period(whole.jobs)), "seed " << seed);
    spared += whole.jobs.size() - part.jobs.size();
  }
  BOOST_TEST(spared > 500U);
}

BOOST_AUTO_TEST_CASE(easy_on_one_cpu_nodes_is_the_textbook_rule) {
  const SlurmConf conf = conf_of("NodeName=n[1-70] CPUs=1\nPartitionName=p Nodes=ALL Default=YES");
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    Draws draws(seed);
    Trace trace = blank_trace();
    for (Time at = 0; trace.jobs.size() < 60; at += static_cast<Time>(draws.exponential(3e5))) {
      const auto limit_s = 1 + static_cast<Seconds>(draws.exponential(2e6));
      add_job(trace, {.submit_at = at,
                      .run_s = limit_s,
                      .limit_s = limit_s,
                      .asked = {1 + static_cast<std::int32_t>(draws.below(40))},
                      .nodes = 0});
    }
    const std::vector<Time> expected = plain_easy(trace.jobs, 70);
    const Schedule schedule = simulate(
        {.trace = std::make_shared<Trace>(trace), .conf = conf, .scheduler = SchedulerKind::easy});
    BOOST_TEST_INFO_SCOPE("seed " << seed);
    BOOST_REQUIRE_EQUAL(schedule.jobs.size(), expected.size());
    for (const ScheduledJob& job : schedule.jobs) {
      BOOST_REQUIRE_EQUAL(job.start_at, expected[job.job]);
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace sjp::test
