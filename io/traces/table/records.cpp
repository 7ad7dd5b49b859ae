#include "io/traces/table/records.hpp"

#include <algorithm>

#include "model/util/error.hpp"
#include "model/util/strings.hpp"

namespace sjp::table {

Records::Records(TextInput input, Schema schema, const Names& needed, const std::string& command,
                 Names& warnings)
    : rows_(std::move(input), schema), warnings_(warnings) {
  const auto missing = std::ranges::find_if(
      needed, [this](const std::string& one) { return !has(lower_case(one)); });
  if (missing != needed.end())
    throw Error(name() + " is missing a header with the column " + *missing + ": run " + command);
}

bool Records::next() {
  row_ = rows_.next();
  if (row_ != nullptr && !row_->fault.empty()) refuse(std::string(row_->fault));
  if (row_ != nullptr && !row_->repair.empty()) warn(origin() + ": " + std::string(row_->repair));
  return row_ != nullptr;
}

void Records::refuse(const std::string& why) const { throw Error(origin() + ": " + why); }

std::string Records::origin() const { return name() + ":" + std::to_string(row_->line); }

void Records::warn(const std::string& text) {
  constexpr std::size_t max_warnings = 200;
  if (warnings_.size() < max_warnings && !contains(warnings_, text)) warnings_.push_back(text);
}

std::string_view Records::raw(std::string_view column) const {
  const auto position = rows_.layout().find(column);
  return position ? row_->fields[*position] : "";
}

std::string Records::text(std::string_view column) const {
  const std::string_view value = trim(raw(column));
  if (rows_.layout().fixed_width && value.ends_with('+')) {
    refuse(quoted_text(value) + " is cut short by its column's width: use sacctmgr -P");
  }
  return std::string(value);
}

std::string Records::lowered(std::string_view column) const { return lower_case(text(column)); }

}  // namespace sjp::table
