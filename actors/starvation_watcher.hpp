// Widens the jobs that have waited past their budget (rule 23).
#pragma once

#include "actors/runtime/policy_actor.hpp"

namespace sjp::actors {

class StarvationWatcher : Decider {
 public:
  static constexpr std::string_view name = "starvation_watcher";
  using Accepts = MessageList<Look>;
  using Decider::Links;

  StarvationWatcher(Context& context, const Links& links)
      : Decider(Reader::starvation_watcher, context, links) {}

  void on(const Look& look) {
    const View& view = *look.view;
    if (view.stance.allows_new()) {
      propose(look, widen_starved(view.snapshot, view.table, view.now()),
              view.settings->cadence.act_interval_s);
    } else {
      stand_by(look);
    }
  }
};

}  // namespace sjp::actors
