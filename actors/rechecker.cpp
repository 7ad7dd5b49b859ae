#include "actors/rechecker.hpp"
#include "model/pending/recheck.hpp"

namespace sjp::actors {

void Rechecker::on(const ViewUpdate& update) {
  const View& view = *update.view;
  const Seconds interval_s = view.settings->recheck.interval_s;
  const bool ordered = update.command && update.command->kind == Command::Kind::recheck;
  if (!view.run_mode.allows_new() || (interval_s == 0 && !ordered)) {
    if (ordered) {
      update.promise({.error = view.run_mode.mode == Mode::enforce
                                   ? "sjp is paused or disabled"
                                   : "only enforce mode moves queued jobs"});
    }
    stand_by(update);
    return;
  }
  const auto max_changes = static_cast<std::size_t>(view.settings->general.max_updates_per_minute);
  const bool may_pin = view.read_at >= unguarded_until_;
  propose(update,
          recheck(view.snapshot, view.table, *view.manual_edits, may_pin, max_changes, view.now()),
          static_cast<double>(interval_s));
}

}  // namespace sjp::actors
