#include "model/pending/evacuation.hpp"

#include <algorithm>

#include "model/edit/job_edit.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

/// Slurm kills a pending job when any partition that it lists is deleted. Those that it would have
/// had anyway stay.
void leave(JobEdit& edit, const Names& closed) {
  const Mark& mark = edit.mark;
  const auto is_closed = [&](const std::string& name) { return contains(closed, name); };
  if (std::ranges::none_of(edit.fields.partitions, is_closed)) return;
  edit.add_home();
  Names open = edit.fields.partitions;
  std::erase_if(open, [&](const std::string& name) {
    return is_closed(name) && !contains(mark.was.empty() ? mark.asked : mark.was, name);
  });
  if (!open.empty()) edit.set_partitions(std::move(open));
}

}  // namespace

std::optional<JobChange> evacuation_of(const Job& job, const Names& closed, Time now) {
  const auto is_closed = [&](std::string_view name) { return contains(closed, name); };
  const auto pin = our_pin(job);
  const bool is_there = std::ranges::any_of(job.detail->request.partitions, is_closed);
  if (job.state != JobState::pending || !(is_there || (pin && is_closed(*pin)))) return {};
  const bool is_ours = is_as_we_left_it(job);
  if (!is_ours && !pin) return {};
  JobEdit edit(job);
  if (pin) edit.release_pin();
  if (is_ours) leave(edit, closed);
  if (!pin && same_set(edit.fields.partitions, job.detail->request.partitions)) return {};
  return edit.finish(job.id, pin ? ChangeKind::release : ChangeKind::undo,
                     "evacuated to " + join(edit.fields.partitions), now);
}

std::vector<JobChange> evacuate(const Queue& queue, const Names& places, Time now) {
  std::vector<JobChange> changes;
  for (const Job& job : queue.jobs) {
    if (auto change = evacuation_of(job, places, now)) changes.push_back(*std::move(change));
  }
  return changes;
}

}  // namespace sjp
