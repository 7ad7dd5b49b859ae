// `sjpctl loans`, and what the other commands say of lending.
#pragma once

#include "apps/sjpd/commands/views.hpp"

namespace sjp {

/// Of a capped job, as of the lender's last round. Nothing for any other, or while lending is off.
[[nodiscard]] std::optional<Refusal> refusal_of(const RequestContext& context, const Job& job);

struct LoanCounts {
  std::int64_t jobs = 0;
  Tres held;
  /// The capped jobs, by why they have no loan.
  std::map<Refusal, std::int64_t> refused;
};

[[nodiscard]] LoanCounts count_loans(const RequestContext& context, const Viewer& viewer);

[[nodiscard]] Json loans_view(const RequestContext& context, const Viewer& viewer);

/// QOS and associations as they are at this moment. It calls the controller, and so can take 10 s.
[[nodiscard]] Accounting accounting_now(const RequestContext& context);

/// Likewise for `AllowQos`, which the script has set a moment before `doctor` is asked.
[[nodiscard]] Cluster cluster_now(const RequestContext& context);

/// `what` is `setup` or `remove`.
[[nodiscard]] Json loans_script_view(const RequestContext& context, const std::string& what);

}  // namespace sjp
