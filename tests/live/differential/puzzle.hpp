// A seeded scenario for both a real slurmctld and the simulator.
#pragma once

#include "model/slurm/job_request.hpp"

namespace sjp::test {

struct PuzzleJob {
  std::string user;
  Request request;
  std::int32_t nice = 0;
  /// With `request.array`.
  std::int32_t tasks = 1;
  std::int32_t throttle = 0;
};

struct Puzzle {
  /// Lines of slurm.conf.
  std::string machine;
  Names policy;
  /// For `sacctmgr add qos high`.
  std::string high_qos;
  /// Each is pinned, and they all fit at once.
  std::vector<PuzzleJob> running;
  std::vector<PuzzleJob> queued;
};

[[nodiscard]] Puzzle draw_puzzle(std::uint64_t seed);

[[nodiscard]] std::string sbatch_flags(const PuzzleJob& job);

}  // namespace sjp::test
