// The trace that every decision leaves at the end of a job's AdminComment. Marks outlive the
// journal, so they hold all that is needed to take a change back.
#pragma once

#include <utility>

#include "model/slurm/cluster.hpp"

namespace sjp {

/// `key=value` fields in their order. Fields that this version does not know are kept.
class Mark {
 public:
  using Field = std::pair<std::string, std::string>;

  bool operator==(const Mark&) const = default;

  [[nodiscard]] bool empty() const { return fields_.empty(); }
  [[nodiscard]] const std::vector<Field>& fields() const { return fields_; }
  [[nodiscard]] bool has(std::string_view key) const;
  /// Empty if the field is absent.
  [[nodiscard]] std::string_view text(std::string_view key) const;
  [[nodiscard]] Names list(std::string_view key) const;
  [[nodiscard]] std::optional<std::int64_t> number(std::string_view key) const;

  Mark& set(std::string_view key, std::string value);
  Mark& rename(std::string_view key, std::string_view new_key);
  Mark& erase(std::string_view key);

 private:
  std::vector<Field> fields_;
};

struct Comment {
  /// The site's own text, before the mark.
  std::string site_text;
  /// Empty if the comment does not end with one.
  Mark mark;

  bool operator==(const Comment&) const = default;
};

/// Takes any text. The guard's `expect` field, left where no guard ran, is dropped.
[[nodiscard]] Comment parse_comment(std::string_view admin_comment);

/// The site's text, a space if there is any, then `sjp:` and the fields joined by `;`.
/// In values, `%`, `;`, `=`, `:` and control characters are written as `%XX`.
[[nodiscard]] std::string to_string(const Comment& comment);

}  // namespace sjp
