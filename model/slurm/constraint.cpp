#include "model/slurm/constraint.hpp"

#include "model/util/strings.hpp"

namespace sjp {

bool has_features(const Names& features, std::string_view constraint) {
  struct Level {
    bool value = true;
    bool next_is_or = false;

    void add(bool term) { value = next_is_or ? value || term : value && term; }
  };
  std::vector<Level> levels(1);
  const auto close_level = [&levels] {
    const bool value = levels.back().value;
    levels.pop_back();
    levels.back().add(value);
  };
  while (!constraint.empty()) {
    const std::size_t length = std::min(constraint.find_first_of("&,|()[]"), constraint.size());
    const std::string_view term = constraint.substr(0, length);
    const std::string_view name = trim(term.substr(0, term.find('*')));
    if (!name.empty()) levels.back().add(contains(features, name));
    if (length == constraint.size()) break;
    const char sign = constraint[length];
    if (sign == '(' || sign == '[') {
      levels.emplace_back();
    } else if (sign != ')' && sign != ']') {
      levels.back().next_is_or = sign == '|';
    } else if (levels.size() > 1) {
      close_level();
    }
    constraint.remove_prefix(length + 1);
  }
  while (levels.size() > 1) close_level();
  return levels.back().value;
}

}  // namespace sjp
