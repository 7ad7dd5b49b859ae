// An administrator's commands, beside a real Slurm.
#include <boost/test/unit_test.hpp>

#include "tests/live/support/daemon.hpp"
#include "tests/support/skip.hpp"

using namespace sjp::live;

namespace {

bool is_placed(const std::string& job) {
  return job_field(job, "admin_comment").starts_with("sjp:p");
}

}  // namespace

BOOST_AUTO_TEST_CASE(place_foretells_the_hook_and_release_and_undo_take_pins_back) {
  const Cluster cluster(standstill(3600));
  const std::string foretold = run("sjpctl place --json " + pinnable + " | jq -r .pin");
  const std::string first = submit(pinnable);
  BOOST_TEST(job_field(first, "ReqNodes") == foretold);
  const std::string second = submit(pinnable);
  await_status(".cluster.pinned_jobs == 2");
  BOOST_TEST(attempt("sjpctl pins --parsable2").has("\n" + first + "|" + foretold + "|"));

  BOOST_TEST(run("sjpctl release " + first) == "1 change made.");
  BOOST_TEST(job_field(first, "ReqNodes") == "");
  BOOST_TEST(job_field(second, "ReqNodes") != "");
  await("its history", [&] { return attempt("sjpctl explain " + first).has("release (applied)"); });
  run("sjpctl undo");
  BOOST_TEST(!any_job_is_pinned());

  submit(pinnable);
  BOOST_REQUIRE(any_job_is_pinned());
  run("rig kill sjpd; rm $RIG/host/sjp.db*; sjpd --undo --dry-run");
  BOOST_TEST(any_job_is_pinned());
  BOOST_TEST(run("sjpctl undo --json 2>/dev/null | jq .applied") == "1");
  BOOST_TEST(!any_job_is_pinned());
}

BOOST_AUTO_TEST_CASE(a_pause_and_a_mode_reach_the_hook_and_outlast_a_crash) {
  const Cluster cluster(standstill(3600));
  run("sjpctl mode advise");
  BOOST_TEST(is_placed(submit(pinnable)));
  BOOST_TEST(!any_job_is_pinned());
  run("sjpctl pause");
  BOOST_TEST(!is_placed(submit(pinnable)));

  run("rig kill sjpd; rig start sjpd");
  await_status(".healthy and .paused and .mode == \"advise\"");
  run("sjpctl resume");
  BOOST_TEST(is_placed(submit(pinnable)));
  run("rig stop sjpd; rig start sjpd");
  await_status(".mode == \"enforce\"");
}

BOOST_AUTO_TEST_CASE(once_leaves_a_table_without_pins_and_a_dry_run_leaves_none) {
  const Cluster cluster({.machine = standstill(0).machine,
                         .cloud = true,
                         .hook = true,
                         .settings = {"pin.max_age=300"}});
  run("sjpd --once --dry-run");
  BOOST_TEST(!is_placed(submit(pinnable)));
  run("sjpd --once");
  BOOST_TEST(job_field(submit(pinnable), "admin_comment").starts_with("sjp:placed="));
}

BOOST_AUTO_TEST_CASE(other_users_change_nothing_and_see_only_their_own_jobs,
                     *sjp::test::needs_root()) {
  const Cluster cluster(standstill(3600));
  run("cp $(command -v sjpctl) .");
  const std::string as_alice = "rig as alice ./sjpctl ";
  const std::string hers = submit(pinnable, "alice");
  const std::string his = submit(pinnable, "bob");
  await_status(".cluster.pinned_jobs == 2");

  BOOST_TEST(run(as_alice + "pins --json | jq -r '.[].job'") == hers);
  BOOST_TEST(attempt(as_alice + "explain " + hers).has("sjp pinned it"));
  BOOST_TEST(attempt(as_alice + "explain " + his).has("knows no job"));
  for (const std::string& command : std::vector<std::string>{
           "mode observe", "pause", "resume", "reload", "recheck", "release " + hers, "undo",
           "doctor", "log", "report", "place --uid bob"}) {
    const Output refusal = attempt(as_alice + command);
    BOOST_TEST((refusal.status == 1 && refusal.has("root and sjpd's")), refusal.text);
  }
  BOOST_TEST(status_has(".cluster.pinned_jobs == 2 and .mode == \"enforce\" and (.paused | not)"));
}

BOOST_AUTO_TEST_CASE(doctor_tells_each_way_in_which_the_hook_can_be_broken) {
  const Cluster cluster(standstill(3600));
  const auto failures = [] {
    return run(R"(sjpctl doctor --json | jq -r '.[] | select(.verdict == "failure") | .check'; :)");
  };
  BOOST_TEST(attempt("sjpctl doctor").ok());
  // A fuse blows across a restart, which loads the script afresh. A running one holds the file
  // open.
  run("echo blown >/run/sjp/fuse; touch -d '+30 seconds' $RIG/job_submit.lua");
  BOOST_TEST(failures() == "core");
  run("rm /run/sjp/fuse; echo 'sjp.config.table_path = \"/run/rig/table\"' >>$RIG/job_submit.lua;"
      "touch -d '+1 minute' $RIG/job_submit.lua");
  BOOST_TEST(failures() == "table");
  run("sed -i 's/if loaded then sjp.place/if false then sjp.place/' $RIG/job_submit.lua;"
      "touch -d '+2 minutes' $RIG/job_submit.lua");
  BOOST_TEST(failures() == "hook");
  BOOST_TEST(attempt("sjpctl doctor").status == 1);
  run("rig stop sjpd");
  BOOST_TEST(failures() == "sjpd");
}

BOOST_AUTO_TEST_CASE(what_private_data_hides_is_not_in_the_table_the_socket_or_the_live_view,
                     *sjp::test::needs_root()) {
  Options options = standstill(3600);
  options.conf.emplace_back("PrivateData=cloud,jobs,nodes");
  const Cluster cluster(options);
  run("rig stop sjpd; cp $(command -v sjpctl) .; sjpd --listen 9464 >/dev/null 2>&1 & echo $! "
      ">pid");
  await_status(".healthy");
  submit(pinnable, "bob");
  await_status(".cluster.pinned_jobs == 1");
  const auto page = [](const std::string& path) {
    return run("exec 3<>/dev/tcp/127.0.0.1/9464; printf 'GET " + path +
               " HTTP/1.1\\r\\nHost: localhost\\r\\nConnection: close\\r\\n\\r\\n' >&3; cat <&3");
  };
  for (const char* path : {"/api/view", "/api/job?id=1"})
    BOOST_TEST(page(path).find("PrivateData hides jobs") != std::string::npos, path);
  BOOST_TEST(page("/metrics").find("sjp_pinned_jobs 1") != std::string::npos);
  BOOST_TEST(attempt("rig as alice cat /run/sjp/table").has("Permission denied"));
  BOOST_TEST(attempt("rig as alice ./sjpctl nodes").has("PrivateData hides"));
  // It would take the next case's socket with it.
  run("kill $(cat pid)");
  await("sjpd to end", [] { return !attempt("grep -q sjpd /proc/$(cat pid)/cmdline").ok(); });
}

BOOST_AUTO_TEST_CASE(a_pin_goes_as_soon_as_its_node_is_gone_from_slurm_conf_on_disk) {
  const Cluster cluster(standstill(3600));
  const std::string node = job_field(submit(pinnable), "ReqNodes");
  BOOST_REQUIRE(!node.empty());
  await_status(".cluster.pinned_jobs == 1");
  run("sed -i '/^NodeName=" + node + " /d; s/Nodes=slim,fat/Nodes=ALL/' $SLURM_CONF");
  await("the pin to go", [] { return !any_job_is_pinned(); });
}

BOOST_AUTO_TEST_CASE(status_explain_and_place_tell_of_caps_and_of_each_task_of_an_array) {
  const Cluster cluster({.conf = {"MaxArraySize=9000", "MaxJobCount=20000"},
                         .cloud = true,
                         .dbd = true,
                         .sjpd = "enforce"});
  run("sacctmgr -iQ modify qos normal set MaxJobsPerUser=1; rig stop sjpd; rig start sjpd");
  await_field(submit("-c1 --mem=1G"), "State", "CONFIGURING");
  const std::string array = submit("--array=1-5000 -c1 --mem=1G");
  await_field(array, "Reason", "QOSMaxJobsPerUserLimit");
  await_status(".cluster.capped_jobs == 5000");
  BOOST_TEST(attempt("sjpctl explain " + array + "_30").has(array + "_30"));
  BOOST_TEST(attempt("sjpctl place -c1 --mem=1G").has("A cap of its QOS"));
}
