// For each main cause of waiting: its cure, or why there is none.
#pragma once

#include "sim/lab/advice/ranking.hpp"

namespace sjp {

/// `tried` is all the candidates, and `ranked_items` those that were judged, the best first.
[[nodiscard]] std::vector<CauseAnswer> answers_for(const SiteToday& site,
                                                   const AdviceCandidates& tried,
                                                   const std::vector<Judged>& ranked_items);

/// For `AdviceItem::why_more`.
[[nodiscard]] std::string why_it_saves_more(const SiteToday& site, const Judged& one);

}  // namespace sjp
