// Decides afresh for the jobs that wait (rule `recheck`).
#pragma once

#include "actors/runtime/policy_actor.hpp"

namespace sjp::actors {

class Rechecker : PolicyActor {
 public:
  static constexpr std::string_view name = "rechecker";
  using Accepts = MessageList<ViewUpdate, Unguarded>;
  using PolicyActor::Links;
  using PolicyActor::PolicyActor;

  void on(const ViewUpdate& update);
  void on(Unguarded unguarded) { unguarded_until_ = unguarded.until; }

 private:
  /// The updater tests the guard before a pin, so we may propose one until it finds none.
  Elapsed unguarded_until_{0};
};

}  // namespace sjp::actors
