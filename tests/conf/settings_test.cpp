#include <cstdlib>
#include <filesystem>

#include "conf/settings_file.hpp"
#include "conf/settings_keys.hpp"
#include "tests/support/files.hpp"
#include "tests/support/refusal.hpp"

using namespace sjp;
using test::mentions;

BOOST_AUTO_TEST_SUITE(settings_file)

BOOST_AUTO_TEST_CASE(each_kind_of_value_reaches_its_field) {
  const Settings settings = parse_settings(R"(
    [general]
    mode = "enforce"
    text_log = ""
    [cadence]
    node_poll_interval = 0.5
    policy_max_age = 120.0
    [topology]
    batch_partitions = ["a", "b"]
    [policy]
    demand = [[1000, 0.5], [8000.5, 0.5]]
    buckets.cpus = [2, 16]
    [starvation.budget_hours]
    fat = 0.25
    [limits]
    mode = "global"
    state_file = "/unused")")
                                .settings;
  Settings expected;
  expected.general.mode = Mode::enforce;
  expected.general.text_log = "";
  expected.cadence.node_poll_interval_s = 0.5;
  expected.cadence.policy_max_age_s = 120;
  expected.topology.batch_partitions = {"a", "b"};
  expected.policy.demand = {{1000, 0.5}, {8000.5, 0.5}};
  expected.policy.buckets.cpus = {2, 16};
  expected.starvation.fat_hours = 0.25;
  expected.limits.mode = LimitsMode::global;
  BOOST_TEST(settings_toml(settings) == settings_toml(expected));
  BOOST_TEST((parse_settings(settings_toml(settings)).settings == expected));
}

BOOST_AUTO_TEST_CASE(an_unknown_key_gets_its_line_and_the_nearest_one) {
  SJP_REFUSES(parse_settings("[policy]\n\ntolerence = 1"),
              "sjp.toml:3: unknown key \"policy.tolerence\"; the nearest is policy.tolerance");
  SJP_REFUSES(parse_settings("[general]\nrelease_after = 5"), "the nearest is pin.release_after");
  SJP_REFUSES(parse_settings("[pins]\nenabled = true"), "the nearest is pin.enabled");
  SJP_REFUSES(parse_settings("[pins]"), "sjp.toml:1: unknown key \"pins\"");
}

BOOST_AUTO_TEST_CASE(a_wrong_value_gets_its_line_and_what_would_do) {
  SJP_REFUSES(parse_settings("\ngeneral.mode = 'on'"),
              R"(:2: general.mode must be one of "observe")");
  SJP_REFUSES(parse_settings("pin.enabled = 1"), "true or false");
  SJP_REFUSES(parse_settings("pin.release_after = 1.5"), "a whole number from 1");
  SJP_REFUSES(parse_settings("policy.tolerance = nan"), "a number from 0");
  SJP_REFUSES(parse_settings("cadence.act_interval = 0"), "from 0.01");
  SJP_REFUSES(parse_settings("policy.demand = [[0, 1]]"), "MB per CPU");
  SJP_REFUSES(parse_settings("policy.buckets.cpus = [4, 2]"), "ascending");
  SJP_REFUSES(parse_settings("policy.only_accounts = ['a,b']"), "each in its own quotes");
  SJP_REFUSES(parse_settings("[pin]\nenabled = true\nenabled = false"), ":3: not valid TOML");
}

BOOST_AUTO_TEST_CASE(nesting_cannot_exhaust_the_stack) {
  std::string key = "a";
  while (key.size() < 32'000) key += ".a";
  SJP_REFUSES(parse_settings(key + " = 1"), "unknown key");
  SJP_REFUSES(parse_settings(key + key + " = 1"), "longer than the limit");
}

BOOST_AUTO_TEST_CASE(retired_keys_only_warn) {
  const LoadedSettings loaded = parse_settings(
      "[cadence]\nmax_actions_per_interval = 5\n[cohorts]\na = "
      "1\n[runtime_model]\n[topology.speed]\nx = 2");
  BOOST_TEST(loaded.warnings.size() == 4U);
  BOOST_TEST(mentions(loaded.warnings, "sjp.toml:2: cadence.max_actions_per_interval is retired"));
  BOOST_TEST((loaded.settings == Settings{}));
}

BOOST_AUTO_TEST_CASE(an_assignment_needs_no_quotes_or_brackets) {
  Settings settings;
  for (const char* text :
       {"general.mode=advise", "pin.enabled = false", "topology.batch_partitions=a,b",
        "policy.buckets.cpus=2,8", "policy.demand=[[100,1]]", "limits.flex_qos_name=7"}) {
    BOOST_TEST(is_settings_assignment(text));
    apply_setting(settings, text);
  }
  BOOST_TEST((settings.general.mode == Mode::advise && !settings.pin.enabled));
  BOOST_TEST(settings.topology.batch_partitions == (Names{"a", "b"}));
  BOOST_TEST(settings.policy.buckets.cpus == (std::vector<double>{2, 8}));
  BOOST_TEST(settings.policy.demand.size() == 1U);
  BOOST_TEST(settings.limits.flex_qos_name == "7");
  BOOST_TEST(!is_settings_assignment("PriorityWeightTRES=Mem=0.5"));
  SJP_REFUSES_USAGE(apply_setting(settings, "pin.min_gian=2"), "the nearest is pin.min_gain");
  SJP_REFUSES_USAGE(apply_setting(settings, "pin.min_gain=much"), "not \"much\"");
}

BOOST_AUTO_TEST_CASE(the_flag_comes_before_the_environment_and_a_named_file_must_exist) {
  const test::TempDir folder;
  setenv("SJP_CONFIG", folder.write("env.toml", "general.keep_days = 1").c_str(), 1);
  BOOST_TEST(load_settings("").settings.general.keep_days == 1);
  BOOST_TEST(
      load_settings(folder.write("c.toml", "general.keep_days = 2")).settings.general.keep_days ==
      2);
  setenv("SJP_CONFIG", folder.path("absent.toml").c_str(), 1);
  SJP_REFUSES(load_settings(""), "absent.toml: No such file");
  unsetenv("SJP_CONFIG");
}

BOOST_AUTO_TEST_CASE(the_example_shows_every_key_at_its_default) {
  std::string uncommented;
  for (const std::string& line : split(test::read_file(test::source_path("conf/sjp.toml")), '\n')) {
    if (!line.starts_with("# ")) uncommented += line.substr(line.starts_with('#') ? 1 : 0) + "\n";
  }
  BOOST_TEST(uncommented == join(split(settings_toml({}), '\n'), "\n") + "\n");
}

BOOST_AUTO_TEST_CASE(every_key_has_its_own_name_and_help_and_a_section_stays_together) {
  Settings settings;
  Names names;
  Names sections = {""};
  for (const SettingsKey& key : keys_of(settings)) {
    BOOST_TEST(!contains(names, key.name), key.name << " is declared twice");
    BOOST_TEST(key.help.ends_with('.'), key.name << " needs a sentence of help");
    names.emplace_back(key.name);
    if (key.section() == sections.back()) continue;
    BOOST_TEST(!contains(sections, key.section()), key.name << " is apart from its section");
    sections.emplace_back(key.section());
  }
}

BOOST_AUTO_TEST_CASE(the_recommended_file_is_what_init_and_advice_start_from) {
  const auto path =
      std::filesystem::path(__FILE__).parent_path() / "../../conf/sjp.recommended.toml";
  BOOST_TEST((read_settings(path).settings == recommended()));
}

BOOST_AUTO_TEST_CASE(a_table_for_gathering_is_read_with_a_warning) {
  const LoadedSettings loaded = parse_settings("[gather]\nenabled = true\n", "sjp.toml");
  BOOST_TEST((loaded.settings == Settings{}));
  BOOST_TEST(join(loaded.warnings) == "sjp.toml:1: gather is retired, and has no effect");
}

BOOST_AUTO_TEST_SUITE_END()
