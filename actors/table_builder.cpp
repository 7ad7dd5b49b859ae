#include "actors/table_builder.hpp"
#include "model/pending/gather/planned_table.hpp"
#include "model/pending/manual_edits.hpp"

namespace sjp::actors {
namespace {

/// One failure may be chance, and to stop gathering costs an update for each gathered job.
constexpr std::int32_t most_failed_pins = 3;
constexpr Elapsed rest_after_failed_pins = std::chrono::minutes(10);

Settings hook_settings(const Configure& config) {
  Settings settings = *config.settings;
  if (config.paused) settings.general.mode = Mode::observe;
  return settings;
}

bool same_parts(const Snapshot& one, const Snapshot& other) {
  return one.queue == other.queue && one.nodes == other.nodes && one.cluster == other.cluster &&
         one.reservations == other.reservations && one.accounting == other.accounting;
}

/// The journal comes first, and is the only one that does not answer to the updater.
std::vector<Reader> readers_for(Errand::Kind kind) {
  if (kind == Errand::Kind::cycle) {
    return {Reader::journal,   Reader::pin_keeper,         Reader::gatherer,
            Reader::rechecker, Reader::starvation_watcher, Reader::limit_helper};
  }
  return {Reader::journal, kind == Errand::Kind::recheck ? Reader::rechecker : Reader::pin_keeper};
}

}  // namespace

TableBuilder::TableBuilder(Context& context, const Links& links)
    : context_(context), links_(links), hook_settings_(hook_settings(context.config())) {
  if (context_.is_restart()) links_.ready({});
}

void TableBuilder::on(const Configure&) {
  hook_settings_ = hook_settings(context_.config());
  Subscriptions& subscriptions = links_.memory.subscriptions;
  if (!subscriptions.newest()) return;
  // The hook must hear of a pause or a stop now, even if the controller is not answering us.
  const auto view = view_of(subscriptions.newest()->snapshot, subscriptions.newest()->read_at);
  publish(*view);
  subscriptions.offer(view, false);
}

void TableBuilder::on(const Command& command) {
  if (command.errand->kind() == Errand::Kind::stop && !links_.memory.has_acted) {
    links_.updater({.errand = command.errand});
  } else {
    links_.poller(command);
  }
}

void TableBuilder::on(const Polled& polled) {
  const auto view = view_of(polled.snapshot, polled.began_at);
  publish(*view);
  if (polled.errand) {
    const std::vector<Reader> readers = readers_for(polled.errand->kind());
    polled.errand->split(readers.size() - 1);
    links_.memory.subscriptions.offer(view, true, readers, polled.errand);
  } else {
    links_.memory.subscriptions.offer(view, polled.whole);
  }
  links_.ready({});
}

void TableBuilder::on(PinTried tried) {
  Memory& memory = links_.memory;
  memory.pins_work |= tried.worked;
  memory.pins_failed_in_a_row = tried.worked ? 0 : memory.pins_failed_in_a_row + 1;
  if (memory.pins_failed_in_a_row < most_failed_pins) return;
  memory.pins_work = false;
  memory.gathers_from = context_.now() + rest_after_failed_pins;
}

Steering TableBuilder::steering(const RunMode& run_mode, Elapsed read_at) {
  if (!hook_settings_.gather.enabled) return Steering::off;
  const bool rests = read_at < links_.memory.gathers_from;
  context_.report(Health{"gathering", rests ? "pins are failing, so no job is gathered" : ""});
  if (rests || !run_mode.allows_new()) return Steering::off;
  return links_.memory.pins_work ? Steering::works : Steering::untried;
}

std::shared_ptr<const View> TableBuilder::view_of(const Snapshot& snapshot, Elapsed read_at) {
  static const View first{.manual_edits = std::make_shared<const ManualEdits>()};
  const View& last =
      links_.memory.subscriptions.newest() ? *links_.memory.subscriptions.newest() : first;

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
  links_.memory.has_acted |= view.run_mode.allows_taking_back();
  return std::make_shared<const View>(std::move(view));
}

void TableBuilder::publish(const View& view) {
  if (links_.sink == nullptr) return;
  Table table = view.table;
  // The hook then declines with `stale`, and the next start takes those jobs over (rule
  // `take-over`).
  if (view.run_mode.stopping) table.nodes_read_at = table.queue_read_at = 0;
  try {
    links_.sink->publish(table);
    context_.report(Health{"table"});
  } catch (const Error& error) {
    context_.report(Health{"table", error.what()});
  }
}

}  // namespace sjp::actors
