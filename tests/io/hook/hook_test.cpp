// Writes the tables that the Lua cases beside it need, and runs those under each Lua.
#include <boost/test/unit_test.hpp>
#include <cstdlib>
#include <ctime>

#include "io/table_file/table_file.hpp"
#include "tests/support/files.hpp"
#include "tests/support/rack.hpp"

using namespace sjp;
using namespace sjp::test;

namespace {

void write_tables(const TempDir& folder) {
  Rack rack = Rack::slim_fat();
  rack.now = std::time(nullptr);
  rack.settings.pin.max_age_s = rack.settings.cadence.policy_max_age_s = hour_s;
  rack.settings.general.disable_file = folder.path("disable-in-settings");
  const auto write = [&](const char* name) { TableWriter(folder.path(name)).write(rack.table()); };
  write("idle");
  rack.accounting.qos = {{.name = "normal"}, {.name = "flex-normal"}};
  rack.settings.limits.mode = LimitsMode::flex;
  write("lending");
  rack.accounting = {};
  rack.settings.limits.mode = LimitsMode::off;
  rack.run("node14", ask(280, 280 * gb));
  write("uneven");
  rack.settings.policy.user_nodes = UserChoice::ignore;
  write("ignore-nodes");
  rack.now -= 2 * hour_s;
  write("stale");
  rack.settings.general.mode = Mode::observe;
  write("observe");
}

}  // namespace

BOOST_AUTO_TEST_CASE(the_hook_passes_its_cases_under_each_lua) {
  for (const std::string lua : {"lua5.1", "lua5.4"}) {
    for (const char* cases : {"place_cases.lua", "guard_cases.lua", "loan_cases.lua"}) {
      const TempDir folder;
      write_tables(folder);
      const std::string command = "cd '" + source_path("tests/io/hook") + "' && " + lua + " " +
                                  cases + " '" + build_path("lib/sjp") + "' '" + folder.path() +
                                  "'";
      BOOST_TEST(std::system(command.c_str()) == 0, lua << " " << cases);
    }
  }
}
