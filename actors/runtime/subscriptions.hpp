// Hands views to readers. Each gets one for each time that it asks, so none ever has a backlog.
#pragma once

#include "actors/runtime/context.hpp"

namespace sjp::actors {

class Subscriptions {
 public:
  /// The reader starts out wanting the first view. With `sees_commands` it also gets each view that
  /// a command is decided on, whether or not it has asked.
  void add(ActorId reader, Outbox<ViewUpdate> outbox, bool sees_commands = false);
  void take(const Subscribe& want);

  /// Every view passes here, for the readers that want any read.
  void offer_newest(const ViewPtr& view);
  /// A view of a read of the queue, for the other readers. It also answers `refresh`.
  void offer_whole(const ViewPtr& view, const Refresh& refresh);

  /// Null until the first offer.
  [[nodiscard]] const ViewPtr& newest() const { return newest_; }
  [[nodiscard]] Elapsed next_wanted_read(bool brings_news) const;

 private:
  struct Subscription {
    ActorId reader = 0;
    Outbox<ViewUpdate> outbox;
    bool sees_commands = false;
    std::optional<Subscribe> want;
    /// Of the last view that it had.
    std::uint64_t revision = 0;
    std::uint64_t policy_revision = 0;

    [[nodiscard]] bool wants_any_read() const {
      return want && want->on == Subscribe::On::any_read;
    }
    [[nodiscard]] Elapsed wants_from(const View& view, bool brings_news = false) const;
    void send(const ViewPtr& view);
  };

  std::vector<Subscription> subscriptions_;
  ViewPtr newest_;
};

}  // namespace sjp::actors
