#include "actors/monitor.hpp"

#include "model/daemon/queue_diff.hpp"
#include "model/pending/idle_room.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"

namespace sjp::actors {
namespace {

constexpr std::size_t max_warnings = 20;
/// Two rechecks, by when a change that is still wanted has been tried again.
constexpr Elapsed lapses_after = std::chrono::seconds(150);

template <class Tally>
void add_to(Tally& total, const Tally& more) {
  for (const auto& [key, count] : more) total[key] += count;
}

std::string slowed_polling(const Status& status, const Settings& settings) {
  if (!status.backing_off) return {};
  std::string text = "to keep its calls within " + shortest(PollSchedule::max_share * 100) +
                     "% of the time, sjpd reads nodes every " +
                     shortest(status.node_poll_interval_s) + " s and the queue every " +
                     shortest(status.queue_poll_interval_s) + " s";
  if (status.node_poll_interval_s > static_cast<double>(settings.pin.max_age_s) ||
      status.queue_poll_interval_s > static_cast<double>(settings.cadence.policy_max_age_s)) {
    text += "; the table goes stale in between, and the hook then leaves jobs to the site's rule";
  }
  return text;
}

}  // namespace

Monitor::Monitor(Context& context, Links& links)
    : context_(context), links_(links), status_(links.status) {
  if (links_.sink != nullptr)
    context_.wake_at(context_.now() + (context_.is_restart() ? links_.heartbeat : Elapsed(0)));
  if (context_.is_restart())
    links_.builder({.reader = context_.id(), .on = Subscribe::On::any_read});
}

void Monitor::on(Wake) {
  context_.wake_at(context_.now() + links_.heartbeat);
  for (const auto& [part, time] : std::map(lapse_at_)) {
    if (time <= context_.now()) take(Health{part});
  }
  publish();
}

void Monitor::on(const ViewUpdate& update) {
  const View& view = *update.view;
  if (view.table.version != status_.table.version ||
      view.snapshot.queue != status_.snapshot.queue) {
    status_.sample = sample_of(view.snapshot, view.table);
    idle_room_ = room_left_idle(view.snapshot, view.table);
  }
  const Snapshot& last = status_.snapshot;
  if (!status_.causes || view.snapshot.queue != last.queue ||
      view.snapshot.queue_read_at != last.queue_read_at)
    status_.causes = std::make_shared<const QueueCauses>(causes_of(view.snapshot));
  watch_idle_room(view);
  status_.snapshot = view.snapshot;
  status_.table = view.table;
  publish();
  links_.builder({.reader = context_.id(),
                  .on = Subscribe::On::any_read,
                  .not_before = view.read_at + links_.heartbeat / 20});
}

void Monitor::watch_idle_room(const View& view) {
  const Settings& settings = *view.settings;
  idle_since_ = idle_room_ ? std::min(idle_since_, view.read_at) : forever;
  // By then a pin has expired and the recheck has been round twice.
  const Seconds patience_s = settings.pin.release_after_s + 2 * settings.recheck.interval_s;
  if (!idle_room_ || view.read_at - idle_since_ < std::chrono::seconds(patience_s)) {
    take(Health{Part::idle});
    return;
  }
  take(Health{Part::idle, "sjp keeps job " + to_string(idle_room_->first) + " from node " +
                              view.snapshot.cluster->nodes[idle_room_->second].name +
                              ", which is idle"});
}

void Monitor::on(const News& news) {
  if (std::visit([this](const auto& item) { return take(item); }, news.item)) publish();
}

bool Monitor::take(const Timed& timed) {
  CallCost& cost = status_.costs[std::string(timed.call)];
  ++cost.calls;
  cost.failures += timed.failed ? 1 : 0;
  cost.last_s = seconds_of(timed.took) / seconds_of(links_.heartbeat);
  cost.total_s += cost.last_s;
  cost.max_s = std::max(cost.max_s, cost.last_s);
  return false;
}

bool Monitor::take(const Health& health) {
  lapse_at_.erase(health.part);
  if (health.lapses) lapse_at_[health.part] = context_.now() + lapses_after;
  const std::string part(to_string(health.part));
  const auto known = status_.problems.find(health.part);
  if (known == status_.problems.end()) {
    if (health.problem.empty()) return false;
    status_.problems[health.part] = {.text = health.problem, .since = links_.calendar.now()};
    notice(true, part + ": " + health.problem);
  } else if (health.problem.empty()) {
    const Seconds lasted_s = std::max<Seconds>(links_.calendar.now() - known->second.since, 0);
    status_.problems.erase(known);
    notice(false, part + ": well again after " + duration_text(static_cast<double>(lasted_s)));
  } else {
    known->second.text = health.problem;
  }
  return true;
}

bool Monitor::take(const Restarted& restarted) {
  const std::string actor(restarted.actor);
  ++status_.restarts[actor];
  notice(true, "the " + actor + " actor failed and was restarted: " + restarted.cause);
  return true;
}

bool Monitor::take(const PollingState& polling) {
  status_.node_poll_interval_s = seconds_of(polling.node_interval);
  status_.queue_poll_interval_s = seconds_of(polling.queue_interval);
  status_.backing_off = polling.backing_off;
  take(Health{Part::polling, slowed_polling(status_, context_.settings())});
  return true;
}

bool Monitor::take(const UpdaterState& updater) {
  if (updater.standby != status_.standby) {
    notice(false, updater.standby ? "the controller on this host is on standby: jobs are left alone"
                                  : "the controller on this host is active");
  }
  status_.standby = updater.standby;
  status_.guard = updater.guard;
  status_.queued_changes = static_cast<std::int64_t>(updater.queued_changes);
  status_.raised_caps = updater.raised_caps;
  take(Health{Part::guard,
              updater.guard != GuardState::absent
                  ? ""
                  : "slurm_job_modify in job_submit.lua does not return sjp.modify(), so "
                    "no queued job is pinned or lent"});
  return true;
}

bool Monitor::take(const Counted& counted) {
  Counters& total = status_.counters;
  add_to(total.placements, counted.more.placements);
  add_to(total.hypothetical_placements, counted.more.hypothetical_placements);
  add_to(total.changes, counted.more.changes);
  add_to(total.waits, counted.more.waits);
  total.pulses += counted.more.pulses;
  total.events_lost += counted.more.events_lost;
  return true;
}

bool Monitor::take(const Lent& lent) {
  status_.loans = lent.report;
  return true;
}

void Monitor::notice(bool is_warning, std::string text) {
  const Event event{links_.calendar.now(), Notice{is_warning, std::move(text)}};
  if (is_warning) status_.warnings.push_back(event);
  if (status_.warnings.size() > max_warnings) status_.warnings.erase(status_.warnings.begin());
  links_.journal({.events = {event}});
}

void Monitor::publish() {
  if (links_.sink == nullptr) return;
  const RunMode run_mode = run_mode_of(context_.config(), links_.disable);
  status_.published_at = links_.calendar.now();
  status_.settings = context_.config().settings;
  status_.paused = run_mode.paused;
  status_.disabled = run_mode.disabled;
  links_.sink->publish(std::make_shared<const Status>(status_));
}

}  // namespace sjp::actors
