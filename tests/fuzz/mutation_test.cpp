// Seeded mutations of each parser's inputs: it accepts one and its properties hold, or refuses it
// with an `Error`.
#include <boost/test/unit_test.hpp>
#include <random>

#include "model/util/strings.hpp"
#include "tests/fuzz/targets.hpp"

using namespace sjp;

namespace {

std::string mutated(const std::vector<std::string>& seeds, std::mt19937& random) {
  const auto below = [&](std::size_t bound) { return random() % std::max<std::size_t>(bound, 1); };
  const std::vector<std::string> awkward = {"|",          "\n", "\"", ",",  "=",    "[",
                                            "-",          "0",  " ",  "\\", "\xff", "99999999999",
                                            "4294967295", "-1", "%",  ";"};
  std::string text = seeds[below(seeds.size())];
  for (std::size_t edits = 1 + below(3); edits > 0 && !text.empty(); --edits) {
    const std::size_t at = below(text.size());
    const std::string& other = seeds[below(seeds.size())];
    switch (below(5)) {
      case 0:
        text[at] = static_cast<char>(random());
        break;
      case 1:
        text.erase(at, 1 + below(12));
        break;
      case 2:
        text.insert(at, other.substr(below(other.size()), below(80)));
        break;
      case 3:
        text.insert(at, awkward[below(awkward.size())]);
        break;
      default:
        text[at] = static_cast<char>('0' + below(10));
    }
  }
  return text;
}

}  // namespace

BOOST_AUTO_TEST_CASE(every_seed_is_accepted) {
  for (const fuzz::Target& target : fuzz::targets()) {
    for (const std::string& seed : target.seeds()) {
      BOOST_TEST_INFO(printable(seed));
      BOOST_CHECK_NO_THROW(target.check(seed));
    }
  }
}

BOOST_AUTO_TEST_CASE(mutated_inputs_are_read_soundly_or_refused) {
  constexpr unsigned rounds = 3000;
  for (const fuzz::Target& target : fuzz::targets()) {
    const std::vector<std::string> seeds = target.seeds();
    unsigned accepted = 0;
    for (unsigned seed = 0; seed < rounds; ++seed) {
      std::mt19937 random(seed);
      const std::string input = mutated(seeds, random);
      try {
        accepted += fuzz::accepts(target, input) ? 1 : 0;
      } catch (const std::exception& defect) {
        BOOST_ERROR(target.name << ", seed " << seed << ": " << defect.what() << "\n"
                                << printable(input));
      }
    }
    // Properties are checked only of what is accepted.
    BOOST_TEST(accepted > rounds / 100, target.name << " accepted " << accepted);
  }
}
