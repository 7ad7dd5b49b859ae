#include "model/slurm/tres_parse.hpp"

#include <boost/test/unit_test.hpp>

using namespace sjp;

BOOST_AUTO_TEST_CASE(generic_resources_are_counted_in_every_spelling) {
  struct Case {
    const char* text;
    int gpus;
    bool other;
  };
  for (const auto& [text, gpus, other] : {Case{"", 0, false},
                                          {"gres:gpu", 1, false},
                                          {"gres/gpu=4", 4, false},
                                          {"cpu=8", 0, false},
                                          {"gres:gpu:0", 0, false},
                                          {"gpu:a100", 1, true},
                                          {"gpu:a:2(S:0,1),gpu:b:1(IDX:0,2)", 3, true},
                                          {"gpu:(null):0(IDX:N/A)", 0, false},
                                          {"gres:scratch:10G", 0, true}}) {
    BOOST_TEST(count_gres(text).gpus == gpus, text);
    BOOST_TEST(count_gres(text).other == other, text);
  }
}
