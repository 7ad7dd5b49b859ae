// Advice in words, for the terminal and the report.
#pragma once

#include "model/study/advice.hpp"

namespace sjp {

/// `1,200 hours`, `3.5 hours` or `20 minutes`, of the size alone.
[[nodiscard]] std::string hours_text(double hours);

[[nodiscard]] std::string fit_text(const Fit& fit, bool is_synthetic);
/// The hours and the share that it saves. Then what another period may bring, or its doubt.
[[nodiscard]] std::string gain_text(const AdviceItem& item, const Fit& fit);
/// Empty where no cap holds any job.
[[nodiscard]] std::string uncapped_text(const AdviceItem& item);
/// What becomes of the other waits, and who loses.
[[nodiscard]] std::string side_effects_text(const AdviceItem& item);
/// For `Advice::verdict`, once the items are ranked.
[[nodiscard]] Names advice_verdict(const Advice& advice);

}  // namespace sjp
