// A mark by its keys, as an administrator reads it in `scontrol show job`.
#pragma once

#include <map>
#include "model/slurm/admin_comment.hpp"

namespace sjp {

class MarkText {
 public:
  explicit MarkText(const Mark& mark) {
    for (const auto& [key, value] : mark.fields()) fields_[key] = value;
  }

  [[nodiscard]] bool empty() const { return fields_.empty(); }
  [[nodiscard]] bool has(const std::string& key) const { return fields_.contains(key); }
  [[nodiscard]] std::string text(const std::string& key) const {
    return has(key) ? fields_.at(key) : "";
  }

 private:
  std::map<std::string, std::string> fields_;
};

}  // namespace sjp
