// Each parser, with what must hold of its result whatever the input.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace sjp::fuzz {

struct Target {
  std::string_view name;
  /// Throws `sjp::Error` if the parser refuses the input, and anything else on a defect.
  void (*check)(std::string_view input);
  /// Inputs that the parser accepts, and that show its forms.
  std::vector<std::string> (*seeds)();
};

[[nodiscard]] std::vector<Target> targets();

/// Whether the input was accepted.
[[nodiscard]] bool accepts(const Target& target, std::string_view input);

inline void require(bool holds, const char* property) {
  if (!holds) throw std::logic_error(property);
}

std::vector<std::string> sacct_seeds();
std::vector<std::string> capture_seeds();
std::vector<std::string> swf_seeds();
std::vector<std::string> sacctmgr_seeds();
std::vector<std::string> slurm_conf_seeds();
std::vector<std::string> settings_seeds();
std::vector<std::string> hostlist_seeds();
std::vector<std::string> mark_seeds();
std::vector<std::string> protocol_seeds();
std::vector<std::string> table_file_seeds();

void check_table_file(std::string_view input);

}  // namespace sjp::fuzz
