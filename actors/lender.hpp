// Lets capped jobs use an idle machine, by loans or by the pulse.
#pragma once

#include "actors/runtime/policy_actor.hpp"
#include "model/lending/loans.hpp"
#include "model/lending/pulse.hpp"

namespace sjp::actors {

class Lender : PolicyActor {
 public:
  static constexpr std::string_view name = "lender";
  using Accepts = MessageList<ViewUpdate>;
  struct Links {
    PolicyActor::Links policy;
    Outbox<StartPulse> start_pulse;
    Outbox<EndPulse> end_pulse;
    /// It outlives a restart, which therefore cuts no cool-down short.
    Pulse pulse;
  };

  Lender(Context& context, Links& links)
      : PolicyActor(context, links.policy), context_(context), links_(links) {}

  void on(const ViewUpdate& update);

 private:
  /// Returns when to step again, on the calendar.
  Time step_pulse(const View& view);

  Context& context_;
  Links& links_;
  Lending lending_;
};

}  // namespace sjp::actors
