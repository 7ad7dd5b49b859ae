// Makes the queue plan (rule `gathering`), which can take most of a second.
#pragma once

#include "actors/runtime/context.hpp"
#include "model/pending/gather/planner.hpp"

namespace sjp::actors {

class QueuePlanner {
 public:
  static constexpr std::string_view name = "queue_planner";
  using Accepts = MessageList<PlanRequest>;
  struct Links {
    std::function<void()> before_plan;
  };

  QueuePlanner(Context& context, const Links& links) : context_(context), links_(links) {}

  void on(const PlanRequest& request) {
    const Elapsed began_at = context_.now();
    if (links_.before_plan) links_.before_plan();
    const View& view = *request.view;
    request.promise({std::make_shared<const QueuePlan>(
        plan_queue(view.snapshot, view.table.without_plan(), request.previous.get()))});
    context_.report(Timed{"plan_queue", context_.now() - began_at});
  }

 private:
  Context& context_;
  const Links& links_;
};

}  // namespace sjp::actors
