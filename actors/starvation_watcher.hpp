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

  StarvationWatcher(Context& context, const Links& links)
      : PolicyActor(Reader::starvation_watcher, context, links) {}

  void on(const ViewUpdate& look) {
    const View& view = *look.view;
    if (view.run_mode.allows_new()) {
      propose(look, widen_starved(view.snapshot, view.table, view.now()),
              view.settings->cadence.act_interval_s);
    } else {
      stand_by(look);
    }
  }
};

}  // namespace sjp::actors
