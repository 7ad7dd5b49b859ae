#include "actors/runtime/subscriptions.hpp"

#include <algorithm>

namespace sjp::actors {

void Subscriptions::add(ActorId reader, Outbox<ViewUpdate> outbox, bool sees_commands) {
  subscriptions_.push_back({reader, std::move(outbox), sees_commands, Subscribe{}});
}

Elapsed Subscriptions::Subscription::wants_from(const View& view, bool brings_news) const {
  if (!want) return forever;
  // New settings may have shortened the very interval for which the reader rests.
  if (view.policy_revision != policy_revision) return Elapsed(0);
  const bool is_news =
      want->on == Subscribe::On::any_read ||
      (want->on == Subscribe::On::change && (brings_news || view.revision != revision));
  return is_news ? want->not_before : std::max(want->not_before, want->deadline);
}

void Subscriptions::Subscription::send(const ViewPtr& view) {
  want.reset();
  revision = view->revision;
  policy_revision = view->policy_revision;
  outbox({view});
}

void Subscriptions::take(const Subscribe& want) {
  const auto reader = std::ranges::find(subscriptions_, want.reader, &Subscription::reader);
  if (reader == subscriptions_.end()) return;
  reader->want = want;
  // It was busy when the settings changed, and a controller that hangs brings no next view.
  if (reader->wants_any_read() && newest_ && newest_->policy_revision != reader->policy_revision) {
    reader->send(newest_);
  }
}

void Subscriptions::offer_newest(const ViewPtr& view) {
  newest_ = view;
  for (Subscription& each : subscriptions_) {
    if (each.wants_any_read() && each.wants_from(*view) <= view->read_at) each.send(view);
  }
}

void Subscriptions::offer_whole(const ViewPtr& view, const Refresh& refresh) {
  for (Subscription& each : subscriptions_) {
    if (each.wants_any_read() || std::ranges::count(refresh.actors, each.reader) > 0) continue;
    const bool is_wanted = each.wants_from(*view) <= view->read_at;
    if (is_wanted || (each.sees_commands && refresh.promise)) each.send(view);
  }
  refresh.promise({view});
}

Elapsed Subscriptions::next_wanted_read(bool brings_news) const {
  if (!newest_) return Elapsed(0);
  Elapsed first = forever;
  for (const Subscription& each : subscriptions_)
    first = std::min(first, each.wants_from(*newest_, brings_news));
  return first;
}

}  // namespace sjp::actors
