#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <numeric>

#include "model/study/statistics.hpp"
#include "sim/lab/workloads/draws.hpp"
#include "sim/lab/workloads/workload_source.hpp"

using namespace sjp;

namespace {

using Jobs = std::vector<TraceJob>;

double cpu_s(const TraceJob& job) { return static_cast<double>(job.run_s * job.asked.cpus); }
double one(const TraceJob& /*job*/) { return 1; }
double limit_used(const TraceJob& job) {
  return static_cast<double>(job.run_s) / static_cast<double>(job.limit_s);
}

template <class Value, class Weight>
double mean_of(const Jobs& jobs, Value value, Weight weight) {
  double sum = 0;
  double weights = 0;
  for (const TraceJob& job : jobs) {
    sum += static_cast<double>(value(job)) * weight(job);
    weights += weight(job);
  }
  return sum / weights;
}

template <class Value>
double median_of(const Jobs& jobs, Value value) {
  std::vector<double> values;
  for (const TraceJob& job : jobs) values.push_back(static_cast<double>(std::invoke(value, job)));
  std::ranges::sort(values);
  return quantile(values, 0.5);
}

/// The share of jobs in series of 50 or more that one user submitted a second apart.
double share_in_series(Jobs jobs) {
  const auto kind = [](const TraceJob& job) {
    return std::tuple(job.user, job.asked.cpus, job.asked.mem_mb, job.limit_s);
  };
  std::ranges::stable_sort(jobs, {}, kind);
  std::size_t in_series = 0;
  for (std::size_t first = 0, next = 1; next <= jobs.size(); ++next) {
    if (next < jobs.size() && kind(jobs[next]) == kind(jobs[first]) &&
        jobs[next].submit_at <= jobs[next - 1].submit_at + 1) {
      continue;
    }
    if (next - first >= 50) in_series += next - first;
    first = next;
  }
  return static_cast<double>(in_series) / static_cast<double>(jobs.size());
}

#define CHECK_NEAR(value, published, allowed) BOOST_CHECK_SMALL((value) - (published), allowed)

WorkloadSource recorded(const Jobs& jobs) {
  return {.recorded = std::make_shared<const Trace>(Trace{.jobs = jobs})};
}

}  // namespace

BOOST_AUTO_TEST_SUITE(workloads)

BOOST_AUTO_TEST_CASE(the_generator_is_splitmix64) {
  // Its first output from a seed of zero is 0xe220a8397b1dcdaf.
  BOOST_TEST(Draws(0).uniform() == 0x0.e220a8397b1dc8p0);
}

BOOST_AUTO_TEST_CASE(slim_fat_has_the_published_figures) {
  const Jobs jobs = draw_workload({.kind = WorkloadKind::slim_fat, .jobs = 571'248}).jobs;
  const auto above = [](std::int64_t mb_per_cpu) {
    return [=](const TraceJob& job) { return job.asked.mem_mb >= mb_per_cpu * job.asked.cpus; };
  };
  // Each share is the sum of the published ones from that many GB up.
  for (const auto& [gb, share] : std::map<std::int64_t, double>{
           {1, 0.800}, {2, 0.627}, {4, 0.508}, {6, 0.216}, {8, 0.201}, {12, 0.145}, {24, 0.131}}) {
    CHECK_NEAR(mean_of(jobs, above(gb * 1024), one), share, 0.015);
  }
  // A few long, wide jobs make most of the CPU time, so one draw of this size is 0.015 off.
  double fat_share = 0;
  for (std::uint64_t seed = 1; seed <= 6; ++seed) {
    const Trace draw =
        draw_workload({.kind = WorkloadKind::slim_fat, .jobs = 571'248, .seed = seed});
    fat_share += mean_of(draw.jobs, above(6001), cpu_s) / 6;
  }
  CHECK_NEAR(fat_share, 0.285, 0.02);
  CHECK_NEAR(median_of(jobs, &TraceJob::run_s), 160, 20.0);
  CHECK_NEAR(mean_of(jobs, [](const TraceJob& job) { return job.run_s <= 300; }, one), 0.56, 0.015);
  CHECK_NEAR(median_of(jobs, limit_used), 0.02, 0.005);
  CHECK_NEAR(mean_of(jobs, limit_used, cpu_s), 0.28, 0.02);
  CHECK_NEAR(share_in_series(jobs), 0.39, 0.02);
}

BOOST_AUTO_TEST_CASE(slim_fat_fills_a_fortnight_to_the_load_asked) {
  const Jobs jobs = draw_workload({.kind = WorkloadKind::slim_fat, .load = 0.85}).jobs;
  const auto span_s = static_cast<double>(jobs.back().submit_at - jobs.front().submit_at);
  CHECK_NEAR(span_s / day_s, 14, 0.2);
  const double busy_cpus = mean_of(jobs, cpu_s, one) * static_cast<double>(jobs.size()) / span_s;
  CHECK_NEAR(busy_cpus / machine_of(WorkloadKind::slim_fat).cluster.capacity().cpus, 0.85, 0.01);
}

BOOST_AUTO_TEST_CASE(lab_is_drawn_as_described) {
  BOOST_TEST(draw_workload({}).jobs.size() == 400);
  const Jobs jobs = draw_workload({.jobs = 40'000}).jobs;
  CHECK_NEAR(static_cast<double>(jobs.back().submit_at - jobs.front().submit_at) / 40'000, 90, 2.0);
  CHECK_NEAR(median_of(jobs, &TraceJob::run_s), std::exp(6.5), 20.0);
  CHECK_NEAR(1 / median_of(jobs, limit_used), 3, 0.05);
  CHECK_NEAR(mean_of(jobs, [](const TraceJob& job) { return job.asked.gpus > 0; }, one), 0.3, 0.01);
  CHECK_NEAR(mean_of(jobs, [](const TraceJob& job) { return job.nodes; }, one), 4, 0.1);
  BOOST_TEST(std::ranges::max(jobs, {}, &TraceJob::run_s).run_s == 8 * hour_s);
}

BOOST_AUTO_TEST_CASE(
    a_replica_delays_jobs_by_up_to_a_minute_and_keeps_arrays_whole_and_users_in_order) {
  Jobs jobs;
  for (std::uint32_t n = 0; n < 200; ++n) {
    jobs.push_back(
        {.id = {n / 2, n % 2}, .submit_at = 1000, .eligible_at = 1005, .user = 1 + (n / 4)});
  }
  const WorkloadSource source = {
      .recorded = std::make_shared<const Trace>(Trace{.jobs = jobs, .labels = Names(51)})};
  BOOST_TEST((replica_of(source, 0) == source.recorded));
  const Jobs moved = replica_of(source, 1)->jobs;
  BOOST_TEST(std::ranges::is_sorted(moved, {}, &TraceJob::submit_at));
  BOOST_TEST((moved.front().submit_at >= 1000 && moved.front().submit_at < 1010));
  BOOST_TEST((moved.back().submit_at > 1050 && moved.back().submit_at <= 1060));
  for (std::size_t n = 0; n < moved.size(); n += 2) {
    BOOST_TEST(moved[n].id.number == moved[n + 1].id.number);
    BOOST_TEST(moved[n].eligible_at == moved[n + 1].submit_at + 5);
    BOOST_TEST(std::ranges::find(moved, moved[n].user, &TraceJob::user)->id.number % 2 == 0U);
  }
}

BOOST_AUTO_TEST_CASE(the_series_of_slim_fat_arrays_are_arrays_of_the_same_jobs) {
  const Jobs apart = draw_workload({.kind = WorkloadKind::slim_fat, .jobs = 5000}).jobs;
  const Jobs jobs = draw_workload({.kind = WorkloadKind::slim_fat_arrays, .jobs = 5000}).jobs;
  const auto work = [](const Jobs& all) {
    return std::transform_reduce(all.begin(), all.end(), Seconds{0}, std::plus(),
                                 [](const TraceJob& job) { return job.run_s * job.asked.cpus; });
  };
  BOOST_TEST(work(jobs) == work(apart));
  BOOST_TEST(std::ranges::count(jobs, JobId::no_task,
                                [](const TraceJob& job) { return job.id.task; }) < 2500);
  for (std::size_t n = 1; n < jobs.size(); ++n) {
    BOOST_TEST((jobs[n - 1].id < jobs[n].id));
    if (jobs[n].id.number == jobs[n - 1].id.number)
      BOOST_TEST(jobs[n].submit_at == jobs[n - 1].submit_at);
  }
}

BOOST_AUTO_TEST_CASE(gaps_scale_from_the_first_job_and_a_new_limit_fits_the_partition) {
  WorkloadSource source =
      recorded({{.submit_at = 1000, .eligible_at = 1000, .run_s = 100, .limit_s = 600},
                {.submit_at = 1100, .eligible_at = 1150, .run_s = 500, .limit_s = 600},
                {.submit_at = 1200, .eligible_at = 1200, .run_s = 0, .limit_s = 600}});
  source.time_scale = 0.3;
  source.limits = Refit{2};
  const Jobs jobs = replica_of(source, 0, std::vector<Partition>{{.max_time_s = 700}})->jobs;
  BOOST_TEST(jobs[1].submit_at == 1030);
  BOOST_TEST(jobs[1].eligible_at == 1080);
  BOOST_TEST(jobs[0].limit_s == 200);
  BOOST_TEST(jobs[1].limit_s == 700);
  BOOST_TEST(jobs[2].limit_s == 1);
}

BOOST_AUTO_TEST_SUITE_END()
