#include "actors/rechecker.hpp"
#include "model/pending/recheck.hpp"

namespace sjp::actors {

void Rechecker::on(const ViewUpdate& look) {
  const View& view = *look.view;
  const Seconds interval_s = view.settings->recheck.interval_s;
  const bool ordered = look.errand && look.errand->kind() == Errand::Kind::recheck;
  if (!view.run_mode.allows_new() || (interval_s == 0 && !ordered)) {
    if (ordered) {
      look.errand->fail(view.run_mode.mode == Mode::enforce
                            ? "sjp is paused or disabled"
                            : "only enforce mode moves queued jobs");
    }
    stand_by(look);
    return;
  }
  const auto max_changes = static_cast<std::size_t>(view.settings->general.max_updates_per_minute);
  const bool may_pin = view.read_at >= unguarded_until_;
  propose(look,
          recheck(view.snapshot, view.table, *view.manual_edits, may_pin, max_changes, view.now()),
          static_cast<double>(interval_s));
}

}  // namespace sjp::actors
