#include "actors/table_builder.hpp"

namespace sjp::actors {
namespace {

/// One failure may be chance, and to stop gathering costs an update for each gathered job.
constexpr std::int32_t most_failed_pins = 3;
constexpr Elapsed longest_wait_for_plan = std::chrono::minutes(1);
constexpr Elapsed gathering_suspended_for = std::chrono::minutes(10);

Settings hook_settings(const Configure& config) {
  Settings settings = *config.settings;
  if (config.paused) settings.general.mode = Mode::observe;
  return settings;
}

bool same_parts(const Snapshot& one, const Snapshot& other) {
  return one.queue == other.queue && one.nodes == other.nodes && one.cluster == other.cluster &&
         one.reservations == other.reservations && one.accounting == other.accounting;
}

ViewPtr planned(const View& view, const Planned& answer) {
  auto result = std::make_shared<View>(view);
  result->table = with_plan(view.table, answer.plan);
  ++result->revision;
  return result;
}

}  // namespace

TableBuilder::TableBuilder(Context& context, Links& links)
    : context_(context),
      links_(links),
      memory_(links.memory),
      hook_settings_(hook_settings(context.config())) {
  if (context_.is_restart()) links_.ready({});
}

void TableBuilder::on(const Configure&) {
  hook_settings_ = hook_settings(context_.config());
  // The hook must hear of a pause or a stop now, even if the controller is not answering us.
  if (const ViewPtr newest = memory_.subscriptions.newest()) {
    build({.snapshot = newest->snapshot, .began_at = newest->read_at}, {});
  }
}

void TableBuilder::on(const Refresh& refresh) {
  if (refresh.stops && !memory_.has_acted) return refresh.promise({});
  links_.poller({}, [this, refresh](const Polled& polled) {
    if (!polled.error.empty()) return refresh.promise({.error = polled.error});
    on(polled, refresh);
  });
}

void TableBuilder::on(const Polled& polled, const Refresh& refresh) {
  build(polled, refresh);
  links_.ready({});
}

void TableBuilder::on(PinTried tried) {
  memory_.pins_work |= tried.worked;
  memory_.pins_failed_in_a_row = tried.worked ? 0 : memory_.pins_failed_in_a_row + 1;
  if (memory_.pins_failed_in_a_row < most_failed_pins) return;
  memory_.pins_work = false;
  suspend_gathering("pins are failing, so no job is gathered");
}

void TableBuilder::build(const Polled& polled, const Refresh& refresh) {
  const ViewPtr view = view_of(polled.snapshot, polled.began_at);
  publish(view);
  const bool needs_plan = needs_new_plan(view->snapshot, view->table, polled.whole);
  // Someone waits for a command, so it does not give way to a later read.
  const bool asks_now = needs_plan && (memory_.plans_under_way == 0 || refresh.promise);
  if (asks_now) ask_for_plan({view, view->table.plan}, polled.whole, refresh);
  if (!polled.whole) return;
  memory_.next_to_plan = needs_plan && !asks_now ? view : nullptr;
  memory_.plan_due_since = needs_plan ? std::min(memory_.plan_due_since, view->read_at) : forever;
  if (!needs_plan) memory_.subscriptions.offer_whole(view, refresh);
}

void TableBuilder::ask_for_plan(const PlanRequest& request, bool whole, const Refresh& refresh) {
  ++memory_.plans_under_way;
  links_.planner(request, [this, view = request.view, whole, refresh](const Planned& answer) {
    --memory_.plans_under_way;
    if (const ViewPtr next = std::exchange(memory_.next_to_plan, nullptr)) {
      ask_for_plan({next, answer.plan ? answer.plan : next->table.plan}, true, {});
    }
    if (!answer.plan) return refresh.promise({.error = answer.error});
    memory_.plan_due_since = forever;
    // The hook gets the newest nodes, and the policy actors the very jobs that were planned.
    const bool is_newest = view == memory_.subscriptions.newest();
    const ViewPtr newest = planned(*memory_.subscriptions.newest(), answer);
    publish(newest);
    if (whole)
      memory_.subscriptions.offer_whole(is_newest ? newest : planned(*view, answer), refresh);
  });
}

void TableBuilder::suspend_gathering(std::string_view why) {
  memory_.gathers_from = context_.now() + gathering_suspended_for;
  memory_.why_not_gathering = why;
}

Steering TableBuilder::steering(const RunMode& run_mode, Elapsed read_at) {
  if (!hook_settings_.gather.enabled) return Steering::off;
  if (read_at - memory_.plan_due_since > longest_wait_for_plan) {
    suspend_gathering("no queue plan came for a minute, so no job is gathered");
  }
  const bool is_suspended = read_at < memory_.gathers_from;
  context_.report(Health{"gathering", std::string(is_suspended ? memory_.why_not_gathering : "")});
  if (is_suspended || !run_mode.allows_new()) return Steering::off;
  return memory_.pins_work ? Steering::works : Steering::untried;
}

ViewPtr TableBuilder::view_of(const Snapshot& snapshot, Elapsed read_at) {
  static const View first{.manual_edits = std::make_shared<const ManualEdits>()};
  const View& last = memory_.subscriptions.newest() ? *memory_.subscriptions.newest() : first;

  const Elapsed began_at = context_.now();
  const RunMode run_mode = run_mode_of(context_.config(), links_.disable);
  View view{.snapshot = snapshot,
            .table = build_table(snapshot, hook_settings_, last.table, steering(run_mode, read_at)),
            .settings = context_.config().settings,
            .manual_edits = last.manual_edits,
            .run_mode = run_mode,
            .read_at = read_at};
  if (snapshot.queue != last.snapshot.queue) {
    auto manual_edits = std::make_shared<ManualEdits>(*last.manual_edits);
    manual_edits->see(snapshot.queue);
    view.manual_edits = std::move(manual_edits);
  }
  context_.report(Timed{"build_table", context_.now() - began_at});

  const bool new_policy = view.settings != last.settings || view.run_mode != last.run_mode;
  const bool changed =
      new_policy || !same_parts(snapshot, last.snapshot) || view.table.plan != last.table.plan;
  view.policy_revision = last.policy_revision + (new_policy ? 1 : 0);
  view.revision = last.revision + (changed ? 1 : 0);
  memory_.has_acted |= view.run_mode.allows_taking_back();
  return std::make_shared<const View>(std::move(view));
}

void TableBuilder::publish(const ViewPtr& view) {
  if (links_.sink != nullptr) {
    Table table = view->table;
    // The hook then declines with `stale`, and the next start adopts those jobs (rule `take-over`).
    if (view->run_mode.stopping) table.nodes_read_at = table.queue_read_at = 0;
    try {
      links_.sink->publish(table);
      context_.report(Health{"table"});
    } catch (const Error& error) {
      context_.report(Health{"table", error.what()});
    }
  }
  memory_.subscriptions.offer_newest(view);
}

}  // namespace sjp::actors
