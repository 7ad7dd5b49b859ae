#include "sim/lab/forecast/guess.hpp"

namespace sjp {
namespace {

constexpr double usual_share = 0.5;
constexpr double short_share = 0.1;

template <class RunOf>
void set_each_run_time(QueueState& state, RunOf run_of) {
  for (std::vector<QueuedJob>* jobs : {&state.running, &state.pending}) {
    for (QueuedJob& job : *jobs) job.arrival.run_s = run_of(job);
  }
}

}  // namespace

void set_run_times(QueueState& state, const RunHistory& history, double share) {
  std::map<RunKind, RunChances> known;
  set_each_run_time(state, [&](const QueuedJob& job) {
    auto found = known.find(job.kind());
    if (found == known.end())
      found = known.emplace(job.kind(), history.chances(job.kind(), state.now)).first;
    return found->second.run_s(job.start_at == never ? -1 : state.now - job.start_at, share);
  });
}

Guesses guess_starts(ForwardRun& runs, QueueState& state, const RunHistory& history,
                     std::span<const std::uint32_t> wanted, Effort& effort) {
  Guesses all;
  set_run_times(state, history, usual_share);
  all.usual = runs.run(state, wanted, effort);
  const auto is_at_once = [&](std::uint32_t at) { return all.usual[at].at == state.now; };
  std::vector<ForwardStart> shortest = all.by_limits = all.usual;
  // Run times play no part in what starts before any job has ended.
  if (!std::ranges::all_of(wanted, is_at_once)) {
    QueueState other = state;
    set_each_run_time(other, [](const QueuedJob&) { return unlimited; });
    all.by_limits = runs.run(other, wanted, effort);
    set_run_times(other, history, short_share);
    shortest = runs.run(other, wanted, effort);
  }
  for (const std::uint32_t at : wanted) {
    const auto wait_in = [&](const std::vector<ForwardStart>& starts) {
      return starts[at].at == never ? unlimited : starts[at].at - state.now;
    };
    const QueuedJob& job = state.pending[at];
    // The model lacks what holds it, and so cannot tell when that ends.
    if (job.is_capped && is_at_once(at)) all.usual[at].at = never;
    all.of_wanted.push_back({.made_at = state.now,
                             .wait_s = wait_in(all.usual),
                             .short_wait_s = wait_in(shortest),
                             .long_wait_s = wait_in(all.by_limits),
                             .waited_s = std::max<Seconds>(state.now - job.arrival.eligible_at, 0),
                             .user = job.user});
  }
  return all;
}

}  // namespace sjp
