// For tests of error messages.
#pragma once

#include <boost/test/unit_test.hpp>

#include "model/util/error.hpp"
#include "model/util/strings.hpp"

namespace sjp::test {

/// Passes if the text has the part, and shows both if not.
inline boost::test_tools::predicate_result mentions(const std::string& text,
                                                    std::string_view part) {
  boost::test_tools::predicate_result result(text.find(part) != std::string::npos);
  result.message() << "\n  wanted: " << part << "\n  within: " << text;
  return result;
}

inline boost::test_tools::predicate_result mentions(const std::vector<std::string>& lines,
                                                    std::string_view part) {
  return mentions(join(lines, "\n"), part);
}

template <class Refusal = Error>
std::string refusal_of(const auto& action) {
  try {
    (void)action();
  } catch (const Refusal& error) {
    return error.what();
  }
  return "(accepted)";
}

}  // namespace sjp::test

/// The expression throws an `Error` whose message has the part.
#define SJP_REFUSES(expression, part) \
  BOOST_TEST(sjp::test::mentions(sjp::test::refusal_of([&] { return expression; }), part))

/// The same with a `UsageError`.
#define SJP_REFUSES_USAGE(expression, part) \
  BOOST_TEST(sjp::test::mentions(           \
      sjp::test::refusal_of<sjp::UsageError>([&] { return expression; }), part))
