// The journal as a record of the live cluster, and what a forecast learns from it.
#pragma once

#include <chrono>

#include "apps/sjpd/daemon/request_context.hpp"
#include "io/journal/reader.hpp"
#include "sim/lab/forecast/past_errors.hpp"
#include "sim/replay/scenario/scenario.hpp"

namespace sjp {

/// The jobs of the period on today's machine. Those that still wait do so until `context.now`.
[[nodiscard]] Scenario journal_record(const RequestContext& context, const SlurmConf& conf,
                                      TimeRange period);

/// Each part is read again once that would take no more than a small share of the time since.
class Experience {
 public:
  /// Throws `Error` if the journal cannot be read, and then keeps what it has.
  void refresh(const RequestContext& context, const SlurmConf& conf,
               const std::function<bool()>& gives_up);

  [[nodiscard]] const RunHistory& history() const { return history_; }
  [[nodiscard]] const PastErrors& errors() const { return errors_; }

 private:
  using Clock = std::chrono::steady_clock;

  RunHistory history_;
  PastErrors errors_;
  Clock::time_point history_due_;
  Clock::time_point errors_due_;
};

}  // namespace sjp
