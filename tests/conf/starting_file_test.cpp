#include "conf/starting_file.hpp"

#include "conf/settings_file.hpp"
#include "io/slurm_conf/slurm_conf.hpp"
#include "tests/support/refusal.hpp"

using namespace sjp;

BOOST_AUTO_TEST_SUITE(alternatives_in_the_file)

BOOST_AUTO_TEST_CASE(they_are_read_as_people_write_them) {
  const Settings settings = parse_settings(R"(
    [[topology.alternatives]]
    from = "cpu"
    to = ["old", "big"]
    min_mem_per_cpu = "6G"
    max_mem_per_cpu = 20000
    max_time = "1-12"
    keep_free = 0.25)")
                                .settings;
  BOOST_TEST((settings.topology.alternatives ==
              Alternatives{{{"cpu"}, {"old", "big"}, 6144, 20000, 36 * hour_s, 0.25}}));
  BOOST_TEST((parse_settings(settings_toml(settings)).settings == settings));
  const std::string head = "[[topology.alternatives]]\nfrom = 'a'\n";
  SJP_REFUSES(parse_settings(head), "with from and to");
  SJP_REFUSES(parse_settings(head + "to = 'b'\nkeep_free = 25"),
              "\"keep_free\" must be a number from 0 to 1");
  SJP_REFUSES(parse_settings(head + "to = 'b'\nmax_tim = 5"), "the keys are from, to");
  SJP_REFUSES(parse_settings(head + "to = 'b'\nmax_time = 'soon'"), "a time such as");
}

BOOST_AUTO_TEST_CASE(init_declares_only_partitions_that_are_alike) {
  const Cluster cluster = parse_slurm_conf(R"(
    NodeName=c[1-4] CPUs=8 RealMemory=32000
    NodeName=m1 CPUs=8 RealMemory=512000
    NodeName=g1 CPUs=8 RealMemory=32000 Gres=gpu:2
    PartitionName=cpu Nodes=c[1-2] Default=YES
    PartitionName=old Nodes=c3
    PartitionName=lab Nodes=c4 AllowAccounts=lab
    PartitionName=big Nodes=m1
    PartitionName=gpu Nodes=g1
    PartitionName=debug Nodes=c1)")
                              .cluster;
  GeneralSettings general;
  general.mode = Mode::enforce;
  general.state_dir = "/run/other";
  const std::string text = starting_file(cluster, general);
  const Settings settings = parse_settings(text).settings;
  BOOST_TEST(
      (settings.general.mode == Mode::observe && settings.general.state_dir == "/run/other"));
  BOOST_TEST(
      (settings.topology.exclude_partitions == Names{"debug"} && settings.policy.multi_node));
  BOOST_TEST(
      (settings.topology.alternatives == Alternatives{{{"cpu"}, {"old"}}, {{"old"}, {"cpu"}}}));
  for (const Partition& partition : cluster.partitions)
    BOOST_TEST(text.find("# " + partition.name + " is ") != std::string::npos, partition.name);
}

BOOST_AUTO_TEST_SUITE_END()
