#include "model/study/why_text.hpp"

#include <fmt/core.h>

namespace sjp {

std::string share_text(double share) {
  return share > 0 && share < 0.005 ? "<1%" : fmt::format("{:.0f}%", 100 * share);
}

Names why_sentences(const RunResult& run) {
  constexpr double worth_naming = 0.1;
  constexpr std::size_t most_named = 2;
  if (run.mean(&Metrics::jobs) == 0) return {"No job can run on this machine."};
  const std::string busy = share_text(run.mean(&Metrics::cpu_utilization));
  const Why why = run.why();
  if (why.wait_s.total() == 0) return {"No job waits, and the CPUs are " + busy + " busy."};
  Names sentences = {fmt::format("Jobs wait {} on average, while the CPUs are {} busy.",
                                 figure_text(run.mean(&Metrics::mean_wait_s), Unit::seconds),
                                 busy)};
  for (const CauseInfo& info : ranked(why.wait_s)) {
    const double share = why.wait_s.share_of(info.cause);
    if (share < worth_naming || sentences.size() > most_named) break;
    const std::string behind = why.most_behind(info.cause);
    sentences.push_back(fmt::format("For {}{}, {}{}.", share_text(share),
                                    sentences.size() == 1 ? " of the time that a job waits" : "",
                                    info.because, behind.empty() ? "" : " (" + behind + ")"));
  }
  return sentences;
}

}  // namespace sjp
