// The updater's writes to a QOS (rule `pulse`). It lowers what it raised by its own clock, so that
// neither a failed actor nor a controller that cannot be read leaves a cap raised.
#pragma once

#include "actors/updater/journaled_rpc.hpp"

namespace sjp::actors {

class QosWriter {
 public:
  /// It lasts until a read shows the caps lowered.
  struct Raise {
    QosChange change;
    Elapsed due_at{0};
    /// A call to raise that gave no answer might still land until then.
    Elapsed watch_until{0};
    bool was_lowered = false;
  };
  struct Memory {
    std::vector<Raise> raises;
    /// Until the journal has been read, a cap that we find might be our own raised value.
    bool knows_the_past = false;
  };

  QosWriter(Context& context, JournaledRpc& rpc, Memory& memory)
      : context_(context), rpc_(rpc), memory_(memory) {}

  void recover(std::span<const QosEvent> last_events);
  void start_pulse(Names qos) { to_raise_ = std::move(qos); }
  void end_pulse();

  /// Does one thing, if any is due.
  void step();
  [[nodiscard]] Elapsed next_at() const;

  /// Why the last try at lowering failed, or nothing.
  [[nodiscard]] const std::string& failure() const { return failure_; }

 private:
  void raise(const std::string& qos);
  void lower(std::size_t index);
  std::string read_caps(const std::string& qos, std::optional<CpuCaps>& caps);
  std::string set_caps(const QosChange& change);
  void set_failure(const std::string& failure);

  Context& context_;
  JournaledRpc& rpc_;
  Memory& memory_;
  Names to_raise_;
  std::string failure_;
};

}  // namespace sjp::actors
