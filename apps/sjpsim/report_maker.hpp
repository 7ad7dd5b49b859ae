// Collects what `--report` shows beyond the figures.
#pragma once

#include "apps/sjpsim/batches.hpp"
#include "io/report/html_report.hpp"

namespace sjp {

class ReportMaker {
 public:
  ReportMaker(const Flags& flags, std::size_t runs);

  /// How many of the first runs `see` should get: none without `--report`.
  [[nodiscard]] std::size_t runs_to_see() const { return details_.size(); }
  /// Several threads may call it, for different runs.
  void see(const Replay& replay);

  /// Writes the file. For a comparison, it first runs the `subject` again with exact time
  /// limits.
  void write(const Study& study, const std::vector<Case>& cases, std::size_t subject,
             Batches& batches, const std::optional<Advice>& advice = {});

 private:
  const Flags& flags_;
  std::vector<RunDetail> details_;
};

}  // namespace sjp
