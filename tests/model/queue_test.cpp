// A list of jobs that shares its stretches, against a plain map.
#include "model/slurm/queue.hpp"

#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <iterator>
#include <map>
#include <random>

using namespace sjp;

namespace {

using JobsById = std::map<JobId, Job>;

/// Most are near the newest job, as in a real queue.
JobsById draw_changes(std::mt19937& random, std::uint32_t newest) {
  JobsById changes;
  for (auto count = random() % (random() % 10 == 0 ? 300 : 6); count > 0; --count) {
    const auto age = static_cast<std::uint32_t>(random() % (random() % 3 == 0 ? newest : 20));
    Job job = {.id = {newest - age}, .state = static_cast<JobState>(random() % 3)};
    job.is_dormant = random() % 4 == 0;
    if (random() % 3 != 0) job.detail = std::make_shared<const JobDetail>();
    changes[job.id] = job;
  }
  return changes;
}

template <class Jobs>
std::vector<const JobDetail*> details_in(Jobs&& jobs) {
  std::vector<const JobDetail*> all;
  std::ranges::transform(jobs, std::back_inserter(all),
                         [](const Job& job) { return job.detail.get(); });
  return all;
}

}  // namespace

BOOST_AUTO_TEST_CASE(a_list_of_jobs_is_changed_as_a_map_is_and_tells_what_changed) {
  std::mt19937 random(1);
  JobsById expected;
  JobList list;
  for (std::uint32_t newest = 20; newest < 1000; newest += 2) {
    std::vector<Job> changes;
    std::vector<std::pair<const JobDetail*, const JobDetail*>> made;
    for (const auto& [id, job] : draw_changes(random, newest)) {
      changes.push_back(job);
      if (expected[id].detail || job.detail)
        made.emplace_back(expected[id].detail.get(), job.detail.get());
      expected[id] = job;
      if (!job.detail) expected.erase(id);
    }
    const std::vector<const JobDetail*> before = details_in(list);
    const JobList next = list.with(changes);
    BOOST_REQUIRE(details_in(list) == before);
    decltype(made) told;
    list.for_each_change_to(next, [&](const Job* was, const Job* is) {
      told.emplace_back(was ? was->detail.get() : nullptr, is ? is->detail.get() : nullptr);
    });
    BOOST_REQUIRE(told == made);
    list = next;

    std::vector<Job> all;
    std::vector<Job> waiting;
    std::vector<Job> sevenths;
    for (const auto& [id, job] : expected) {
      if (all.size() % 7 == 0) sevenths.push_back(job);
      if (job.state == JobState::pending && !job.is_dormant) waiting.push_back(job);
      all.push_back(job);
    }
    std::vector<Job> sampled;
    list.sample(7, [&](const Job& job) { sampled.push_back(job); });
    BOOST_REQUIRE(list.size() == all.size() && details_in(list) == details_in(all));
    BOOST_REQUIRE(details_in(list.waiting()) == details_in(waiting));
    BOOST_REQUIRE(details_in(sampled) == details_in(sevenths));
    const JobId sought = {static_cast<std::uint32_t>(random() % (newest + 5))};
    const auto first = expected.lower_bound(sought);
    const Job* const found = list.first_from(sought);
    BOOST_REQUIRE(first == expected.end() ? found == nullptr : found && found->id == first->first);
  }
  BOOST_TEST(list.size() > 300U);
}

BOOST_AUTO_TEST_CASE(a_change_to_a_long_list_leaves_the_other_jobs_where_they_are) {
  std::vector<Job> jobs;
  for (std::uint32_t id = 1000; id > 0; --id)
    jobs.push_back({.id = {id}, .detail = std::make_shared<const JobDetail>()});
  const JobList list(jobs);
  std::array gone = {Job{.id = {500}}};
  const JobList next = list.with(gone);
  const auto is_shared = [&](const Job& job) { return list.first_from(job.id) == &job; };
  BOOST_TEST(std::ranges::count_if(next, is_shared) > 950);
}
