#include "actors/lender.hpp"

#include "model/lending/loans.hpp"
#include "model/util/format.hpp"

namespace sjp::actors {

void Lender::on(const ViewUpdate& update) {
  const View& view = *update.view;
  const LimitsSettings& limits = view.settings->limits;
  const Time next_step_at = step_pulse(view);

  const bool flexes = limits.mode == LimitsMode::flex;
  const bool lacks_qos = flexes && !view.snapshot.accounting->find_qos(limits.flex_qos_name);
  context_.report(Health{Part::lending, lacks_qos ? "limits.flex_qos_name is " +
                                                        quoted_text(limits.flex_qos_name) +
                                                        ", and the cluster has no such QOS"
                                                  : ""});

  ChangeSet wanted;
  if (view.run_mode.allows_taking_back())
    wanted = revert_flex(*view.snapshot.queue, limits, view.now());
  if (wanted.changes.empty() &&
      (limits.mode == LimitsMode::off || !view.run_mode.allows_taking_back())) {
    stand_by(update);
    return;
  }
  if (flexes && view.run_mode.allows_new()) {
    merge(wanted, move_to_flex(view.snapshot, view.table, *view.manual_edits, view.now()));
  }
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
