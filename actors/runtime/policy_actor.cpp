#include "actors/runtime/policy_actor.hpp"

#include <algorithm>
#include <utility>

namespace sjp::actors {

void merge(ChangeSet& wanted, ChangeSet more) {
  wanted.look_again_at = std::min(wanted.look_again_at, more.look_again_at);
  std::ranges::move(more.changes, std::back_inserter(wanted.changes));
}

PolicyActor::PolicyActor(Context& context, const Links& links)
    : self_(context.id()), links_(links) {
  if (context.is_restart()) links_.builder({.reader = self_});
}

void PolicyActor::propose(const ViewUpdate& update, ChangeSet wanted, double rest_s,
                          bool in_any_mode) {
  const View& view = *update.view;
  // The updater may drop a change, and the queue would then look as before.
  const Time again_at = wanted.changes.empty()
                            ? std::min(wanted.look_again_at, table_changes_at(view.snapshot))
                            : view.now();
  send(update, std::move(wanted.changes), in_any_mode);
  // A read begins a moment after its tick, which must not cost the next decision a whole tick.
  constexpr Elapsed jitter = std::chrono::milliseconds(100);
  const Elapsed from = view.read_at - jitter;
  links_.builder({.reader = self_,
                  .not_before = from + elapsed_of(rest_s),
                  .deadline = from + elapsed_of(static_cast<double>(again_at - view.now()))});
}

void PolicyActor::stand_by(const ViewUpdate& update) {
  send(update, {}, false);
  links_.builder({.reader = self_, .on = Subscribe::On::new_policy, .deadline = forever});
}

void PolicyActor::send(const ViewUpdate& update, std::vector<JobChange> changes, bool in_any_mode) {
  const bool had_proposed = std::exchange(has_proposed_, !changes.empty());
  if (changes.empty() && !had_proposed && !update.command) return;
  for (JobChange& change : changes) drop_unknown_partitions(change, *update.view->snapshot.cluster);
  Proposal proposal{.from = self_,
                    .changes = std::move(changes),
                    .read_at = update.view->read_at,
                    .weighs_age = update.view->snapshot.cluster->weighs_age,
                    .in_any_mode = in_any_mode};
  update.command ? update.promise(std::move(proposal)) : links_.updater(std::move(proposal));
}

}  // namespace sjp::actors
