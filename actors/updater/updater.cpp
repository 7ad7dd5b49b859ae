#include "actors/updater/updater.hpp"

#include <algorithm>

namespace sjp::actors {
namespace {

/// So that the status tells of a standby controller even when there is nothing to write.
constexpr Elapsed ping_interval = std::chrono::seconds(10);
/// A step that always throws must not spin.
constexpr Elapsed pause_after_restart = std::chrono::seconds(1);

}  // namespace

Updater::Updater(Context& context, Links& links)
    : context_(context),
      links_(links),
      memory_(links.memory),
      rpc_(context, links.rpc),
      jobs_(context, rpc_, links.memory.jobs, links.jobs),
      caps_(context, rpc_, links.memory.caps),
      next_ping_at_(context.monitor() ? context.now() : forever) {
  if (!links_.rpc.journal) {
    memory_.heard_from_journal = true;
    caps_.recover({});
  }
  answer_commands();
  context_.wake_at(context_.is_restart() ? context_.now() + pause_after_restart : next_ping_at_);
}

void Updater::on(Wake) {
  const Elapsed now = context_.now();
  if (rpc_.busy()) {
    if (rpc_.gives_up_at() <= now) rpc_.give_up();
  } else if (caps_.next_at() <= now && (caps_go_next_ || jobs_.next_at(now) > now)) {
    // They alternate, so that a slurmdbd that hangs does not hold up the release of pins.
    caps_go_next_ = false;
    caps_.step();
  } else if (jobs_.next_at(now) <= now) {
    caps_go_next_ = true;
    jobs_.step();
  } else if (next_ping_at_ <= now) {
    (void)rpc_.bar_to_writing();
    next_ping_at_ = context_.now() + ping_interval;
  }
  carry_on();
}

void Updater::on(const Configure&) {
  if (!rpc_.run_mode().allows_new()) caps_.end_pulse();
  carry_on();
}

void Updater::on(Proposal proposal) {
  jobs_.add(std::move(proposal), nullptr);
  carry_on();
}

void Updater::on(Batch batch) {
  const bool sweeps = batch.command.sweeps();
  const bool stops = batch.command.kind == Command::Kind::stop;
  memory_.commands.push_back({batch.command, std::move(batch.promise), sweeps});
  OpenCommand& open = memory_.commands.back();
  if (sweeps) caps_.end_pulse();
  if (stops && (rpc_.dry_run() || rpc_.standby())) batch.proposals.clear();
  for (Proposal& proposal : batch.proposals) jobs_.add(std::move(proposal), &open);
  if (stops && open.unconcluded == 0) memory_.jobs.queued.hurry_touches(open);
  carry_on();
}

void Updater::on(StartPulse pulse) {
  caps_.start_pulse(std::move(pulse.qos));
  carry_on();
}

void Updater::on(EndPulse) {
  caps_.end_pulse();
  carry_on();
}

void Updater::on(const Recorded& recorded) {
  rpc_.on(recorded);
  carry_on();
}

void Updater::on(const Recovered& recovered) {
  memory_.heard_from_journal = true;
  if (recovered.recovery && !memory_.caps.knows_the_past) {
    caps_.recover(recovered.recovery->last_qos_events);
    for (const JobChange& change : recovered.recovery->open_intents) {
      if (!rpc_.dry_run()) jobs_.unconfirmed(change);
    }
  }
  carry_on();
}

void Updater::carry_on() {
  const Elapsed now = context_.now();
  const bool has_work_now = rpc_.busy() || caps_.next_at() <= now || jobs_.next_at(now) <= now;
  if (memory_.heard_from_journal && !has_work_now) {
    for (OpenCommand& open : memory_.commands) {
      if (!std::exchange(open.awaits_check, false)) continue;
      open.fail(caps_.failure());
      if (jobs_.has_unconfirmed() && !rpc_.standby()) {
        open.fail("a call failed, and its job has not been read back yet");
      }
    }
    answer_commands();
  }

  if (context_.monitor()) {
    UpdaterState state{.standby = rpc_.standby(),
                       .guard = memory_.jobs.guard,
                       .queued_changes = memory_.jobs.queued.size()};
    for (const auto& raise : memory_.caps.raises) state.raised_caps.push_back(raise.change);
    context_.report(std::move(state));
  }
  context_.wake_at(rpc_.busy() ? rpc_.gives_up_at()
                               : std::min({caps_.next_at(), jobs_.next_at(now), next_ping_at_}));
}

void Updater::answer_commands() {
  memory_.commands.remove_if([this](OpenCommand& open) {
    if (memory_.jobs.queued.has_task_of(open)) return false;
    // Only a restart leaves either undone.
    if (open.unconcluded > 0 || open.awaits_check) open.fail(cut_short);
    open.promise(open.result);
    return true;
  });
}

}  // namespace sjp::actors
