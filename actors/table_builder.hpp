// Turns each snapshot into the hook's table, and into a view for the other actors. The table goes
// out at once, with the last queue plan. The policy actors' view waits for a plan of its own.
#pragma once

#include "actors/runtime/subscriptions.hpp"

namespace sjp::actors {

class TableBuilder {
 public:
  static constexpr std::string_view name = "table_builder";
  using Accepts = MessageList<Refresh, Polled, Subscribe, PinTried>;
  struct Memory {
    Subscriptions subscriptions;
    /// There has been a view outside observe mode, so a stop may find something to take back.
    bool has_acted = false;
    bool pins_work = false;
    std::int32_t pins_failed_in_a_row = 0;
    /// No job is gathered before then, for this reason, which is a literal.
    Elapsed gathers_from{0};
    std::string_view why_not_gathering;
    std::int32_t plans_under_way = 0;
    /// The newest read of the queue that came while the planner was busy.
    ViewPtr next_to_plan;
    /// The first read of the queue that has needed a plan since the last one came.
    Elapsed plan_due_since = forever;
  };
  struct Links {
    Memory memory;
    TableSink* sink = nullptr;
    DisableSwitch* disable = nullptr;
    Outbox<Ready> ready;
    Requests<ReadNow> poller;
    Requests<PlanRequest> planner;
  };

  TableBuilder(Context& context, Links& links);

  void on(const Configure&);
  void on(const Refresh& refresh);
  void on(const Polled& polled, const Refresh& refresh = {});
  void on(const Subscribe& want) { memory_.subscriptions.take(want); }
  void on(PinTried tried);

 private:
  void build(const Polled& polled, const Refresh& refresh);
  void ask_for_plan(const PlanRequest& request, bool whole, const Refresh& refresh);
  void suspend_gathering(std::string_view why);
  [[nodiscard]] Steering steering(const RunMode& run_mode, Elapsed read_at);
  [[nodiscard]] ViewPtr view_of(const Snapshot& snapshot, Elapsed read_at);
  void publish(const ViewPtr& view);

  Context& context_;
  const Links& links_;
  Memory& memory_;
  /// The settings as the hook should see them.
  Settings hook_settings_;
};

}  // namespace sjp::actors
