// Works out forecasts and explanations for those who ask, on their threads and never on an actor's.
#pragma once

#include <functional>
#include <mutex>

#include "apps/sjpd/daemon/request_context.hpp"
#include "model/answer/job_answer.hpp"

namespace sjp {

struct QueueForecast {
  /// If every job runs to its limit.
  struct ByLimits {
    Time start_at = never;
    std::uint32_t priority = 0;
    std::string partition;
    std::string nodes;
  };
  struct Row {
    /// With its task, also where that is still in its array's record.
    JobId id;
    /// In `snapshot`.
    const Job* job = nullptr;
    StartForecast forecast;
    ByLimits by_limits;
  };

  Snapshot snapshot;
  Time now = 0;
  std::vector<Row> rows;
  /// Parallel, if changes were tried.
  std::vector<Row> changed;
  Names warnings;
};

/// What users and the live view ask of it takes a tenth of a core at most, over time. Beyond that
/// they get the last forecast, and no causes from the journal. Any thread may call.
class HelpDesk {
 public:
  /// Gives the output of `scontrol show` and a word, such as `config`.
  using Scontrol = std::function<std::string(const std::string& what)>;

  explicit HelpDesk(Scontrol scontrol);
  HelpDesk(const HelpDesk&) = delete;
  HelpDesk& operator=(const HelpDesk&) = delete;
  ~HelpDesk();

  /// Each change is a `KEY=VALUE` of slurm.conf. These throw `Error` if Slurm does not answer.
  [[nodiscard]] QueueForecast forecast(const RequestContext& context, const Names& changes,
                                       bool is_trusted);
  /// For a job that would be submitted now.
  [[nodiscard]] JobAnswer answer_for(const RequestContext& context, const Request& request,
                                     const std::string& user, bool is_trusted);

  /// Adds what the journal and runs of the queue tell, or else a note on why they do not.
  void complete(JobAnswer& answer, const RequestContext& context, JobId id, bool is_trusted);

 private:
  class Work;

  std::mutex mutex_;
  std::unique_ptr<Work> work_;
};

}  // namespace sjp
