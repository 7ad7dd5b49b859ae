// Replacing the names of people and their projects in what `capture` writes.
#pragma once

#include <map>

#include "model/slurm/cluster.hpp"

namespace sjp {

/// Numbers each kind of name in the order met, so that an alias says nothing about its name. A name
/// has the same alias in every file.
class Anonymiser {
 public:
  /// A table of `sacct -P` or `sacctmgr -P`. The first part given for a table begins with its
  /// header; `rows_only` continues the last one.
  [[nodiscard]] std::string table(std::string_view text, bool rows_only = false);

  /// A line of slurm.conf.
  [[nodiscard]] std::string conf_line(const std::string& line);

 private:
  /// A value of that column or key, which may be a list.
  std::string replace(std::string_view key, std::string_view value);
  std::string alias_of(const std::string& kind, const std::string& name);
  /// In a list of TRES, such as `cpu=1,license/matlab=2`.
  std::string replace_licenses(std::string_view value);

  std::map<std::string, std::map<std::string, std::string>> by_kind_;
  Names columns_;
};

}  // namespace sjp
