// Turns each snapshot into the hook's table, and into a view for the other actors.
#pragma once

#include "actors/runtime/subscriptions.hpp"

namespace sjp::actors {

class TableBuilder {
 public:
  static constexpr std::string_view name = "table_builder";
  using Accepts = MessageList<Refresh, Polled, Subscribe>;

  struct Memory {
    Subscriptions subscriptions;
    /// There has been a view outside observe mode, so a stop may find something to take back.
    bool has_acted = false;
  };
  struct Links {
    Memory memory;
    TableSink* sink = nullptr;
    DisableSwitch* disable = nullptr;
    Outbox<Ready> ready;
    Requests<ReadNow> poller;
  };

  TableBuilder(Context& context, Links& links);

  void on(const Configure&);
  void on(const Refresh& refresh);
  void on(const Polled& polled, const Refresh& refresh = {});
  void on(const Subscribe& want) { memory_.subscriptions.take(want); }

 private:
  void build(const Polled& polled, const Refresh& refresh);
  [[nodiscard]] ViewPtr view_of(const Snapshot& snapshot, Elapsed read_at);
  void publish(const View& view);

  Context& context_;
  const Links& links_;
  Memory& memory_;
  /// The settings as the hook should see them.
  Settings hook_settings_;
};

}  // namespace sjp::actors
