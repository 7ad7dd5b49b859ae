// Jobs that a person has changed since they were submitted.
#pragma once

#include <set>
#include "model/slurm/queue.hpp"

namespace sjp {

/// Rule `people-win` for jobs that the site's rule placed, whose marks cannot show that a person
/// changed them. Every queue should pass through `see`.
class ManualEdits {
 public:
  void see(const std::shared_ptr<const Queue>& queue);
  [[nodiscard]] bool contains(JobId id) const { return changed_.contains(id); }

 private:
  std::shared_ptr<const Queue> last_;
  std::set<JobId> changed_;
};

}  // namespace sjp
