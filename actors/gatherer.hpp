// Moves jobs onto and off the holding node, as the queue plan says (rules 32 to 36).
#pragma once

#include "actors/runtime/policy_actor.hpp"

namespace sjp::actors {

class Gatherer : Decider {
 public:
  static constexpr std::string_view name = "gatherer";
  using Accepts = MessageList<Look>;
  using Decider::Links;

  Gatherer(Context& context, const Links& links) : Decider(Reader::gatherer, context, links) {}

  void on(const Look& look) {
    const View& view = *look.view;
    if (view.settings->gather.enabled && view.stance.allows_new()) {
      const auto most = static_cast<std::size_t>(view.settings->general.max_updates_per_minute);
      // It never rests: CPUs are idle from when a job ends until the next is pinned there.
      propose(look, steer(view.table, *view.hands_off, most, view.now()), 0);
    } else {
      stand_by(look);
    }
  }
};

}  // namespace sjp::actors
