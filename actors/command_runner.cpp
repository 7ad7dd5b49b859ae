#include "actors/command_runner.hpp"

namespace sjp::actors {

void CommandRunner::on(const Order& order) {
  links_.builder({.stops = order.command.kind == Command::Kind::stop, .actors = order.actors},
                 [this, order](const Refreshed& fresh) {
                   if (!fresh.error.empty()) return order.promise({.error = fresh.error});
                   collect(order, fresh.view, {});
                 });
}

void CommandRunner::collect(const Order& order, const ViewPtr& view,
                            std::vector<Proposal> proposals) {
  if (!view || proposals.size() == order.actors.size()) {
    return carry_out(order, std::move(proposals));
  }
  const Requests<ViewUpdate>& next = links_.policy_actors.at(order.actors[proposals.size()]);
  next({view, order.command}, [this, order, view, proposals](Proposal proposal) mutable {
    proposals.push_back(std::move(proposal));
    collect(order, view, std::move(proposals));
  });
}

void CommandRunner::carry_out(const Order& order, std::vector<Proposal> proposals) {
  std::string error;
  for (const Proposal& proposal : proposals) {
    if (error.empty()) error = proposal.error;
  }
  links_.updater({order.command, std::move(proposals)}, [this, order, error](CommandResult result) {
    if (result.error.empty()) result.error = error;
    conclude(order, std::move(result));
  });
}

void CommandRunner::conclude(Order order, CommandResult result) {
  constexpr std::int32_t most_rounds = 3;
  result.applied = order.applied += result.applied;
  // A routine change may have reached a job first, and that must be taken back too.
  const bool is_thorough =
      order.command.kind == Command::Kind::undo || order.command.kind == Command::Kind::evacuate;
  if (is_thorough && result.refused > 0 && result.error.empty() && ++order.rounds < most_rounds)
    return on(order);
  // So that whoever gets the reply finds the outcomes stored.
  links_.journal({}, [order, result](const Recorded&) { order.promise(result); });
}

}  // namespace sjp::actors
