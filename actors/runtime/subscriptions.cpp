#include "actors/runtime/subscriptions.hpp"

#include <algorithm>

namespace sjp::actors {

void Subscriptions::add(Reader reader, Outbox<ViewUpdate> outbox) {
  subscription(reader) = {.outbox = std::move(outbox), .want = Subscribe{.reader = reader}};
}

Elapsed Subscriptions::Subscription::wants_from(const View& view) const {
  if (!want) return forever;
  // New settings may have shortened the very interval for which the reader rests.
  if (view.policy_revision != policy_revision) return Elapsed(0);
  const bool is_news = want->on == Subscribe::On::any_read ||
                       (want->on == Subscribe::On::change && view.revision != revision);
  return is_news ? want->not_before : std::max(want->not_before, want->deadline);
}

void Subscriptions::Subscription::send(const ViewUpdate& look) {
  want.reset();
  revision = look.view->revision;
  policy_revision = look.view->policy_revision;
  outbox(look);
}

void Subscriptions::take(const Subscribe& want) {
  Subscription& reader = subscription(want.reader);
  reader.want = want;
  // It was busy when the settings changed, and a controller that hangs brings no next view.
  if (want.on == Subscribe::On::any_read && newest_ &&
      newest_->policy_revision != reader.policy_revision) {
    reader.send({.view = newest_});
  }
}

void Subscriptions::offer(const std::shared_ptr<const View>& view, bool whole,
                          std::span<const Reader> ordered, const ErrandPtr& errand) {
  newest_ = view;
  for (Subscription& each : subscriptions_) {
    const bool is_ordered =
        std::ranges::any_of(ordered, [&](Reader reader) { return &subscription(reader) == &each; });
    const bool is_wanted = each.wants_from(*view) <= view->read_at &&
                           (whole || each.want->on == Subscribe::On::any_read);
    if (!is_ordered && !is_wanted) continue;
    each.send({view, is_ordered ? errand : nullptr});
  }
}

Elapsed Subscriptions::next_wanted_read() const {
  if (!newest_) return Elapsed(0);
  Elapsed first = forever;
  for (const Subscription& each : subscriptions_)
    first = std::min(first, each.wants_from(*newest_));
  return first;
}

}  // namespace sjp::actors
