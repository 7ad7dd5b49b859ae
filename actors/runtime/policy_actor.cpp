#include "actors/runtime/policy_actor.hpp"

#include <algorithm>
#include <utility>

namespace sjp::actors {

void merge(ChangeSet& plan, ChangeSet more) {
  plan.look_again_at = std::min(plan.look_again_at, more.look_again_at);
  std::ranges::move(more.changes, std::back_inserter(plan.changes));
}

PolicyActor::PolicyActor(Reader self, Context& context, const Links& links)
    : self_(self), links_(links) {
  if (context.is_restart()) links_.builder({.reader = self_});
}

void PolicyActor::propose(const ViewUpdate& look, ChangeSet plan, double rest_s, bool in_any_mode) {
  const View& view = *look.view;
  // The updater may drop a change, and the queue would then look as before.
  const Time again_at = plan.changes.empty()
                            ? std::min(plan.look_again_at, table_changes_at(view.snapshot))
                            : view.now();
  send(look, std::move(plan.changes), in_any_mode);
  // A read begins a moment after its tick, which must not cost the next look a whole tick.
  constexpr Elapsed jitter = std::chrono::milliseconds(100);
  const Elapsed from = view.read_at - jitter;
  links_.builder({.reader = self_,
                  .not_before = from + elapsed_of(rest_s),
                  .deadline = from + elapsed_of(static_cast<double>(again_at - view.now()))});
}

void PolicyActor::stand_by(const ViewUpdate& look) {
  send(look, {}, false);
  links_.builder({.reader = self_, .on = Subscribe::On::new_policy, .deadline = forever});
}

void PolicyActor::send(const ViewUpdate& look, std::vector<JobChange> changes, bool in_any_mode) {
  const bool had_proposed = std::exchange(has_proposed_, !changes.empty());
  if (changes.empty() && !had_proposed && !look.errand) return;
  links_.updater({.from = self_,
                  .changes = std::move(changes),
                  .read_at = look.view->read_at,
                  .weighs_age = look.view->snapshot.cluster->weighs_age,
                  .in_any_mode = in_any_mode,
                  .errand = look.errand});
}

}  // namespace sjp::actors
