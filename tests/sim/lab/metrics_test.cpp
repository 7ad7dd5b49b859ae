#include <boost/test/unit_test.hpp>
#include <numeric>

#include "sim/lab/metrics/detail.hpp"

using namespace sjp;
using boost::test_tools::tolerance;

namespace {

/// One node of 8 CPUs, 32,000 MB and 2 GPUs, for 2 hours:
///
///   job  CPUs  MB      GPUs  eligible  start  end   limit
///   1    2     28,000  1     0         0      3600  7200
///   2    4     8,000   0     1800      3600   7200  3600     submitted at 900
///   3    1     1,000   0     3600      3600   3630  unlimited
struct ThreeJobs {
  Trace trace{.labels = {"", "a", "b"}};
  Schedule schedule;
  MetricOptions options{.stranded_mb_per_cpu = 4000};

  ThreeJobs() {
    trace.period.until = 7200;
    Cluster cluster;
    cluster.nodes = {{.name = "n1", .capacity = {.cpus = 8, .gpus = 2, .mem_mb = 32000}}};
    cluster.partitions = {{.name = "main", .nodes = {0}}};
    cluster.counts_memory = true;
    schedule.cluster = std::make_shared<const Cluster>(cluster);
    add({.asked = {2, 1, 28000}, .account = 1}, 0, 3600, 7200);
    add({.submit_at = 900, .eligible_at = 1800, .asked = {4, 0, 8000}, .account = 2}, 3600, 7200,
        3600);
    add({.submit_at = 3600, .eligible_at = 3600, .asked = {1, 0, 1000}, .account = 2}, 3600, 3630,
        unlimited);
  }

  void add(const TraceJob& job, Time start_at, Time end_at, Seconds limit_s) {
    const auto index = static_cast<std::uint32_t>(trace.jobs.size());
    trace.jobs.push_back(job);
    trace.jobs.back().run_s = end_at - start_at;
    schedule.shares.push_back({.held = job.asked.tres()});
    schedule.jobs.push_back({index, 0, start_at, end_at, limit_s, index, 1});
  }

  [[nodiscard]] Measurement measured() const {
    return measure(trace, schedule, schedule.cluster->capacity(), options);
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(metrics, ThreeJobs)

BOOST_AUTO_TEST_CASE(the_period_ends_with_the_last_submission_unless_most_work_comes_later) {
  trace.period = {};
  BOOST_TEST(measured().metrics.period_s == 3600);
  BOOST_TEST(measured().metrics.cpu_utilization == 0.25);
  add({.submit_at = 3600, .eligible_at = 3600, .asked = {8, 0, 1000}}, 7200, 10800, unlimited);
  BOOST_TEST(measured().metrics.period_s == 10800);
}

BOOST_AUTO_TEST_CASE(each_figure_is_as_defined, *boost::unit_test::tolerance(1e-9)) {
  const Metrics got = measured().metrics;
  const double cpu_s = 2 * 3600 + 4 * 3600 + 30;
  BOOST_TEST(got.makespan_s == 7200.0);
  BOOST_TEST(got.mean_wait_s == 600.0);
  BOOST_TEST(got.median_wait_s == 0.0);
  BOOST_TEST(got.p95_wait_s == 0.9 * 1800);
  BOOST_TEST(got.max_wait_s == 1800.0);
  BOOST_TEST(got.work_weighted_wait_s == 1800 * 4 * 3600 / cpu_s);
  // Job 3's 30 / 60 is raised to 1.
  BOOST_TEST(got.bounded_slowdown == (1 + 1.5 + 1) / 3);
  BOOST_TEST(got.cpu_utilization == cpu_s / (8 * 7200));
  BOOST_TEST(got.mem_utilization == (36000.0 * 3600 + 1000 * 30) / (32000.0 * 7200));
  BOOST_TEST(got.gpu_utilization == 0.25);
  BOOST_TEST(got.time_limit_accuracy == 7200.0 / 10800);
  // Beside job 1, 6 CPUs share 4,000 MB, which strands 5. A job waits for half an hour of that.
  BOOST_TEST(got.stranded_cpu_hours == 2.5);
}

BOOST_AUTO_TEST_CASE(what_an_empty_node_lacks_is_not_stranded) {
  // 6 - 4000/8000 CPUs lack memory, and so do 8 - 32000/8000 on the empty node.
  options.stranded_mb_per_cpu = 8000;
  BOOST_TEST(measured().metrics.stranded_cpu_hours == (5.5 - 4) / 2);
}

BOOST_AUTO_TEST_CASE(waits_are_also_given_by_group) {
  std::map<std::string, double> waits_s;
  for (const GroupMetrics& group : measured().groups)
    waits_s[group.name] = group.metrics.mean_wait_s;
  const std::map<std::string, double> expected = {
      {"a", 0},          {"b", 900},        {"main", 600},    {"1 CPU", 0},
      {"2-4 CPUs", 900}, {"up to 1 GB", 0}, {"1-2 GB", 1800}, {"8-24 GB", 0}};
  BOOST_TEST((waits_s == expected));
}

BOOST_AUTO_TEST_CASE(a_run_in_which_nothing_ran_has_only_zeros) {
  schedule.jobs.clear();
  const Metrics got = measured().metrics;
  for (const MetricInfo& info : all_metrics) BOOST_TEST((got.*info.metric) == 0, info.name);
}

BOOST_AUTO_TEST_CASE(the_detail_keeps_the_totals) {
  const RunDetail detail = detail_of(trace, schedule, options, 2);
  const auto mean = [](const std::vector<double>& values) {
    return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
  };
  BOOST_TEST(mean(detail.allocated_cpus) == 8 * measured().metrics.cpu_utilization,
             tolerance(1e-9));
  BOOST_TEST(mean(detail.waiting_jobs) == 0.25, tolerance(1e-9));
  BOOST_TEST(detail.share_started.front() == 2.0 / 3);
  BOOST_TEST(detail.share_started.back() == 1);
  // An hour to a column, in 63rds: 2 and then 4 of 8 CPUs, with 5 and then none stranded.
  BOOST_TEST((detail.timeline.allocated_cpus == std::vector<std::uint8_t>{16, 32}));
  BOOST_TEST((detail.timeline.stranded_cpus == std::vector<std::uint8_t>{39, 0}));
}

BOOST_AUTO_TEST_SUITE_END()
