// Takes things back: pins that have not started (rule `pin-expiry`), partitions (rule `way-home`),
// what an earlier run left (rule `rollback`), and whatever `release`, `undo` or a stop names.
#pragma once

#include "actors/runtime/policy_actor.hpp"
#include "model/edit/rollback.hpp"

namespace sjp::actors {

class PinKeeper : PolicyActor {
 public:
  static constexpr std::string_view name = "pin_keeper";
  using Accepts = MessageList<ViewUpdate>;
  struct Memory {
    Leftovers leftovers;
    /// In the last view; nothing before the first.
    std::optional<Mode> mode;
    /// They go even in observe mode: this run made them, or they include jobs that cannot start.
    bool owns_leftovers = false;
  };
  struct Links {
    PolicyActor::Links policy;
    Memory memory;
  };

  PinKeeper(Context& context, Links& links)
      : PolicyActor(context, links.policy), context_(context), memory_(links.memory) {}

  void on(const ViewUpdate& update);

 private:
  void note_leftovers(const View& view);

  Context& context_;
  Memory& memory_;
};

}  // namespace sjp::actors
