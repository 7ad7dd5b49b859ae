#include "model/slurm/job.hpp"

#include "model/util/strings.hpp"

namespace sjp {

std::string to_string(JobId id) {
  const std::string number = std::to_string(id.number);
  return id.task == JobId::no_task ? number : number + "_" + std::to_string(id.task);
}

std::optional<JobId> parse_job_id(std::string_view text) {
  const std::size_t bar = text.find('_');
  const auto number = parse_number<std::uint32_t>(text.substr(0, bar));
  if (!number) return std::nullopt;
  if (bar == std::string_view::npos) return JobId{.number = *number};
  const auto task = parse_number<std::uint32_t>(text.substr(bar + 1));
  if (!task || *task == JobId::no_task) return std::nullopt;
  return JobId{.number = *number, .task = *task};
}

std::optional<std::string_view> our_pin(const Job& job) {
  if (job.state != JobState::pending) return std::nullopt;
  const Names& nodes = job.detail->request.nodelist;
  if (nodes.size() != 1) return std::nullopt;
  const std::string_view pin = job.detail->mark.pin;
  return pin == nodes.front() ? std::optional(pin) : std::nullopt;
}

bool is_gathered(const Job& job) { return our_pin(job) && job.detail->mark.gathered; }

bool is_capped(const Job& job) {
  return job.state == JobState::pending &&
         (job.reason == Reason::user_cpu_cap || job.reason == Reason::account_cpu_cap ||
          job.reason == Reason::running_cap);
}

bool lacks_room(const Job& job) {
  return job.state == JobState::pending &&
         (job.reason == Reason::resources || job.reason == Reason::priority ||
          job.reason == Reason::node_unavailable);
}

}  // namespace sjp
