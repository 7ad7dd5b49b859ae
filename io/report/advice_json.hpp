// What `sjpsim why --json` and `sjpsim advise --json` add. Scripts rely on these names.
#pragma once

#include "io/report/study_json.hpp"
#include "model/study/advice.hpp"

namespace sjp {

[[nodiscard]] Json why_json(const RunResult& run);
[[nodiscard]] Json item_json(const AdviceItem& item);
/// An object, whose fields join those of the study.
[[nodiscard]] Json advice_json(const Advice& advice);

}  // namespace sjp
