// Reads the controller, as often as it can bear.
#pragma once

#include "actors/runtime/context.hpp"

namespace sjp::actors {

class NodePoller {
 public:
  static constexpr std::string_view name = "node_poller";
  using Accepts = MessageList<ReadNow, Ready, TimeSpent>;
  struct Links {
    Controller& controller;
    Calendar& calendar;
    Outbox<Polled> builder;
  };

  NodePoller(Context& context, const Links& links);

  void on(Wake);
  void on(const Configure&);
  void on(const ReadNow& request) { poll(request.promise); }
  void on(Ready);
  void on(TimeSpent spent) { schedule_.record_write(context_.now(), spent.in_calls); }

 private:
  void poll(const Promise<Polled>& promise);
  bool calendar_jumped(Time calendar_now, Elapsed now);
  void report_pace();

  Context& context_;
  const Links& links_;
  PollSchedule schedule_;
  PollingState reported_;
  /// The calendar less the monotonic clock, at the last poll.
  double calendar_lead_s_ = 0;
  bool has_polled_ = false;
  bool builder_ready_ = true;
  /// The newest snapshot that the builder has not had.
  std::optional<Polled> unsent_;
};

}  // namespace sjp::actors
