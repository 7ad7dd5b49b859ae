// Moves jobs onto and off the holding node, as the queue plan says (rule `gathering`).
#pragma once

#include "actors/runtime/policy_actor.hpp"
#include "model/pending/gather/plan_changes.hpp"

namespace sjp::actors {

class Gatherer : PolicyActor {
 public:
  static constexpr std::string_view name = "gatherer";
  using Accepts = MessageList<ViewUpdate>;
  using PolicyActor::Links;
  using PolicyActor::PolicyActor;

  void on(const ViewUpdate& update) {
    const View& view = *update.view;
    if (view.settings->gather.enabled && view.run_mode.allows_new()) {
      const auto most = static_cast<std::size_t>(view.settings->general.max_updates_per_minute);
      // It never rests: CPUs are idle from when a job ends until the next is pinned there.
      propose(update, steer(view.table, *view.manual_edits, most, view.now()), 0);
    } else {
      stand_by(update);
    }
  }
};

}  // namespace sjp::actors
