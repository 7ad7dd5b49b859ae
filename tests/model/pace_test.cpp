#include "model/daemon/poll_schedule.hpp"

#include <boost/test/unit_test.hpp>

using namespace sjp;
using namespace std::chrono_literals;

namespace {

/// Polls for so long at those costs, and returns the share of the time spent in reads.
double poll(PollSchedule& schedule, Elapsed& now, Elapsed span, Elapsed nodes, Elapsed queue) {
  Elapsed spent{0};
  for (const Elapsed end = now + span; now < end;) {
    const ReadPlan plan = schedule.plan(now);
    const Elapsed cost = nodes + (plan.queue ? queue : 0s) + (plan.accounting ? 250ms : 0s);
    schedule.record_read(plan, now, cost);
    spent += cost;
    now = schedule.next_after(now + cost);
  }
  return seconds_of(spent) / seconds_of(span);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(pace)

BOOST_AUTO_TEST_CASE(each_kind_of_read_has_its_ticks) {
  PollSchedule schedule({});
  std::string reads;
  for (Elapsed now{0}; now <= 64s; now = schedule.next_after(now)) {
    const ReadPlan plan = schedule.plan(now);
    schedule.record_read(plan, now, 0s);
    reads += plan.accounting ? 'A' : plan.queue ? 'q' : '.';
  }
  BOOST_TEST(reads == "A.......q.......q.......q.......q.......q.......q.......q.......A");
}

BOOST_AUTO_TEST_CASE(a_large_cluster_is_read_within_five_percent_and_nodes_stay_fresh) {
  // As configured: 0.04 / 1 + 1.04 / 8 + 0.25 / 60 = 17%.
  PollSchedule schedule({});
  Elapsed now{0};
  poll(schedule, now, 10min, 40ms, 1s);
  const double share = poll(schedule, now, 1h, 40ms, 1s);
  BOOST_TEST((share > 0.035 && share <= 0.05), share);
  // Accounting takes 0.4%. The nodes may have half of the other 4.6%, so 0.04 / 2 s; that leaves
  // 2.6% to the queue, and 1.04 / 0.026 = 40.3 s, which the next tick of 8 s makes 48.
  BOOST_TEST(seconds_of(schedule.node_ticks().interval) == 2);
  BOOST_TEST(seconds_of(schedule.queue_ticks().interval) == 48);

  poll(schedule, now, 10min, 1ms, 1ms);
  BOOST_TEST(!schedule.backing_off());
}

BOOST_AUTO_TEST_CASE(one_stall_slows_nothing) {
  PollSchedule schedule({});
  schedule.record_read({}, 0s, 9s);
  BOOST_TEST(!schedule.backing_off());
}

BOOST_AUTO_TEST_CASE(reads_that_time_out_are_followed_by_growing_rests) {
  PollSchedule schedule({});
  std::vector<double> rests_s;
  for (Elapsed now = 20s; rests_s.size() < 8; now += 20s) {
    schedule.record_failure(now, 20s);
    rests_s.push_back(seconds_of(schedule.next_after(now) - now));
    now = schedule.next_after(now);
  }
  // A quarter of the time lost so far, 30 s at most, and then the next tick.
  BOOST_TEST(rests_s == (std::vector<double>{1, 6, 11, 16, 21, 26, 31, 31}));
  schedule.record_read({}, 1h, 0s);
  BOOST_TEST(seconds_of(schedule.next_after(1h)) == 3601);
}

BOOST_AUTO_TEST_CASE(writes_leave_less_to_reads) {
  // 3% of reads fit, until 1.2 s of writes in a minute take another 2%.
  PollSchedule schedule({});
  Elapsed now{0};
  poll(schedule, now, 10min, 28ms, 0s);
  BOOST_TEST(!schedule.backing_off());
  schedule.record_write(now, 1200ms);
  poll(schedule, now, 1s, 28ms, 0s);
  BOOST_TEST(schedule.backing_off());
}

BOOST_AUTO_TEST_CASE(the_rate_limit_counts_the_last_sixty_seconds) {
  RateLimit limit;
  for (const Elapsed at : {0s, 10s, 20s}) limit.record(at);
  BOOST_TEST(seconds_of(limit.fits_at(30s, 4, 1)) == 30);
  BOOST_TEST(seconds_of(limit.fits_at(30s, 3, 1)) == 60);
  BOOST_TEST(seconds_of(limit.fits_at(30s, 3, 2)) == 70);
  BOOST_TEST(seconds_of(limit.fits_at(30s, 3, 9)) == 80);
  BOOST_TEST((limit.fits_at(30s, 0, 1) == forever));
}

BOOST_AUTO_TEST_SUITE_END()
