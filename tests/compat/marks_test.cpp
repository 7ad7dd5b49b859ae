// A job in the queue outlives an upgrade, and its mark is all that can take our changes back.
#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <filesystem>

#include "model/slurm/admin_comment.hpp"
#include "model/util/strings.hpp"
#include "tests/support/files.hpp"

using namespace sjp;

namespace {

/// The site's text, then the fields in the order of the alphabet.
Names parts_of(const std::string& comment) {
  const std::size_t fields_at = comment.rfind("sjp:") + 4;
  Names parts = split(comment.substr(std::min(fields_at, comment.size())), ';');
  std::ranges::sort(parts);
  parts.insert(parts.begin(), comment.substr(0, fields_at));
  return parts;
}

}  // namespace

BOOST_AUTO_TEST_CASE(each_mark_that_a_release_wrote_is_read_and_written_whole) {
  int marks = 0;
  for (const auto& release :
       std::filesystem::directory_iterator(test::source_path("tests/compat/releases"))) {
    for (const std::string& text : split(test::read_file(release.path() / "marks.txt"), '\n')) {
      BOOST_TEST_CONTEXT(text) {
        const Comment comment = parse_comment(text);
        BOOST_TEST(parts_of(to_string(comment)) == parts_of(text),
                   boost::test_tools::per_element());
        // A mark that was taken for the site's text would come back whole too.
        const std::size_t mark_at = text.rfind("sjp:");
        BOOST_TEST(comment.site_text == text.substr(0, mark_at == 0 ? 0 : mark_at - 1));
      }
      ++marks;
    }
  }
  BOOST_TEST(marks > 0);
}
