// What `sjpsim why`, `advise` and `effect` add under `--json`. Scripts rely on these names.
#pragma once

#include "io/report/study_json.hpp"
#include "model/study/effect.hpp"

namespace sjp {

[[nodiscard]] Json why_json(const RunResult& run);
[[nodiscard]] Json item_json(const AdviceItem& item);
/// An object, whose fields join those of the study.
[[nodiscard]] Json advice_json(const Advice& advice);
[[nodiscard]] Json effect_json(const Effect& effect, bool in_force);

}  // namespace sjp
