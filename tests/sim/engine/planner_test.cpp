// The planner, the node plan and the choice of nodes, against brute force.
#include <boost/test/unit_test.hpp>

#include "sim/engine/sched/node_space.hpp"
#include "sim/engine/select/node_selection.hpp"
#include "sim/lab/workloads/draws.hpp"

namespace sjp::engine {
namespace {

constexpr NodeIndex node_count = 6;

int between(Draws& draws, int least, int most) {
  const int choices = most - least + 1;
  return least + static_cast<int>(draws.below(static_cast<std::size_t>(choices)));
}

NodeSet some_nodes(Draws& draws, NodeIndex nodes, double share) {
  NodeSet set(nodes);
  for (NodeIndex node = 0; node < nodes; ++node) set.assign(node, draws.uniform() < share);
  return set;
}

Cluster draw_cluster(Draws& draws) {
  Cluster cluster = {.allocation_unit = AllocationUnit::cpu};
  for (NodeIndex node = 0; node < node_count; ++node) {
    cluster.nodes.push_back(
        {.capacity = {between(draws, 2, 12), between(draws, 0, 2), between(draws, 8, 40)},
         .weight = static_cast<std::uint32_t>(between(draws, 1, 2)),
         .leaf_switch = between(draws, 0, 2)});
  }
  return cluster;
}

Shape draw_shape(Draws& draws) {
  Shape shape = {{.task_cpus = between(draws, 1, 3), .min_nodes = between(draws, 1, 3)}};
  const int tasks = between(draws, shape.min_nodes, 7);
  shape.cpus = tasks * shape.task_cpus;
  shape.max_nodes = between(draws, shape.min_nodes, tasks);
  shape.least_cpus = shape.max_nodes == 1 ? shape.cpus : shape.task_cpus;
  shape.gpus = static_cast<int>(draws.uniform() < 0.2);
  shape.memory = draws.uniform() < 0.5 ? Memory{between(draws, 1, 4), true}
                                       : Memory{between(draws, 1, 16), false};
  shape.nodes = some_nodes(draws, node_count, 0.85);
  if (draws.uniform() < 0.2) shape.required = {static_cast<NodeIndex>(draws.below(node_count))};
  return shape;
}

struct Hold {
  Time until = 0;
  NodeAllocation share;
};

std::vector<Tres> free_at(const Cluster& cluster, const std::vector<Hold>& holds, Time time) {
  std::vector<Tres> free;
  free.reserve(cluster.nodes.size());
  for (const Node& node : cluster.nodes) free.push_back(node.capacity);
  for (const Hold& hold : holds) {
    if (hold.until > time) free[hold.share.node] -= hold.share.held;
  }
  return free;
}

/// Tries every set of nodes, and on each node every number of tasks.
bool fits_by_brute_force(const Shape& shape, const std::vector<Tres>& free) {
  for (unsigned set = 1; set < (1U << node_count); ++set) {
    const int nodes = std::popcount(set);
    bool is_good = nodes >= shape.min_nodes && nodes <= shape.max_nodes;
    for (const NodeIndex node : shape.required) is_good = is_good && ((set >> node) & 1U) != 0;
    int cpus = 0;
    for (NodeIndex node = 0; node < node_count; ++node) {
      if (((set >> node) & 1U) == 0) continue;
      int most = 0;
      for (int used = shape.least_cpus; used <= shape.cpus; used += shape.task_cpus) {
        const std::int64_t mem_mb = shape.memory.mb * (shape.memory.per_cpu ? used : 1);
        if (free[node].covers(Tres{used, shape.gpus, mem_mb})) most = used;
      }
      is_good = is_good && most > 0 && shape.nodes.contains(node);
      cpus += most;
    }
    if (is_good && cpus >= shape.cpus) return true;
  }
  return false;
}

/// Makes holds, and ends some early.
std::vector<Hold> load(Draws& draws, Machine& machine) {
  std::vector<Hold> holds;
  for (HoldKey key = 0; key < 25; ++key) {
    const Hold hold = {between(draws, 1, 20),
                       {static_cast<NodeIndex>(draws.below(node_count)),
                        {between(draws, 1, 4), between(draws, 0, 3) / 3, between(draws, 1, 10)}}};
    if (!machine.allocations().free()[hold.share.node].covers(hold.share.held)) continue;
    machine.hold(key, hold.until, {&hold.share, 1}, "");
    if (draws.uniform() < 0.2) {
      machine.release(key, hold.until, "");
    } else {
      holds.push_back(hold);
    }
  }
  return holds;
}

bool is_a_valid_choice(const Shape& shape, std::span<const NodeAllocation> shares,
                       std::vector<Tres> free) {
  int cpus = 0;
  NodeSet used(node_count);
  for (const NodeAllocation& share : shares) {
    if (!free[share.node].covers(share.held) || !shape.nodes.contains(share.node) ||
        used.contains(share.node) || share.held.cpus % shape.task_cpus != 0) {
      return false;
    }
    used.insert(share.node);
    cpus += share.held.cpus;
  }
  return cpus == shape.cpus && std::ssize(shares) >= shape.min_nodes &&
         std::ssize(shares) <= shape.max_nodes && used.contains_all(shape.required);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(allocations)

BOOST_AUTO_TEST_CASE(the_earliest_fit_is_that_of_brute_force_and_every_rule_finds_nodes_for_it) {
  int fits_later = 0;
  for (std::uint64_t seed = 0; seed < 3000; ++seed) {
    Draws draws(seed);
    const Cluster cluster = draw_cluster(draws);
    Machine machine(cluster);
    const std::vector<Hold> holds = load(draws, machine);
    const Shape shape = draw_shape(draws);

    Time expected = 0;
    while (expected <= 20 && !fits_by_brute_force(shape, free_at(cluster, holds, expected))) {
      ++expected;
    }
    UsableNodes room;
    machine.find_room(shape, 0, 1, room);
    Outlook outlook(machine.allocations());
    outlook.begin(shape, room);
    const Time found = outlook.fits() ? 0 : outlook.advance_until_fit();
    BOOST_TEST_INFO_SCOPE("seed " << seed);
    BOOST_REQUIRE_EQUAL(found, expected > 20 ? never : expected);
    if (found == never) continue;
    fits_later += static_cast<int>(found > 0);
    NodeChooser chooser(machine);
    for (const NodeRule rule :
         {NodeRule::first_fit, NodeRule::last_fit, NodeRule::least_loaded, NodeRule::busy_first,
          NodeRule::fewest_switches, NodeRule::neighbours}) {
      BOOST_REQUIRE(is_a_valid_choice(shape, chooser.choose(rule, shape, outlook),
                                      free_at(cluster, holds, found)));
    }
  }
  BOOST_CHECK_GT(fits_later, 1000);
}

BOOST_AUTO_TEST_CASE(the_node_plan_is_that_of_a_table_of_every_second) {
  constexpr NodeIndex nodes = 70;
  constexpr int window = 40;
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    Draws draws(seed);
    const NodeSet all = some_nodes(draws, nodes, 1);
    NodeSpace plan;
    plan.reset(0, window, all);
    std::vector<NodeSet> unbooked(window, all);
    for (int step = 0; step < 30; ++step) {
      const int from = between(draws, 0, window + 5);
      const int until = from + between(draws, 1, 15);
      const NodeSet asked = some_nodes(draws, nodes, 0.05);
      NodeSet kept = asked;
      Time release = never;
      for (int time = window - 1; time >= from; --time) {
        if (time < until) kept &= unbooked[time];
        if (time == from) break;
        NodeSet released = unbooked[time];
        released -= unbooked[time - 1];
        released &= asked;
        if (!released.empty()) release = time;
      }
      NodeSet found = asked;
      plan.keep_unbooked(from, until, found);
      BOOST_TEST_INFO_SCOPE("seed " << seed);
      BOOST_REQUIRE(found == kept);
      BOOST_REQUIRE_EQUAL(plan.next_release(from, asked), release);
      plan.book(from, until, asked);
      for (int time = from; time < std::min(until, window); ++time) unbooked[time] -= asked;
    }
  }
}

BOOST_AUTO_TEST_CASE(the_first_gap_is_never_later_than_that_of_brute_force) {
  constexpr Time window = 30;
  int skips = 0;
  for (std::uint64_t seed = 0; seed < 1000; ++seed) {
    Draws draws(seed);
    const Cluster cluster = draw_cluster(draws);
    Machine machine(cluster);
    const std::vector<Hold> holds = load(draws, machine);
    Readiness readiness;
    readiness.reset(machine.allocations(), 0, window);
    NodeSpace plan;
    plan.reset(0, window, machine.available());
    for (int step = 0; step < 8; ++step) {
      const Time from = between(draws, 0, window);
      plan.book(from, from + between(draws, 1, 10), some_nodes(draws, node_count, 0.4));
    }
    const int count = between(draws, 1, 4);
    const Seconds length_s = between(draws, 1, 12);
    const auto is_gap = [&](Time time) {
      const std::vector<Tres> free = free_at(cluster, holds, time);
      NodeSet nodes(node_count);
      for (NodeIndex node = 0; node < node_count; ++node) nodes.assign(node, free[node].cpus > 0);
      plan.keep_unbooked(time, time + length_s, nodes);
      return nodes.has_at_least(count);
    };
    const Time found = plan.first_gap(0, length_s, machine.available(), count, readiness);
    BOOST_TEST_INFO_SCOPE("seed " << seed);
    for (Time time = 0; time < std::min(found, window); ++time) BOOST_REQUIRE(!is_gap(time));
    skips += static_cast<int>(found > 0);
  }
  BOOST_CHECK_GT(skips, 300);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace sjp::engine
