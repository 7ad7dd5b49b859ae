// Hands views to readers. Each gets one for each time that it asks, so none ever has a backlog.
#pragma once

#include "actors/runtime/context.hpp"

namespace sjp::actors {

class Subscriptions {
 public:
  /// The reader starts out wanting the first view.
  void add(Reader reader, Outbox<ViewUpdate> outbox);
  void take(const Subscribe& want);

  /// Sends it to those who want it, and to `ordered`, with the errand, whether they do or not.
  void offer(const std::shared_ptr<const View>& view, bool whole,
             std::span<const Reader> ordered = {}, const ErrandPtr& errand = nullptr);

  /// Null until the first offer.
  [[nodiscard]] const std::shared_ptr<const View>& newest() const { return newest_; }
  [[nodiscard]] Elapsed next_wanted_read() const;

 private:
  struct Subscription {
    Outbox<ViewUpdate> outbox;
    std::optional<Subscribe> want;
    /// Of the last view that it had.
    std::uint64_t revision = 0;
    std::uint64_t policy_revision = 0;

    [[nodiscard]] Elapsed wants_from(const View& view) const;
    void send(const ViewUpdate& look);
  };

  Subscription& subscription(Reader reader) {
    return subscriptions_.at(static_cast<std::size_t>(reader));
  }

  std::array<Subscription, static_cast<std::size_t>(Reader::monitor) + 1> subscriptions_;
  std::shared_ptr<const View> newest_;
};

}  // namespace sjp::actors
