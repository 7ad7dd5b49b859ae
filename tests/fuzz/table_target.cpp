// The table file. Its checksums would stop nearly every mutation at the door, so an input is either
// a whole file (`F`) or the two sections that lie behind them (`S`, then the first one's length).
#include <cstring>

#include "io/table_file/sections.hpp"
#include "io/table_file/table_file.hpp"
#include "model/util/error.hpp"
#include "tests/fuzz/targets.hpp"
#include "tests/support/files.hpp"
#include "tests/support/rack.hpp"

namespace sjp::fuzz {
namespace {

using test::ask;
using test::gb;

const test::TempDir& scratch() {
  static const test::TempDir folder;
  return folder;
}

Table decode(std::string_view input) {
  if (input.starts_with('F')) return TableReader().read(scratch().write("table", input.substr(1)));
  std::uint16_t site_bytes = 0;
  if (input.size() < 1 + sizeof site_bytes) throw Error("too short");
  std::memcpy(&site_bytes, input.data() + 1, sizeof site_bytes);
  input.remove_prefix(1 + sizeof site_bytes);
  if (site_bytes > input.size()) throw Error("too short");
  const auto site = decode_site(input.substr(0, site_bytes));
  return {.site = site, .load = decode_load(input.substr(site_bytes), *site)};
}

}  // namespace

/// A table that is accepted must be safe to decide on, since that happens inside slurmctld.
void check_table_file(std::string_view input) {
  const Table table = decode(input);
  Request named = ask(2, gb);
  named.nodelist = {"n2"};
  named.partitions = {"slim"};
  for (const Request& request : {ask(1, 4 * gb), ask(8, 100 * gb), named, Request{.uid = 7}}) {
    const Placement placement = place(table, request, test::Rack().now);
    require(placement.placed() != placement.partitions.empty(), "a placed job has partitions");
  }
}

std::vector<std::string> table_file_seeds() {
  test::Rack rack;
  rack.add_node("n1", 8, 32 * gb, {"slim"});
  rack.add_node("n2", 8, 32 * gb, {"slim"});
  rack.add_node("n3", 8, 128 * gb, {"fat"});
  rack.accounting.qos.push_back({.name = "normal", .cpu_caps = {.per_user = 64}});
  rack.accounting.associations.push_back({.account = "a", .user = "u", .uid = 7});
  rack.reservations.push_back({.name = "r", .start_at = rack.now + 60, .parts = {{0, 4}}});
  rack.run("n3", ask(4, 64 * gb));
  rack.submit(ask(1, 8 * gb));
  std::vector<std::string> seeds;
  for (const bool looks_ahead : {false, true}) {
    rack.settings.pin.wait_for_room = rack.settings.pin.time_aware = looks_ahead;
    const Table table = rack.table();
    const std::string site = encode_site(*table.site);
    const auto site_bytes = static_cast<std::uint16_t>(site.size());
    seeds.push_back("S" +
                    std::string(reinterpret_cast<const char*>(&site_bytes), sizeof site_bytes) +
                    site + encode_load(*table.load));
    TableWriter(scratch().path("seed")).write(table);
    seeds.push_back("F" + test::read_file(scratch().path("seed")));
  }
  return seeds;
}

}  // namespace sjp::fuzz
