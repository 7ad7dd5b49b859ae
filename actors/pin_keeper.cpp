#include "actors/pin_keeper.hpp"

#include "model/pending/evacuation.hpp"
#include "model/pending/pin_expiry.hpp"
#include "model/pending/way_home.hpp"
#include "model/util/format.hpp"

namespace sjp::actors {
namespace {

ChangeSet release_one(const ViewUpdate& update) {
  const View& view = *update.view;
  const Job* job = view.snapshot.queue->find(update.command->job);
  if (job != nullptr && our_pin(*job)) return {.changes = {release_on_request(*job, view.now())}};
  const std::string_view fault = job == nullptr                    ? " is not in the queue"
                                 : job->state != JobState::pending ? " is not pending"
                                                                   : " has no pin of sjp's";
  update.promise({.error = "job " + to_string(update.command->job) + std::string(fault)});
  return {.look_again_at = view.now()};
}

ChangeSet sweep(const View& view, const Command& command) {
  if (command.kind == Command::Kind::evacuate) {
    return {evacuate(*view.snapshot.queue, command.places, view.now()), view.now()};
  }
  const auto [scope, why] =
      command.kind == Command::Kind::stop
          ? std::pair(UndoScope::pins_and_limits, "sjpd was stopping")
      : command.follows_crash
          ? std::pair(UndoScope::everything, "sjpd had crashed")
          : std::pair(UndoScope::everything_for_good, "an administrator asked for an undo");
  return {undo_all(*view.snapshot.queue, scope, why, view.now()), view.now()};
}

}  // namespace

void PinKeeper::on(const ViewUpdate& update) {
  const View& view = *update.view;
  const double rest_s = view.settings->cadence.act_interval_s;
  note_leftovers(view);
  if (update.command && update.command->kind != Command::Kind::cycle) {
    const Command& command = *update.command;
    propose(update, command.is_urgent() ? sweep(view, command) : release_one(update), 0, true);
    return;
  }

  ChangeSet wanted{.changes = memory_.leftovers.undo(*view.snapshot.queue, view.now())};
  const bool may_undo = view.run_mode.allows_taking_back() || memory_.owns_leftovers;
  const auto stuck = may_undo ? 0 : std::ssize(wanted.changes);
  context_.report(
      Health{Part::leftovers, stuck == 0 ? ""
                                         : "an earlier run left its pin, partitions or QOS on " +
                                               counted(stuck, "pending job") +
                                               ", and observe mode changes nothing; "
                                               "`sjpctl undo` takes them back"});
  if (view.run_mode.allows_taking_back()) {
    // First, since it takes a pin off too, and a job gets only the first change that is proposed.
    const bool is_rechecked = view.run_mode.allows_new() && view.settings->recheck.interval_s > 0;
    merge(wanted, send_home(view.snapshot, view.table, is_rechecked, view.now()));
    merge(wanted, release_pins(view.snapshot, view.table, view.now()));
  } else if (wanted.changes.empty()) {
    stand_by(update);
    return;
  } else if (!may_undo) {
    wanted = {};
  }
  propose(update, std::move(wanted), rest_s, memory_.owns_leftovers);
}

void PinKeeper::note_leftovers(const View& view) {
  const Mode mode = view.run_mode.mode;
  // Observe mode would never release this run's pins, so they go with the change of mode.
  const bool turned_off = mode == Mode::observe && memory_.mode.value_or(mode) != mode;
  if (!memory_.mode || turned_off) {
    memory_.leftovers =
        Leftovers(*view.snapshot.queue, view.now(),
                  turned_off ? "sjpd was set to observe" : "an earlier run left it");
    memory_.owns_leftovers =
        turned_off || std::ranges::any_of(view.snapshot.queue->jobs, is_gathered);
  }
  memory_.mode = mode;
}

}  // namespace sjp::actors
