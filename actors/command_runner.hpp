// Takes each command through its steps: a fresh view, the policy actors' proposals, the updater's
// writes, and the journal. Each step is a request, so the command is answered whichever one fails.
#pragma once

#include "actors/runtime/context.hpp"

namespace sjp::actors {

class CommandRunner {
 public:
  static constexpr std::string_view name = "command_runner";
  using Accepts = MessageList<Order>;
  struct Links {
    Requests<Refresh> builder;
    std::map<ActorId, Requests<ViewUpdate>> policy_actors;
    Requests<Batch> updater;
    Requests<Flush> journal;
  };

  CommandRunner(Context&, const Links& links) : links_(links) {}

  void on(const Order& order);

 private:
  void collect(const Order& order, const ViewPtr& view, std::vector<Proposal> proposals);
  void carry_out(const Order& order, std::vector<Proposal> proposals);
  void conclude(Order order, CommandResult result);

  const Links& links_;
};

}  // namespace sjp::actors
