// What the updater's two writers share: timed calls to the controller, and write-ahead intent.
#pragma once

#include "actors/runtime/context.hpp"

namespace sjp::actors {

class JournaledRpc {
 public:
  struct Links {
    Controller& controller;
    Calendar& calendar;
    DisableSwitch* disable = nullptr;
    bool dry_run = false;
    Outbox<Record> journal;
    Outbox<TimeSpent> poller;
  };
  using What = decltype(Event::what);
  /// Gets the reason why the intent is not on the disk, or nothing.
  using Continuation = std::function<void(const std::string& error)>;

  JournaledRpc(Context& context, const Links& links) : context_(context), links_(links) {}

  [[nodiscard]] Elapsed now() const { return context_.now(); }
  [[nodiscard]] RunMode run_mode() const { return run_mode_of(context_.config(), links_.disable); }
  [[nodiscard]] bool dry_run() const { return links_.dry_run; }

  /// Makes one call, and returns the text of the `Error` that it threw, or nothing.
  std::string call(std::string_view name, const std::function<void(Controller&)>& calls);

  /// Why nothing may be written to jobs now, or nothing. The answer is good for a second.
  [[nodiscard]] std::string bar_to_writing();
  [[nodiscard]] bool standby() const { return standby_; }

  void record(What what);

  /// Journals the intent and then goes on, though after `patience` it goes on without. Until then
  /// it is `busy`.
  void record_first(What intent, Continuation continuation);
  [[nodiscard]] bool busy() const { return static_cast<bool>(continuation_); }
  [[nodiscard]] Elapsed gives_up_at() const { return gives_up_at_; }
  void on(const Recorded& recorded);
  void give_up();

 private:
  static constexpr Elapsed patience = std::chrono::seconds(3);

  Context& context_;
  const Links& links_;
  bool standby_ = false;
  std::string bar_;
  std::optional<Elapsed> asked_at_;

  Continuation continuation_;
  std::uint64_t ticket_ = 0;
  Elapsed gives_up_at_{0};
  /// It has not answered the last ticket, so there is no use in waiting on the next.
  bool journal_hangs_ = false;
};

}  // namespace sjp::actors
