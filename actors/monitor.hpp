// Collects the others' news into the status. It calls nothing that can block, so the status stays
// current while the controller or the disk hangs.
#pragma once

#include "actors/runtime/context.hpp"

namespace sjp::actors {

class Monitor {
 public:
  static constexpr std::string_view name = "monitor";
  using Accepts = MessageList<ViewUpdate, News>;
  struct Links {
    /// It outlives a restart, and the counters with it.
    Status status;
    Calendar& calendar;
    DisableSwitch* disable = nullptr;
    StatusSink* sink = nullptr;
    /// One real second.
    Elapsed heartbeat{0};
    Outbox<Subscribe> builder;
    Outbox<Record> journal;
  };

  Monitor(Context& context, Links& links);

  void on(Wake);
  void on(const Configure&) { publish(); }
  void on(const ViewUpdate& update);
  void on(const News& news);

 private:
  /// Each says whether it is worth a new status before the next heartbeat.
  bool take(const Timed& timed);
  bool take(const Health& health);
  bool take(const Restarted& restarted);
  bool take(const PollingState& polling);
  bool take(const UpdaterState& updater);
  bool take(const Counted& counted);
  bool take(const Lent& lent);

  void watch_idle_room(const View& view);
  void notice(bool is_warning, std::string text);
  void publish();

  Context& context_;
  const Links& links_;
  Status& status_;
  std::map<Part, Elapsed> lapse_at_;
  std::optional<std::pair<JobId, NodeIndex>> idle_room_;
  Elapsed idle_since_ = forever;
};

}  // namespace sjp::actors
