#include <boost/test/unit_test.hpp>

#include "conf/settings_file.hpp"
#include "model/util/error.hpp"

using namespace sjp;

BOOST_AUTO_TEST_SUITE(settings_edit)

namespace {

std::string with_flex(const std::string& text) {
  return with_settings(text, "sjp.toml", {"limits.mode=flex"});
}

}  // namespace

BOOST_AUTO_TEST_CASE(a_key_is_put_in_however_the_file_is_written_and_the_rest_stays) {
  BOOST_TEST(with_flex("# Ours.\n[limits]\nmode = 'off'  # für später\n") ==
             "# Ours.\n[limits]\nmode = \"flex\"  # für später\n");
  BOOST_TEST(with_flex("[limits]\r\n#mode = \"off\"\r\n[pin]\r\n") ==
             "[limits]\r\nmode = \"flex\"\n#mode = \"off\"\r\n[pin]\r\n");
  BOOST_TEST(with_flex("[pin]\nenabled = false") ==
             "[pin]\nenabled = false\n\n[limits]\nmode = \"flex\"\n");
  BOOST_TEST(with_flex("limits.recall = true\n") ==
             "limits.mode = \"flex\"\nlimits.recall = true\n");
  BOOST_TEST(with_flex("\xEF\xBB\xBFlimits = { flex_qos_name = \"é\", mode = \"off\" }\n") ==
             "\xEF\xBB\xBFlimits = { flex_qos_name = \"é\", mode = \"flex\" }\n");
}

BOOST_AUTO_TEST_CASE(a_value_reads_back_as_it_was_given) {
  const Names accounts = {"r&d", "a\"b"};
  const Settings set =
      parse_settings(with_settings("", "sjp.toml", {"policy.only_accounts=r&d,a\"b"})).settings;
  BOOST_TEST(set.policy.only_accounts == accounts);
  Settings again;
  apply_setting(again, "policy.only_accounts=" + setting_text(set, "policy.only_accounts"));
  BOOST_TEST(again.policy.only_accounts == accounts);
}

BOOST_AUTO_TEST_CASE(a_wrong_key_a_wrong_file_and_a_closed_table_are_refused) {
  BOOST_CHECK_THROW(std::ignore = with_settings("", "f", {"limits.mod=flex"}), UsageError);
  BOOST_CHECK_THROW(std::ignore = with_flex("[limits\n"), Error);
  BOOST_CHECK_THROW(std::ignore = with_flex("limits = { recall = true }\n"), Error);
}

BOOST_AUTO_TEST_SUITE_END()
