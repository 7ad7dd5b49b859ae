#include "actors/table_builder.hpp"

namespace sjp::actors {
namespace {

Settings hook_settings(const Configure& config) {
  Settings settings = *config.settings;
  if (config.paused) settings.general.mode = Mode::observe;
  return settings;
}

bool same_parts(const Snapshot& one, const Snapshot& other) {
  return one.queue == other.queue && one.nodes == other.nodes && one.cluster == other.cluster &&
         one.reservations == other.reservations && one.accounting == other.accounting;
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

void TableBuilder::build(const Polled& polled, const Refresh& refresh) {
  const ViewPtr view = view_of(polled.snapshot, polled.began_at);
  publish(*view);
  memory_.subscriptions.offer_newest(view);
  if (polled.whole) memory_.subscriptions.offer_whole(view, refresh);
}

ViewPtr TableBuilder::view_of(const Snapshot& snapshot, Elapsed read_at) {
  static const View first{.manual_edits = std::make_shared<const ManualEdits>()};
  const View& last = memory_.subscriptions.newest() ? *memory_.subscriptions.newest() : first;

  const Elapsed began_at = context_.now();
  const RunMode run_mode = run_mode_of(context_.config(), links_.disable);
  View view{.snapshot = snapshot,
            .table = build_table(snapshot, hook_settings_, last.table),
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
  const bool changed = new_policy || !same_parts(snapshot, last.snapshot);
  view.policy_revision = last.policy_revision + (new_policy ? 1 : 0);
  view.revision = last.revision + (changed ? 1 : 0);
  memory_.has_acted |= view.run_mode.allows_taking_back();
  return std::make_shared<const View>(std::move(view));
}

void TableBuilder::publish(const View& view) {
  if (links_.sink == nullptr) return;
  Table table = view.table;
  // The hook then declines with `stale`, and the next start adopts those jobs (rule `take-over`).
  if (view.run_mode.stopping) table.nodes_read_at = table.queue_read_at = 0;
  try {
    links_.sink->publish(table);
    context_.report(Health{Part::table});
  } catch (const Error& error) {
    context_.report(Health{Part::table, error.what()});
  }
}

}  // namespace sjp::actors
