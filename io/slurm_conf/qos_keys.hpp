// sacctmgr's names for the fields of a QOS or an association.
#pragma once

#include "model/slurm/accounting.hpp"

namespace sjp {

/// One name for each field, from any that sacctmgr prints or takes. Both are in lower case.
[[nodiscard]] std::string sacctmgr_name(std::string name);

/// The kind of limit that a field of that name holds, with no resource if it is a list of them.
[[nodiscard]] std::optional<TresLimit> tres_limit_named(const std::string& name);

/// The same for the other limits.
[[nodiscard]] FurtherLimit::Key further_limit_named(std::string name);

/// Whether the simulator does what that flag of a QOS says.
[[nodiscard]] bool is_modelled_flag(std::string_view flag);

/// As `sacctmgr modify qos` would, so that a limit of -1 lifts it. Returns whether a limit was set.
/// Throws `UsageError` for a wrong key or value.
bool set_qos_field(Qos& qos, std::string_view key, std::string_view value);

}  // namespace sjp
