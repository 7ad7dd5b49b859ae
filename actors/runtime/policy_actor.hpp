// What the actors that decide about queued jobs have in common. They have no timers: they
// work only on a view fresh from a read of the queue, so an outage stops them by itself.
#pragma once

#include "actors/runtime/context.hpp"

namespace sjp::actors {

/// Adds the second plan to the first.
void merge(ChangeSet& plan, ChangeSet more);

class PolicyActor {
 public:
  struct Links {
    Outbox<Subscribe> builder;
    Outbox<Proposal> updater;
  };

 protected:
  PolicyActor(Reader self, Context& context, const Links& links);

  /// Hands the plan to the updater, and asks for the next view that could change it, but none
  /// within `rest_s`.
  void propose(const ViewUpdate& look, ChangeSet plan, double rest_s, bool in_any_mode = false);

  /// Proposes nothing, and asks for no view until the settings or the stance change.
  void stand_by(const ViewUpdate& look);

 private:
  void send(const ViewUpdate& look, std::vector<JobChange> changes, bool in_any_mode);

  Reader self_;
  const Links& links_;
  /// The updater may still hold changes of ours.
  bool has_proposed_ = false;
};

}  // namespace sjp::actors
