// The answer about one job, as `sjpsim job`, `sjpctl` and the live view have it. Scripts rely on
// these names.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "io/terminal/text_table.hpp"
#include "model/answer/job_answer.hpp"

namespace sjp {

using Json = nlohmann::ordered_json;

/// Null for zero and for `never`.
[[nodiscard]] Json time_or_null(Time time);

[[nodiscard]] Json forecast_json(const StartForecast& forecast);

/// Without the job's id, state and size. Without `names_users`, no user is named.
[[nodiscard]] Json answer_json(JobAnswer answer, bool names_users);

/// Of such JSON. For people, it has only the longest of many spans.
[[nodiscard]] TextTable spans_table(const Json& answer, OutputFormat format,
                                    std::string (*time_text)(Time));

}  // namespace sjp
