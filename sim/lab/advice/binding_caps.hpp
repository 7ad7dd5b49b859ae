// The caps behind a site's waiting.
#pragma once

#include "sim/lab/advice/candidates.hpp"

namespace sjp {

struct BindingCap {
  /// One of the two is null.
  const Qos* qos = nullptr;
  const Association* association = nullptr;
  TresLimit limit;

  /// As `why` names it.
  [[nodiscard]] std::string words() const;
};

/// The caps on jobs or on room that have a hundredth of the waiting or more, the most first.
[[nodiscard]] std::vector<BindingCap> binding_caps(const SiteToday& site);

/// The QOS of the jobs that caps hold.
[[nodiscard]] Names capped_qos(const SiteToday& site);

/// It gives the QOS or the account that cap. A `most` of `no_cap` lifts it.
[[nodiscard]] Edit cap_edit(EditOf of, const std::string& name, const TresLimit& limit);

/// A partition's cap that only repeats one of its jobs' QOS, and the change that leaves the cap to
/// those QOS.
struct RepeatedCap {
  BindingCap cap;
  std::string repeats;
  Change change;
};
[[nodiscard]] std::optional<RepeatedCap> repeated_cap(const SiteToday& site);

}  // namespace sjp
