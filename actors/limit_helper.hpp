// Lets capped jobs use an idle machine: flex moves (rule `flex`) and the global pulse (rule
// `pulse`).
#pragma once

#include "actors/runtime/policy_actor.hpp"
#include "model/pending/limits/qos_flex.hpp"

namespace sjp::actors {

class LimitHelper : PolicyActor {
 public:
  static constexpr std::string_view name = "limit_helper";
  using Accepts = MessageList<ViewUpdate>;
  struct Links {
    PolicyActor::Links decider;
    /// It outlives a restart, which therefore cuts no cool-down short.
    Pulse& pulse;
    Outbox<StartPulse> start_pulse;
    Outbox<EndPulse> end_pulse;
  };

  LimitHelper(Context& context, const Links& links)
      : PolicyActor(Reader::limit_helper, context, links.decider),
        context_(context),
        links_(links) {}

  void on(const ViewUpdate& look);

 private:
  /// Returns when to step again, on the calendar.
  Time step_pulse(const View& view);

  Context& context_;
  const Links& links_;
};

}  // namespace sjp::actors
