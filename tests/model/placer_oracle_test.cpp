#include <boost/test/unit_test.hpp>
#include <random>

#include "model/placement/submit_placer.hpp"
#include "tests/support/rack.hpp"

using namespace sjp;
using namespace sjp::test;

// The placer keeps its spots between jobs; `place` gathers them afresh from a queue of the pins.
BOOST_AUTO_TEST_CASE(a_placer_answers_as_place_does_once_the_queue_shows_its_pins) {
  std::mt19937 random(1);
  Rack rack = Rack::slim_fat();
  rack.settings.pin.min_gain = 0;
  rack.reservations.push_back(
      {.name = "soon", .start_at = rack.now + 60, .parts = {{2, 100}, {9, 288}}});
  Placer placer;
  int pins = 0;
  for (int job = 0; job < 300; ++job) {
    if (job % 100 == 0) {
      rack.now += 1;
      placer.set_table(rack.table());
    }
    const auto cpus = static_cast<std::int32_t>(1 + random() % 24);
    const Request request = ask(cpus, cpus * (std::int64_t{512} << (random() % 6)));
    const Placement kept = placer.place(request, rack.now);
    const Placement fresh = rack.place(request);
    BOOST_TEST_REQUIRE((kept.partitions == fresh.partitions && kept.pin == fresh.pin),
                       "job " << job);
    if (kept.pin.empty()) continue;
    rack.enqueue(applied(request, kept));
    ++pins;
  }
  BOOST_TEST(pins > 150);
}
