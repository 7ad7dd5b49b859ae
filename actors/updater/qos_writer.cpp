#include "actors/updater/qos_writer.hpp"

#include <algorithm>
#include "model/lending/pulse.hpp"

namespace sjp::actors {
namespace {

constexpr Elapsed retry_after = std::chrono::seconds(2);
constexpr Elapsed may_land_for = std::chrono::minutes(1);

}  // namespace

void QosWriter::recover(std::span<const QosEvent> last_events) {
  memory_.knows_the_past = true;
  for (const QosEvent& last : last_events) {
    if (auto change = open_raise(last); change && !rpc_.dry_run()) {
      memory_.raises.push_back(
          {.change = *std::move(change), .watch_until = rpc_.now() + may_land_for});
    }
  }
}

void QosWriter::end_pulse() {
  to_raise_.clear();
  for (Raise& raise : memory_.raises) raise.due_at = Elapsed(0);
}

void QosWriter::step() {
  const auto first = std::ranges::min_element(memory_.raises, {}, &Raise::due_at);
  if (first != memory_.raises.end() && first->due_at <= rpc_.now()) {
    lower(static_cast<std::size_t>(first - memory_.raises.begin()));
  } else if (!to_raise_.empty()) {
    const std::string qos = std::move(to_raise_.back());
    to_raise_.pop_back();
    raise(qos);
  }
}

Elapsed QosWriter::next_at() const {
  Elapsed next = to_raise_.empty() ? forever : Elapsed(0);
  for (const Raise& raise : memory_.raises) next = std::min(next, raise.due_at);
  return next;
}

void QosWriter::raise(const std::string& qos) {
  const auto is_it = [&](const Raise& raise) { return raise.change.qos == qos; };
  const LimitsSettings& limits = context_.settings().limits;
  if (!memory_.knows_the_past || std::ranges::any_of(memory_.raises, is_it) ||
      !rpc_.run_mode().allows_new() || !rpc_.bar_to_writing().empty()) {
    return;
  }
  std::optional<CpuCaps> base;
  if (const std::string error = read_caps(qos, base); !error.empty()) {
    context_.report(Health{Part::pulse, error, true});
  }
  if (!base) return;
  const QosChange change{.qos = qos, .before = *base, .after = raised_caps(*base, limits.ceiling)};
  if (change.after == change.before) return;
  if (rpc_.dry_run()) return rpc_.record(QosEvent{change, true, Outcome::rehearsed});

  const Elapsed lasts = std::chrono::seconds(limits.pulse_s);
  rpc_.record_first(QosEvent{change, true}, [this, change, lasts](const std::string& lost) {
    // Nothing but the journal would tell the next start what the base was.
    if (!lost.empty() || !rpc_.run_mode().allows_new()) {
      return rpc_.record(QosEvent{change, true, Outcome::refused, lost});
    }
    memory_.raises.push_back({.change = change, .watch_until = rpc_.now() + may_land_for});
    const std::string error = set_caps(change);
    if (error.empty()) memory_.raises.back() = {.change = change, .due_at = rpc_.now() + lasts};
    rpc_.record(QosEvent{change, true, error.empty() ? Outcome::applied : Outcome::unknown, error});
    context_.report(Health{Part::pulse, error});
  });
}

/// This goes on in every mode, and beside a standby: no other daemon knows the base.
void QosWriter::lower(std::size_t index) {
  Raise& raise = memory_.raises[index];
  raise.due_at = rpc_.now() + retry_after;
  std::optional<CpuCaps> present;
  if (const std::string error = read_caps(raise.change.qos, present); !error.empty()) {
    raise.due_at = rpc_.now() + retry_after;
    return set_failure(error);
  }

  // Its events name the raised caps and the base, which is what a later start needs.
  QosEvent event{{raise.change.qos, raise.change.after, raise.change.before}};
  if (!present || lowered_caps(raise.change, *present) == *present) {
    set_failure({});
    if (rpc_.now() < raise.watch_until) return;
    const bool at_base = raise.was_lowered || present == raise.change.before;
    event.outcome = at_base ? Outcome::applied : Outcome::refused;
    if (!at_base) event.error = "an administrator had changed the caps, which stand";
    rpc_.record(std::move(event));
    memory_.raises.erase(memory_.raises.begin() + static_cast<std::ptrdiff_t>(index));
    return;
  }
  const QosChange change{raise.change.qos, *present, lowered_caps(raise.change, *present)};
  rpc_.record_first(std::move(event), [this, change, index](const std::string&) {
    const std::string error = set_caps(change);
    Raise& same = memory_.raises[index];
    // Read it back at once; but if it was lowered before and did not hold, do not spin.
    same.due_at = error.empty() && !same.was_lowered ? Elapsed(0) : rpc_.now() + retry_after;
    same.was_lowered |= error.empty();
    set_failure(error);
  });
}

std::string QosWriter::read_caps(const std::string& qos, std::optional<CpuCaps>& caps) {
  return rpc_.call("read_caps", [&](Controller& slurm) { caps = slurm.read_cpu_caps(qos); });
}

std::string QosWriter::set_caps(const QosChange& change) {
  return rpc_.call("set_caps",
                   [&](Controller& slurm) { slurm.set_cpu_caps(change.qos, change.after); });
}

void QosWriter::set_failure(const std::string& failure) {
  failure_ = failure.empty() ? "" : "a QOS's caps may still be raised: " + failure;
  context_.report(Health{Part::pulse, failure_});
}

}  // namespace sjp::actors
