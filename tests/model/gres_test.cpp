#include <boost/test/unit_test.hpp>

#include "model/placement/submit_placer.hpp"
#include "model/slurm/tres_parse.hpp"
#include "model/util/strings.hpp"
#include "tests/support/rack.hpp"

using namespace sjp;
using namespace sjp::test;

namespace {

/// The GPUs, and then each other resource with its count.
std::string read(std::string_view text, TresList list) {
  const auto tres = parse_tres(text, list);
  if (!tres) return "refused";
  Names parts = {std::to_string(tres->gpus.value_or(0))};
  for (const auto& [name, count] : tres->gres) parts.push_back(name + "=" + std::to_string(count));
  for (const auto& [name, count] : tres->licenses)
    parts.push_back("L" + name + "=" + std::to_string(count));
  return join(parts, " ");
}

void add_node(Rack& rack, const std::string& name, const char* gres) {
  const TresText has = *parse_tres(gres, TresList::gres);
  learn_gres(rack.cluster.gres, has.gres);
  Tres& capacity = rack.add_node(name, 16, 64 * gb, {"all"}).capacity;
  capacity.gpus = has.gpus.value_or(0);
  capacity.gres = gres_of(rack.cluster.gres, has.gres);
}

Request ask_gres(const char* gres) {
  Request request = ask(1, 4 * gb);
  set_gres(request, {.per_node = gres});
  return request;
}

/// No code of sjp has heard of a kettle.
Rack kitchen() {
  Rack rack;
  rack.settings.policy.gres = true;
  rack.settings.pin.min_gain = 0;
  add_node(rack, "a", "");
  add_node(rack, "b", "kettle:copper:2");
  add_node(rack, "c", "kettle:steel:3");
  add_node(rack, "d", "kettle:steel:3");
  return rack;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(generic_resources)

BOOST_AUTO_TEST_CASE(a_list_of_gres_is_read_in_every_spelling) {
  for (const auto& [text, expected] : std::vector<std::pair<const char*, const char*>>{
           {"", "0"},
           {"gres:gpu", "1"},
           {"gres/gpu=4", "4"},
           {"PER_NODE:gpu:2", "2"},
           {"cpu=8", "0"},
           {"gres:gpu:0", "0"},
           {"gpu:A100", "1 gpu:a100=1"},
           {"gres/gpu:a100=2", "2 gpu:a100=2"},
           {"gpu:a:2(S:0,1),gpu:b:1(IDX:0,2)", "3 gpu:a=2 gpu:b=1"},
           {"gpu:a100:4,gpu:2080:2,gpu:v100,mps:100", "7 gpu:a100=4 gpu:2080=2 gpu:v100=1 mps=100"},
           {"gpu:(null):0(IDX:N/A)", "0"},
           {"kettle:copper:2,kettle:1", "0 kettle=3 kettle:copper=2"},
           {"kettle(CNT:4)", "0 kettle=4"},
           {"gres:scratch:10K", "0 scratch=10240"},
           {"gpu:a100:many", "refused"}}) {
    BOOST_TEST(read(text, TresList::gres) == expected, text << ": " << read(text, TresList::gres));
  }
  BOOST_TEST(read("matlab:10,Ansys@server", TresList::licenses) == "0 Lmatlab=10 Lansys@server=1");
}

BOOST_AUTO_TEST_CASE(typed_resources_in_accounting_are_not_counted_twice) {
  const auto accounted = [](const char* text) { return read(text, TresList::accounting); };
  BOOST_TEST(accounted("gres/gpu:a100=2,gres/gpu=2,billing=8") == "2 gpu:a100=2");
  BOOST_TEST(accounted("gres/gpu:a100=2,gres/gpu:v100=1") == "3 gpu:a100=2 gpu:v100=1");
  BOOST_TEST(accounted("gres/kettle=2,gres/kettle:copper=2,license/x=1") ==
             "0 kettle=2 kettle:copper=2 Lx=1");
  BOOST_TEST(*parse_tres("gres/gpu=2,gres/gpumem=80G")->gpus == 2);
  BOOST_TEST(*parse_tres("1=4,2=1000,4=1")->mem_mb == 1000);
  BOOST_TEST(accounted("cpu=two") == "refused");
}

BOOST_AUTO_TEST_CASE(what_cannot_be_counted_stays_out_of_the_name_table) {
  Names table;
  const auto left_out = [&](const std::string& text) {
    return join(learn_gres(table, parse_tres(text, TresList::gres)->gres));
  };
  BOOST_TEST(left_out("shard:8,scratch:500G,fast:no_consume:1") ==
             "shard,scratch,fast,fast:no_consume");
  for (std::size_t kind = 0; kind < Gres().size(); ++kind)
    BOOST_TEST(left_out("kind" + std::to_string(kind)).empty());
  BOOST_TEST(left_out("kind3,late") == "late");
}

BOOST_AUTO_TEST_CASE(a_made_up_gres_is_placed_where_it_is_free) {
  Rack rack = kitchen();
  BOOST_TEST(rack.answer(ask_gres("kettle:copper:1")) == "all");
  rack.run("b", ask_gres("kettle:copper:2"));
  BOOST_TEST(rack.answer(ask_gres("kettle:copper:1")) == "no room");
  rack.run("c", ask_gres("kettle:2"));
  BOOST_TEST(rack.answer(ask_gres("kettle:steel:1")).starts_with("all@"));
  rack.run("d", ask_gres("kettle:steel:2"));
  // One is free on c and one on d.
  BOOST_TEST(rack.answer(ask_gres("kettle:2")) == "no room");
  BOOST_TEST(rack.answer(ask(1, 4 * gb)).starts_with("all"));
}

BOOST_AUTO_TEST_CASE(the_hook_charges_a_made_up_gres_to_its_own_pins) {
  Placer placer;
  const Rack rack = kitchen();
  placer.set_table(rack.table());
  // The nodes tie, so the first by name wins for as long as it has two kettles.
  BOOST_TEST(placer.place(ask_gres("kettle:2"), rack.now).pin == "b");
  BOOST_TEST(placer.place(ask_gres("kettle:2"), rack.now).pin == "c");
  BOOST_TEST(placer.place(ask_gres("kettle:copper:1"), rack.now).note == "no room");
}

BOOST_AUTO_TEST_CASE(a_gres_is_declined_unless_it_is_counted_and_the_setting_is_on) {
  Rack rack = kitchen();
  BOOST_TEST(rack.answer(ask_gres("toaster")) == "constraint");
  BOOST_TEST(rack.answer(ask_gres("kettle:a:b:c")) == "constraint");
  rack.settings.policy.gres = false;
  BOOST_TEST(rack.answer(ask_gres("kettle")) == "constraint");
}

BOOST_AUTO_TEST_SUITE_END()
