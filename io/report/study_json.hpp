// What `sjpsim --json` prints. Scripts rely on these names.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "model/study/study.hpp"

namespace sjp {

using Json = nlohmann::ordered_json;

/// An object, to which a command can add its own fields.
[[nodiscard]] Json study_json(const Study& study);

/// An object with a list for each of `compared_groupings`.
[[nodiscard]] Json group_changes_json(const RunResult& run, const RunResult& baseline);

[[nodiscard]] Json number_or_null(std::optional<double> number);

/// One line of ASCII, so that no name can steer a terminal. A whole number has no fraction, a
/// number that is not finite is null, and bytes that are not UTF-8 become U+FFFD.
[[nodiscard]] std::string json_text(Json document);

}  // namespace sjp
