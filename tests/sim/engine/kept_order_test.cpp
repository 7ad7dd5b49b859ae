// What the engine keeps up from change to change, against the same worked out afresh.
#include <boost/test/unit_test.hpp>

#include <set>

#include "sim/engine/engine.hpp"
#include "sim/lab/workloads/draws.hpp"
#include "tests/sim/engine/bench.hpp"

namespace sjp::engine {

BOOST_AUTO_TEST_CASE(a_long_list_of_releases_stays_in_order_and_is_found_by_node) {
  constexpr NodeIndex nodes = 200;
  Draws draws(1);
  Allocations allocations(std::vector<NodeSize>(nodes, {.capacity = {.cpus = 10000}}));
  using Row = std::tuple<Time, HoldKey, NodeIndex>;
  std::set<Row> expected;
  std::map<HoldKey, Time> held;
  std::size_t longest = 0;
  for (int step = 1; step <= 20000; ++step) {
    // It grows to some thousands, and then shrinks to nothing.
    const auto key = static_cast<HoldKey>(draws.below(2000));
    if (const auto old = held.extract(key)) {
      allocations.release(key, old.mapped());
      expected.erase(expected.lower_bound({old.mapped(), key, 0}),
                     expected.lower_bound({old.mapped(), key, nodes}));
    }
    if (step < 8000) {
      const Time until = held[key] = static_cast<Time>(draws.below(20));
      const auto node = static_cast<NodeIndex>(draws.below(nodes - 1));
      allocations.hold(
          key, until,
          std::array<NodeAllocation, 2>{{{node, {.cpus = 1}}, {node + 1, {.cpus = 1}}}});
      expected.insert({{until, key, node}, {until, key, node + 1}});
    }
    BOOST_REQUIRE(allocations.free_cpus() == std::int64_t{nodes} * 10000 - std::ssize(expected));
    if (draws.below(200) != 0) continue;

    const NodeSet few(nodes, std::array<NodeIndex, 3>{3, 64, 150});
    std::vector<NodeSet::Word> marked;
    allocations.mark_releases_on(few, marked);
    std::vector<Row> rows;
    for (const Allocations::Release& release : allocations.releases()) {
      const bool is_marked = (marked.at(rows.size() / 64) >> (rows.size() % 64) & 1U) != 0;
      BOOST_REQUIRE(is_marked == few.contains(release.node));
      rows.emplace_back(release.at, release.key, release.node);
    }
    BOOST_REQUIRE(std::ranges::equal(rows, expected));
    longest = std::max(longest, rows.size());
  }
  BOOST_TEST(longest > 3000U);
}

BOOST_AUTO_TEST_CASE(a_walk_meets_the_jobs_in_the_order_of_a_plain_sort) {
  const SlurmConf conf = test::conf_of(
      "PriorityType=priority/multifactor\nPriorityWeightAge=1000\nPriorityMaxAge=60\n"
      "PriorityWeightJobSize=500\nNodeName=n[1-2] CPUs=16\n"
      "PartitionName=a Nodes=n1 PriorityTier=2\nPartitionName=b Nodes=n2\n");
  Priorities priorities(conf.priority, {}, 0);
  Accounts accounts({}, conf, priorities.fair_share(), 0);
  const Billing billing(conf);
  RequestCache requests(conf, accounts, billing);
  const Machine machine(conf.cluster);
  const Preemption preemption(conf, accounts.accounting(), machine);
  PendingQueue waiting(accounts, priorities, preemption, machine.allocations());
  QueueIterator walk(waiting);

  Draws draws(1);
  std::vector<std::pair<PendingLine*, PendingEntry>> queued;
  for (std::uint32_t step = 1; step <= 1500; ++step) {
    const Time now = Time{5} * step;
    if (priorities.next_refresh_at() <= now) {
      priorities.refresh(now);
      waiting.reorder();
    }
    if (draws.below(100) < queued.size()) {
      std::swap(queued[draws.below(queued.size())], queued.back());
      waiting.remove(*queued.back().first, queued.back().second);
      queued.pop_back();
    } else {
      const Owner& owner = accounts.owner("u" + std::to_string(draws.below(3)), "", "");
      const std::vector<PartitionIndex> both = {0, 1};
      const auto demand =
          requests.demand(test::job_of(draws.one_of(std::array{1, 4, 16})), owner,
                          std::span(both).subspan(draws.below(2)), hour_s, Access::granted);
      const Time since = now - static_cast<Seconds>(draws.below(1000));
      queued.emplace_back(&waiting.join({.demand = demand.get(), .owner = &owner}, demand),
                          PendingEntry{.rank_at = since, .accrues_from = since, .order = step});
      waiting.enqueue(*queued.back().first, queued.back().second);
    }
    if (draws.below(3) != 0) continue;

    using Place = std::tuple<std::int64_t, std::int64_t, Time, std::uint32_t, PartitionIndex>;
    const auto place_of = [&](const PendingLine& line, const Lane& lane,
                              const PendingEntry& entry) {
      const std::int64_t priority =
          waiting.priority(line, waiting.ageless_priority(line, lane), entry);
      return Place(-std::int64_t{lane.rank}, -priority, entry.rank_at, entry.order,
                   lane.option->partition);
    };
    std::set<Place> sorted;
    for (const auto& [line, entry] : queued) {
      for (const Lane& lane : line->lanes) sorted.insert(place_of(*line, lane, entry));
    }
    std::vector<Place> met;
    for (walk.begin_by_partition(QueueIterator::Strays::included); !walk.done(); walk.next())
      met.push_back(place_of(*walk.here().line, *walk.here().lane, walk.here().entry()));
    BOOST_REQUIRE(std::ranges::equal(met, sorted));
  }
  BOOST_TEST(queued.size() > 20U);
}

}  // namespace sjp::engine
