#include <boost/test/unit_test.hpp>

#include "apps/sjpd/commands/doctor.hpp"
#include "apps/sjpd/commands/sbatch_flags.hpp"
#include "apps/sjpd/daemon/configuration.hpp"
#include "model/util/error.hpp"
#include "model/util/strings.hpp"
#include "tests/apps/sjpd/scenes.hpp"
#include "tests/support/files.hpp"

using namespace sjp;
using namespace sjp::test;

namespace {

Request parsed(std::string_view line) { return parse_sbatch_flags(split(line, ' '), 7, 1000); }

/// The checks that did not come out ok. Each must have a mend.
std::string complaints(const std::vector<Finding>& findings) {
  Names checks;
  for (const Finding& finding : findings) {
    BOOST_TEST(finding.mend.empty() == (finding.verdict == Verdict::ok), finding.text);
    if (finding.verdict != Verdict::ok) {
      checks.push_back(finding.check + " " + std::string(to_string(finding.verdict)));
    }
  }
  return join(checks, ", ");
}

}  // namespace

BOOST_AUTO_TEST_CASE(sbatch_flags_are_read_in_every_spelling) {
  BOOST_TEST((parsed("-c4 --mem=32G -t 1:30") == parsed("--cpus-per-task 4 --mem 32768 --time=2")));
  const Request request =
      parsed("-n 3 -c2 -N1 --mem-per-cpu=1500k -x n[1-2] --gres=gpu:a100:2 -J x");
  BOOST_TEST(request.min_cpus == 6);
  BOOST_TEST(request.max_nodes == 1);
  BOOST_TEST((request.memory == Memory{.mb = 2, .per_cpu = true}));
  BOOST_TEST(request.exclude == (Names{"n1", "n2"}));
  BOOST_TEST(request.gpus == 2);
  BOOST_TEST((request.gres == NamedCounts{{"gpu:a100", 2}}));
  BOOST_TEST(parsed("-n4 --gpus-per-task=1").gpus == 4);
  BOOST_TEST(parsed("--gpus=2 --cpus-per-gpu=16").min_cpus == 32);
  BOOST_TEST((parsed("--gpus=2 --mem-per-gpu=16G").memory == Memory{32768}));
  BOOST_TEST((parsed("--hint=nomultithread").has_layout && parsed("--tmp=1G").shapes_node));
  BOOST_TEST(parsed("--routed-to big").routed_to == Names{"big"});
  BOOST_TEST(parsed("--exclusive=user -b tomorrow").begin_at > 1000);
}

BOOST_AUTO_TEST_CASE(a_wrong_sbatch_flag_is_refused) {
  for (const char* line :
       {"-c", "-c0", "-cx", "--mem=1X", "--mem=-1", "-t x", "--nope", "-", "a"}) {
    BOOST_CHECK_THROW((void)parsed(line), UsageError);
  }
}

BOOST_AUTO_TEST_CASE(a_mode_from_sjpctl_outlasts_any_edit_but_of_the_mode) {
  const TempDir folder;
  Configuration configuration({.config = folder.write("s", "general.mode = 'enforce'")});
  configuration.set_mode(Mode::observe);
  folder.write("s", "general.mode = 'enforce'\npolicy.tolerance = 1");
  configuration.reload();
  BOOST_TEST(configuration.in_force().policy.tolerance == 1);
  BOOST_TEST(to_string(configuration.in_force().general.mode) == "observe");
  folder.write("s", "general.mode = 'advise'");
  configuration.reload();
  BOOST_TEST(to_string(configuration.in_force().general.mode) == "advise");
}

BOOST_AUTO_TEST_CASE(a_reload_keeps_the_paths_in_use_and_survives_a_bad_file) {
  const TempDir folder;
  Configuration configuration({.config = folder.write("s", "policy.tolerance = 1")});
  const Settings before = configuration.in_force();
  folder.write("s", "policy.tolerance = 'x'");
  BOOST_CHECK_THROW(configuration.reload(), Error);
  folder.write("s", "policy.tolerance = 1\ngeneral.state_dir = '/elsewhere'");
  configuration.reload();
  BOOST_TEST((configuration.in_force() == before));
  BOOST_TEST(configuration.warnings().size() == 1);
}

BOOST_AUTO_TEST_CASE(doctor_finds_what_the_controller_lacks) {
  const RequestContext context = context_of(Rack::slim_fat());
  SlurmFacts facts{
      .controller_version = libslurm_version(), .job_submit_plugins = {"lua"}, .may_update = true};
  BOOST_TEST(complaints(controller_findings(context, facts, "sjp.place sjp.modify")) == "");
  BOOST_TEST(complaints(controller_findings(context, facts, "sjp.place")) == "guard warning");
  facts.job_submit_plugins = {};
  facts.has_lua_plugin = false;
  BOOST_TEST(complaints(controller_findings(context, facts, std::nullopt)) == "Lua failure");
  facts = {.controller_version = "19.05.1", .private_data = {"jobs"}, .scheduler_type = "backfill"};
  BOOST_TEST(complaints(controller_findings(context, facts, std::nullopt)) ==
             "Lua note, libslurm warning, rights failure, PrivateData failure, job_submit failure, "
             "guard warning, bf_one_resv_per_job note");
}

BOOST_AUTO_TEST_CASE(doctor_finds_what_narrows_the_packer) {
  Rack rack = Rack::slim_fat();
  BOOST_TEST(complaints(policy_findings(context_of(rack))) == "");
  rack.cluster.enforce_part_limits = EnforcePartLimits::all;
  rack.cluster.preempt_type = "qos";
  rack.cluster.weighs_age = true;
  rack.accounting.associations = {
      {.account = "a",
       .user = "u",
       .partition = "fat1",
       .limits = {.further = {{FurtherLimit::Key::jobs_accrue_per_user}}}}};
  BOOST_TEST(complaints(policy_findings(context_of(rack))) ==
             "EnforcePartLimits note, associations note, accrue limits note, preemption note");
}
