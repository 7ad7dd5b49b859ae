// Widens the jobs that have waited past their budget (rule `starvation`).
#pragma once

#include "actors/runtime/policy_actor.hpp"
#include "model/pending/starvation.hpp"

namespace sjp::actors {

class StarvationWatcher : PolicyActor {
 public:
  static constexpr std::string_view name = "starvation_watcher";
  using Accepts = MessageList<ViewUpdate>;
  using PolicyActor::Links;
  using PolicyActor::PolicyActor;

  void on(const ViewUpdate& update) {
    const View& view = *update.view;
    if (view.run_mode.allows_new()) {
      propose(update, widen_starved(view.snapshot, view.table, view.now()),
              view.settings->cadence.act_interval_s);
    } else {
      stand_by(update);
    }
  }
};

}  // namespace sjp::actors
