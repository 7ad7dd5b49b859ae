#include "io/table_file/table_file.hpp"

#include <sys/stat.h>

#include <boost/test/unit_test.hpp>
#include <filesystem>
#include <random>
#include <thread>

#include "io/table_file/sections.hpp"
#include "model/util/error.hpp"
#include "tests/support/files.hpp"
#include "tests/support/rack.hpp"

using namespace sjp;
using namespace sjp::test;

namespace {

struct Written {
  Written() {
    rack.settings.pin.wait_for_room = true;
    rack.accounting.qos.push_back({.name = "normal", .cpu_caps = {.per_user = 64}});
    rack.accounting.associations.push_back({.account = "a", .user = "u", .uid = 7});
    rack.reservations.push_back({.name = "r", .start_at = rack.now + 60, .parts = {{0, 8}}});
    rack.run("node12", ask(8, 64 * gb));
    table = rack.table();
    writer.write(table);
  }

  /// Why a reader that has seen nothing yet refuses the file, or empty.
  [[nodiscard]] std::string fault() const {
    try {
      (void)TableReader().read(path);
    } catch (const Error& error) {
      return error.what();
    }
    return "";
  }

  [[nodiscard]] std::string fault_with(const std::function<void(Site&, Load&)>& damage) {
    auto site = std::make_shared<Site>(*table.site);
    auto load = std::make_shared<Load>(*table.load);
    damage(*site, *load);
    writer.write({.site = site, .load = load});
    return fault();
  }

  TempDir folder;
  std::string path = folder.path("table");
  Rack rack = Rack::slim_fat();
  Table table;
  TableWriter writer{path};
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(table_file, Written)

BOOST_AUTO_TEST_CASE(a_table_comes_back_as_it_was) {
  const Table read = TableReader().read(path);
  BOOST_TEST((read.site->settings == table.site->settings));
  BOOST_TEST((read.site->cluster == table.site->cluster));
  BOOST_TEST((read.site->accounting == table.site->accounting));
  BOOST_TEST((*read.load == *table.load));
  BOOST_TEST(read.version == table.version);
  BOOST_TEST(read.nodes_read_at == rack.now);
  BOOST_TEST(place(read, ask(4, 8 * gb), rack.now).note == rack.place(ask(4, 8 * gb)).note);
}

BOOST_AUTO_TEST_CASE(only_the_section_that_changed_is_read_again) {
  TableReader reader;
  const Table first = reader.read(path);
  table.nodes_read_at += 1;
  writer.write(table);
  const Table later = reader.read(path);
  BOOST_TEST((later.site == first.site && later.load == first.load));
  BOOST_TEST(later.nodes_read_at == first.nodes_read_at + 1);

  rack.run("node13", ask(1, gb));
  writer.write(rack.table());
  const Table busier = reader.read(path);
  BOOST_TEST((busier.site == first.site && busier.load != first.load));
}

BOOST_AUTO_TEST_CASE(every_cut_and_every_changed_byte_is_refused) {
  const std::string whole = read_file(path);
  for (std::size_t at = 0; at < whole.size(); ++at) {
    folder.write("table", whole.substr(0, at));
    BOOST_TEST_REQUIRE(!fault().empty(), "cut at " << at);
    std::string changed = whole;
    changed[at] ^= 0x10;
    folder.write("table", changed);
    BOOST_TEST_REQUIRE(!fault().empty(), "changed at " << at);
  }
}

BOOST_AUTO_TEST_CASE(a_reader_recovers_when_a_sound_table_follows_a_faulty_one) {
  TableReader reader;
  folder.write("table", "return {}");
  BOOST_CHECK_THROW((void)reader.read(path), Error);
  BOOST_CHECK_THROW((void)reader.read(path), Error);
  writer.write(table);
  BOOST_TEST(reader.read(path).version == table.version);
}

BOOST_AUTO_TEST_CASE(what_is_no_table_file_is_named) {
  std::filesystem::resize_file(path, max_table_file_bytes + 1);
  BOOST_TEST(fault().ends_with("too large"));
  chmod(path.c_str(), 0666);
  BOOST_TEST(fault().ends_with("anyone may write to it"));
  std::filesystem::remove(path);
  BOOST_TEST(fault().ends_with("No such file or directory"));
  mkfifo(path.c_str(), 0600);
  BOOST_TEST(fault().ends_with("not a regular file"));
  BOOST_CHECK_THROW(TableWriter(folder.path("none/table")).write(table), Error);
}

BOOST_AUTO_TEST_CASE(a_right_checksum_does_not_excuse_a_wrong_index_or_length) {
  const std::vector<std::function<void(Site&, Load&)>> damages = {
      [](Site& site, Load&) { site.cluster.partitions[0].nodes.push_back(15); },
      [](Site& site, Load&) { site.cluster.nodes[0].threads_per_core = 0; },
      [](Site& site, Load&) { site.settings.policy.demand[0].mb_per_cpu = 0; },
      [](Site& site, Load&) { site.settings.policy.score = "none such"; },
      [](Site&, Load& load) { load.room.mem_mb.pop_back(); },
      [](Site&, Load& load) { load.room.cpus[3] = std::numeric_limits<std::int32_t>::min(); },
      [](Site&, Load& load) { load.room.bookings.at(0).node = 15; },
      [](Site&, Load& load) { load.releases.at(0).node = 15; }};
  for (const auto& damage : damages) BOOST_TEST(fault_with(damage).ends_with("out of range"));
  BOOST_TEST(fault_with([](Site&, Load& load) { load.room.cpus[3] = -5; }).empty());
}

BOOST_AUTO_TEST_CASE(a_damaged_section_is_refused_or_safe_to_decide_on) {
  std::mt19937 random(1);
  int decided = 0;
  for (int round = 0; round < 3000; ++round) {
    std::string site = encode_site(*table.site);
    std::string load = encode_load(*table.load);
    for (std::string* bytes : {&site, &load}) {
      (*bytes)[random() % bytes->size()] = static_cast<char>(random());
    }
    Table read = table;
    try {
      read.site = decode_site(site);
      read.load = decode_load(load, *read.site);
    } catch (const Error&) {
      continue;
    }
    decided += place(read, ask(4, 8 * gb), rack.now).placed() ? 1 : 0;
  }
  BOOST_TEST(decided > 300);
}

BOOST_AUTO_TEST_CASE(a_path_to_policy_lua_means_the_table_beside_it) {
  BOOST_TEST(table_file_path("/run/sjp/policy.lua") == "/run/sjp/table");
  BOOST_TEST(table_file_path("/run/sjp/other") == "/run/sjp/other");
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_CASE(a_file_that_has_stood_a_while_is_seen_to_change_or_go, Written) {
  TableReader reader;
  const auto read_once_settled = [&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(30));
    (void)reader.read(path);
    return reader.read(path).version;
  };
  BOOST_TEST(read_once_settled() == table.version);
  ++table.version;
  writer.write(table);
  BOOST_TEST(reader.read(path).version == table.version);

  read_once_settled();
  chmod(path.c_str(), 0666);
  BOOST_CHECK_THROW((void)reader.read(path), Error);
  writer.write(table);
  read_once_settled();
  std::filesystem::remove(path);
  BOOST_CHECK_THROW((void)reader.read(path), Error);
}
