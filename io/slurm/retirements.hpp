// Slurm kills a pending job whose partition or node is gone when it next reads slurm.conf. So what
// an administrator has taken out of that file counts as out of service from then on.
#pragma once

#include <set>

#include "model/slurm/snapshot.hpp"

namespace sjp::slurm {

class Retirements {
 public:
  /// A file that cannot be read, as while it is being edited, changes nothing.
  void read(const std::string& conf_path);

  /// A part that it changes keeps its pointer for as long as it stays the same.
  [[nodiscard]] Snapshot applied_to(Snapshot snapshot);

 private:
  /// Only a name that was once in the file counts, since scontrol can add others.
  struct Names {
    std::set<std::string> once;
    std::set<std::string> gone;

    void see(std::set<std::string> present);
  };

  std::vector<std::string> lines_;
  Names nodes_;
  Names partitions_;
  Snapshot read_;
  Snapshot shown_;
};

}  // namespace sjp::slurm
