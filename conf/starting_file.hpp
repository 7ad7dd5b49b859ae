// What `sjpctl init` prints.
#pragma once

#include "model/settings/settings.hpp"

namespace sjp {

/// An `sjp.toml` in observe mode that turns on every kind of job, and declares only alternatives
/// that differ in nothing a site's rule might care about. It keeps the rest of `[general]`.
[[nodiscard]] std::string starting_file(const Cluster& cluster, const GeneralSettings& general);

}  // namespace sjp
