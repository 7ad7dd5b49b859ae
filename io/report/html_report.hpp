// `sjpsim --report`: one file that opens offline.
#pragma once

#include <iosfwd>

#include "model/study/advice.hpp"
#include "model/study/study.hpp"
#include "model/study/time_series.hpp"

namespace sjp {

struct Report {
  /// These two bound the file's size, whatever the number of jobs. A cell takes three bytes.
  static constexpr std::size_t most_detailed_runs = 8;
  static constexpr std::size_t timeline_cells = 1'000'000;

  Study study;
  /// Of the first replica of the first runs.
  std::vector<RunDetail> details;
  /// The run that the verdict speaks of.
  std::size_t subject = 0;
  /// That run again with exact time limits.
  std::optional<RunResult> with_exact_limits;
  /// Something other than placement and backfill was varied.
  bool is_sweep = false;
  /// For each run, what the gaps between submissions were multiplied by.
  std::vector<double> time_scales;
  double stranded_mb_per_cpu = 0;
  std::string command;
  std::optional<Advice> advice;

  [[nodiscard]] bool has_causes() const {
    return advice || !study.runs.front().replicas.front().why.by.empty();
  }
};

void write_html(std::ostream& out, const Report& report);

}  // namespace sjp
