// What a person does on the real cluster to make a change, and to take it back.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "model/slurm/cluster.hpp"

namespace sjp {

/// Lines that all go to one place.
struct StepGroup {
  enum class Place : std::uint8_t { nowhere, mail, shell, slurm_conf, job_submit_lua };

  Place place = Place::nowhere;
  /// A sentence that says what to do with the lines. In `nowhere` it stands alone.
  std::string heading;
  /// As they are to be pasted.
  Names lines;
};

[[nodiscard]] constexpr std::string_view to_string(StepGroup::Place place) {
  constexpr std::array<std::string_view, 5> names = {"note", "mail", "shell", "slurm.conf",
                                                     "job_submit.lua"};
  return names.at(static_cast<std::size_t>(place));
}

/// Each list is in the order in which to do them.
struct Steps {
  std::vector<StepGroup> forth;
  std::vector<StepGroup> back;
};

}  // namespace sjp
