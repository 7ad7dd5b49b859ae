#include "model/daemon/update_recovery.hpp"

#include <boost/test/unit_test.hpp>

#include "model/lending/pulse.hpp"
#include "tests/support/rack.hpp"

using namespace sjp;
using namespace sjp::test;

namespace {

/// A job in `slim` is to move to `fat`, pinned to n3.
struct Move : Rack {
  Move() {
    add_node("n1", 16, 64 * gb, {"slim"});
    change = {.job = enqueue(ask(1, gb)),
              .before = {.partitions = {"slim"}, .admin_comment = "sjp:placed=slim"},
              .after = {.partitions = {"fat"}, .nodelist = {"n3"}, .admin_comment = "sjp:pin=n3"}};
  }

  const Job& found(const Names& partitions, const Names& nodes, const std::string& comment) {
    edit(change.job, [&](JobDetail& detail) {
      detail.request.partitions = partitions;
      detail.request.nodelist = nodes;
      detail.request.admin_comment = comment;
    });
    return job(change.job);
  }

  JobChange change;
};

}  // namespace

BOOST_AUTO_TEST_SUITE(writing)

BOOST_FIXTURE_TEST_CASE(a_change_has_landed_only_if_all_of_it_is_there, Move) {
  BOOST_TEST(still_applies(change, found({"slim"}, {}, "sjp:placed=slim;expect=left by no guard")));
  BOOST_TEST(has_landed(change, found({"fat"}, {"n3"}, "sjp:pin=n3")));
  BOOST_TEST(!has_landed(change, found({"fat"}, {}, "sjp:pin=n3")));
  BOOST_TEST(!has_landed(change, found({"slim"}, {}, "sjp:placed=slim")));
}

BOOST_FIXTURE_TEST_CASE(half_a_change_is_mended_but_never_by_setting_a_pin, Move) {
  for (const bool finishing : {false, true}) {
    const auto mend = repair_of(change, found({"fat"}, {}, "sjp:pin=n3"), finishing);
    BOOST_TEST(same_fields(mend.value().after, change.before));
  }
  std::swap(change.before, change.after);
  const Job& still_pinned = found({"fat"}, {"n3"}, "sjp:placed=slim");
  BOOST_TEST(same_fields(repair_of(change, still_pinned, true).value().after, change.after));
  BOOST_TEST(same_fields(repair_of(change, still_pinned, false).value().after, change.before));
}

BOOST_FIXTURE_TEST_CASE(what_a_person_did_is_not_mended, Move) {
  BOOST_TEST(!repair_of(change, found({"gpu"}, {}, "sjp:pin=n3"), false));
  BOOST_TEST(!repair_of(change, found({"fat"}, {"n4"}, "sjp:pin=n3"), false));
  BOOST_TEST(!repair_of(change, found({"fat"}, {}, "held by the help desk"), false));
  BOOST_TEST(!repair_of(change, found({"fat"}, {}, "sjp:placed=slim"), false));
}

BOOST_AUTO_TEST_CASE(pulse_rule_lowers_only_what_is_still_ours) {
  const CpuCaps base{.per_user = 100, .per_account = 301};
  // 100 x 1.5 = 150, and 301 x 1.5 = 451.5, rounded down.
  const QosChange raise{"normal", base, raised_caps(base, 1.5)};
  BOOST_TEST((raise.after == CpuCaps{150, 451}));
  BOOST_TEST((raised_caps({.per_user = 100}, 2) == CpuCaps{200, no_cap}));
  BOOST_TEST((lowered_caps(raise, raise.after) == base));
  BOOST_TEST((lowered_caps(raise, {120, 451}) == CpuCaps{120, 301}));
}

BOOST_AUTO_TEST_CASE(a_pulse_is_open_until_its_end_is_known) {
  const QosChange up{"normal", {.per_user = 8}, {.per_user = 16}};
  const QosChange down{"normal", up.after, up.before};
  for (const QosEvent& last :
       {QosEvent{up, true, Outcome::intended}, QosEvent{up, true, Outcome::applied},
        QosEvent{up, true, Outcome::unknown}, QosEvent{down, false, Outcome::intended}}) {
    BOOST_TEST(open_raise(last).value().before.per_user == 8);
  }
  BOOST_TEST(!open_raise({up, true, Outcome::refused}));
  BOOST_TEST(!open_raise({down, false, Outcome::applied}));
  BOOST_TEST(!open_raise({down, false, Outcome::refused}));
}

BOOST_AUTO_TEST_SUITE_END()
