#define BOOST_TEST_MODULE sjp
#define BOOST_TEST_NO_MAIN
#include <boost/test/unit_test.hpp>

#include "tests/support/skip.hpp"

int main(int argc, char** argv) {
  // SKIP_RETURN_CODE in cmake/targets.cmake. A failure outweighs a skip.
  constexpr int skipped = 77;
  const int status = boost::unit_test::unit_test_main(init_unit_test, argc, argv);
  return status == 0 && sjp::test::has_skipped ? skipped : status;
}
