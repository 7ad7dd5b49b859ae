// What the actors that decide about queued jobs have in common. They have no timers: they
// work only on a view fresh from a read of the queue, so an outage stops them by itself.
#pragma once

#include "actors/runtime/context.hpp"

namespace sjp::actors {

/// Adds the second set to the first.
void merge(ChangeSet& wanted, ChangeSet more);

class PolicyActor {
 public:
  struct Links {
    Outbox<Subscribe> builder;
    Outbox<Proposal> updater;
  };

  PolicyActor(Context& context, const Links& links);

 protected:
  /// Hands the changes to the updater, or to the command that asked. Then asks for the next view
  /// that could lead to other changes, but for none within `rest_s`.
  void propose(const ViewUpdate& update, ChangeSet wanted, double rest_s, bool in_any_mode = false);

  /// Proposes nothing, and asks for no view until the settings or the mode change.
  void stand_by(const ViewUpdate& update);

 private:
  void send(const ViewUpdate& update, std::vector<JobChange> changes, bool in_any_mode);

  ActorId self_;
  const Links& links_;
  /// The updater may still hold changes of ours.
  bool has_proposed_ = false;
};

}  // namespace sjp::actors
