// A case that cannot always run says what it needs, as in
//   BOOST_AUTO_TEST_CASE(name, *needs_root())
// Without that it is skipped, and its program ends with the status that ctest reports as skipped.
#pragma once

#include <unistd.h>

#include <boost/test/unit_test.hpp>
#include <filesystem>
#include <iostream>

#include "tests/support/files.hpp"

namespace sjp::test {

inline bool has_skipped = false;

/// `what` completes "The test needs ...".
inline boost::unit_test::precondition needs(const std::string& what, bool is_there) {
  return boost::unit_test::precondition([=](boost::unit_test::test_unit_id id) {
    if (is_there) return true;
    has_skipped = true;
    std::cout << "SKIPPED: "
              << boost::unit_test::framework::get(id, boost::unit_test::TUT_ANY).full_name()
              << " needs " << what << '\n';
    return false;
  });
}

/// Only root can act as the rig's users alice, bob and carol.
inline auto needs_root() { return needs("root", geteuid() == 0); }

inline auto needs_shared(const std::string& relative) {
  return needs("../shared/" + relative, std::filesystem::exists(shared_path(relative)));
}

/// A sanitizer's allocator keeps no figures, and its own memory would be measured.
inline auto needs_plain_allocator() {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  constexpr bool is_plain = false;
#else
  constexpr bool is_plain = true;
#endif
  return needs("a build without ASan or TSan", is_plain);
}

}  // namespace sjp::test
