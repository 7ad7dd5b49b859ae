// Turns each snapshot into the hook's table, and into a view for the other actors.
#pragma once

#include "actors/runtime/subscriptions.hpp"
#include "model/pending/gather/planned_table.hpp"

namespace sjp::actors {

class TableBuilder {
 public:
  static constexpr std::string_view name = "table_builder";
  using Accepts = MessageList<Command, Polled, Subscribe, PinTried>;
  struct Memory {
    Subscriptions subscriptions;
    /// There has been a view outside observe mode, so a stop may find something to take back.
    bool has_acted = false;
    bool pins_work = false;
    std::int32_t pins_failed_in_a_row = 0;
    Elapsed gathers_from{0};
  };
  struct Links {
    Memory& memory;
    TableSink* sink = nullptr;
    DisableSwitch* disable = nullptr;
    Outbox<Ready> ready;
    Outbox<Command> poller;
    Outbox<Proposal> updater;
  };

  TableBuilder(Context& context, const Links& links);

  void on(const Configure&);
  void on(const Command& command);
  void on(const Polled& polled);
  void on(const Subscribe& want) { links_.memory.subscriptions.take(want); }
  void on(PinTried tried);

 private:
  [[nodiscard]] Steering steering(const RunMode& run_mode, Elapsed read_at);
  [[nodiscard]] std::shared_ptr<const View> view_of(const Snapshot& snapshot, Elapsed read_at);
  void publish(const View& view);

  Context& context_;
  const Links& links_;
  /// The settings as the hook should see them.
  Settings hook_settings_;
};

}  // namespace sjp::actors
