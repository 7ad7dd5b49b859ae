// Our reading of slurm.conf against slurmctld's, which scontrol shows.
#include <boost/test/unit_test.hpp>
#include <random>

#include "io/slurm_conf/slurm_conf.hpp"
#include "model/util/strings.hpp"
#include "tests/live/support/cluster.hpp"

using namespace sjp;

namespace {

/// Each key is there or not by chance, so the counts often fail to add up.
std::string draw_keys(std::mt19937& random,
                      const std::vector<std::pair<std::string, Names>>& keys) {
  std::string line;
  for (const auto& [key, values] : keys) {
    if (random() % 2 == 0) line += " " + key + "=" + values[random() % values.size()];
  }
  return line;
}

std::string draw_machine(unsigned seed) {
  std::mt19937 random(seed);
  std::string text = "NodeName=DEFAULT RealMemory=2000\n";
  for (int number = 0; number < 150; ++number) {
    const std::string stem = Names{"n", "n0", "gpu", "r1n"}[random() % 4];
    const bool is_default = number > 100 && number % 10 == 0;
    text += "NodeName=" + (is_default ? "DEFAULT" : stem + std::to_string(number)) +
            draw_keys(random, {{Names{"CPUs", "procs"}[random() % 2], {"16", "32", "24", "0x40"}},
                               {Names{"Sockets", "SocketsPerBoard"}[random() % 2], {"2", "4"}},
                               {"Boards", {"1", "2"}},
                               {"CoresPerSocket", {"2", "8"}},
                               {"ThreadsPerCore", {"1", "2"}},
                               {"RealMemory", {"1000", "64k"}},
                               {"MemSpecLimit", {"100", "1500"}},
                               {"Weight", {"5", "010"}},
                               {"Feature", {"a", "\"a,b\""}}}) +
            "\n";
  }
  text += "NodeSet=tagged Feature=b\n";
  for (int number = 0; number < 40; ++number) {
    const bool is_default = number > 20 && number % 5 == 0;
    text +=
        "PartitionName=" + (is_default ? "DEFAULT" : "p" + std::to_string(number)) +
        draw_keys(random,
                  {{"Nodes", {"ALL", "tagged"}},
                   {"MaxTime", {"30:00", "2-12", "1:30", "INFINITE"}},
                   {"DefaultTime", {"10", "1-0:0:1"}},
                   {Names{"Priority", "PriorityTier"}[random() % 2], {"3", "7"}},
                   {Names{"DefMemPerCPU", "DefMemPerNode"}[random() % 2], {"100", "200"}},
                   {Names{"Shared", "OverSubscribe"}[random() % 2], {"no", "EXCLUSIVE", "FORCE:2"}},
                   {"MaxNodes", {"2", "UNLIMITED"}},
                   {"State", {"UP", "drain"}}}) +
        "\n";
  }
  return text;
}

}  // namespace

BOOST_AUTO_TEST_CASE(random_machines_are_read_as_slurmctld_reads_them) {
  for (unsigned seed = 0; seed < 2; ++seed) {
    const std::string machine = draw_machine(seed);
    const live::Cluster cluster({.machine = machine, .cloud = true});
    const Cluster ours = read_slurm_conf("/run/rig/slurm.conf").cluster;
    const Cluster theirs =
        parse_slurm_conf(
            live::run("(scontrol -a show nodes; scontrol -a show partitions) 2>/dev/null"))
            .cluster;
    BOOST_TEST_REQUIRE(ours.nodes.size() == theirs.nodes.size());
    Names order;
    for (std::size_t index = 0; index < ours.nodes.size(); ++index) {
      BOOST_TEST((ours.nodes[index] == theirs.nodes[index]),
                 "seed " << seed << ", " << ours.nodes[index].name);
      order.push_back("NodeName=" + ours.nodes[index].name);
    }
    BOOST_TEST(join(order, "\n") ==
               live::run("scontrol -a -o show nodes 2>/dev/null | cut -d' ' -f1"));
    BOOST_TEST_REQUIRE(ours.partitions.size() == theirs.partitions.size());
    for (const Partition& partition : ours.partitions) {
      BOOST_TEST((partition == theirs.partitions[theirs.find_partition(partition.name).value()]),
                 "seed " << seed << ", " << partition.name);
    }
  }
}
