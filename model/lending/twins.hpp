// A job on loan runs under the twin of its QOS, which has the same terms but for the caps that are
// lifted. This says which twins a site needs. The printed set-up, the simulator and sjpd's check
// all go by it.
#pragma once

#include "model/lending/refusal.hpp"
#include "model/settings/settings.hpp"
#include "model/slurm/accounting.hpp"

namespace sjp {

/// Whether a loan lifts this limit of a QOS: a cap on what one user or account has running.
[[nodiscard]] bool is_lifted(const TresLimit& limit);

class Twins {
 public:
  Twins(const Cluster& cluster, const Accounting& accounting, const LimitsSettings& limits)
      : cluster_(cluster), accounting_(accounting), limits_(limits) {}

  [[nodiscard]] std::string name_for(std::string_view own) const;
  /// The QOS of which that is the name of the twin, or null.
  [[nodiscard]] const Qos* own_of(std::string_view twin) const;
  /// A twin, or the one QOS that version 0.1.0 lent. No user may have it.
  [[nodiscard]] bool is_for_loans(std::string_view qos) const;

  /// Why the jobs of this QOS can have no loan, whatever is set up.
  [[nodiscard]] Refusal refusal_of(const Qos& own) const;

  /// A sentence for each such reason that lies in the terms of a QOS in use.
  [[nodiscard]] Names why_some_cannot_borrow() const;

  /// Every QOS as it should be. A twin that is no longer needed stays as it is.
  [[nodiscard]] std::vector<Qos> wanted_qos() const;
  /// The partition's `AllowQos` as it should be, given those.
  [[nodiscard]] Names wanted_allow_qos(const Partition& partition,
                                       const std::vector<Qos>& wanted) const;

 private:
  [[nodiscard]] Names qos_in_use() const;
  [[nodiscard]] bool can_be_recalled(const Qos& own) const;
  [[nodiscard]] std::optional<Qos> twin_of(const Qos& own) const;

  const Cluster& cluster_;
  const Accounting& accounting_;
  const LimitsSettings& limits_;
};

/// Does what the script of `loans_setup` does, with the edits of slurm.conf that it names.
void set_up_loans(Cluster& cluster, Accounting& accounting, const LimitsSettings& limits);

}  // namespace sjp
