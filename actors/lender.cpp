#include "actors/lender.hpp"

#include "model/lending/loan_edits.hpp"

namespace sjp::actors {

void Lender::on(const ViewUpdate& update) {
  const View& view = *update.view;
  const LimitsSettings& limits = view.settings->limits;
  const Time next_step_at = step_pulse(view);

  ChangeSet wanted;
  if (view.run_mode.allows_taking_back())
    wanted = end_loans(*view.snapshot.queue, limits, view.now());
  std::shared_ptr<LoanReport> report;
  if (limits.mode == LimitsMode::flex) {
    if (context_.monitor()) report = std::make_shared<LoanReport>();
    const auto most_loans = static_cast<std::size_t>(
        view.run_mode.allows_new() ? view.settings->general.max_updates_per_minute : 0);
    merge(wanted, lending_.decide({view.snapshot, view.table, most_loans, report.get()}));
  }
  context_.report(Health{Part::lending, report ? report->problem : ""});
  context_.report(Lent{std::move(report)});

  const bool pulses = limits.mode == LimitsMode::global && view.run_mode.allows_taking_back();
  if (wanted.changes.empty() && limits.mode != LimitsMode::flex && !pulses) return stand_by(update);
  wanted.look_again_at = std::min(wanted.look_again_at, next_step_at);
  propose(update, std::move(wanted), view.settings->cadence.act_interval_s);
}

Time Lender::step_pulse(const View& view) {
  const LimitsSettings& limits = view.settings->limits;
  // The monotonic clock, so that a jump of the calendar cannot shorten a cool-down.
  const Time now = std::chrono::floor<std::chrono::seconds>(view.read_at).count();
  if (limits.mode != LimitsMode::global || !view.run_mode.allows_new()) {
    if (links_.pulse.interrupt(limits, now) == Pulse::Action::lower) links_.end_pulse({});
    return never;
  }
  Names wanted = qos_worth_raising(view.snapshot, view.table, view.now());
  const Pulse::Action action =
      links_.pulse.step(limits, idle_share(view.snapshot, view.table), !wanted.empty(), now);
  if (action == Pulse::Action::raise) links_.start_pulse({std::move(wanted)});
  if (action == Pulse::Action::lower) links_.end_pulse({});
  return links_.pulse.next_step_at(now) - now + view.now();
}

}  // namespace sjp::actors
