#include "model/daemon/conditional_update.hpp"

#include "model/util/strings.hpp"

namespace sjp {
namespace {

constexpr std::string_view opening = ";expect=";

}  // namespace

std::string guarded_comment(const JobChange& change) {
  const JobFields& before = change.before;
  // Without a guard the last expectation was stored, and quoting it would grow the comment each
  // time.
  const std::string expected =
      join({std::string(to_string(change.kind)), join(before.partitions), before.qos,
            std::string(without_expectation(before.admin_comment))},
           "|");
  return std::string(without_expectation(change.after.admin_comment)) + ";" +
         to_string(Mark{.others = {{"expect", expected}}});
}

bool guard_was_absent(std::string_view stored_comment) {
  return without_expectation(stored_comment).size() != stored_comment.size();
}

std::string_view without_expectation(std::string_view comment) {
  const std::size_t last_field = comment.rfind(';');
  const bool expects = last_field != std::string_view::npos &&
                       comment.substr(last_field).starts_with(opening) &&
                       comment.find(':', last_field) == std::string_view::npos;
  return expects ? comment.substr(0, last_field) : comment;
}

}  // namespace sjp
