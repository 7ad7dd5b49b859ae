// A real Slurm, through libslurm. `SLURM_CONF` says which.
#pragma once

#include "model/daemon/controller.hpp"

namespace sjp {

/// Reads slurm.conf, and throws `Error` if it cannot. The controller is not called yet: each call
/// throws `ControllerError` while it is down, or of a release that this libslurm cannot speak to.
[[nodiscard]] std::shared_ptr<Controller> connect_slurm();

/// The release that this program was built for, such as `22.05.8`.
[[nodiscard]] std::string libslurm_version();

/// What `sjpctl doctor` needs beyond a snapshot.
struct SlurmFacts {
  std::string controller_version;
  /// `SlurmctldHost`, the primary first.
  Names controllers;
  /// The controller's slurm.conf, beside which it looks for job_submit.lua.
  std::string conf_path;
  Names job_submit_plugins;
  /// `PluginDir`.
  Names plugin_dirs;
  /// Whether job_submit_lua.so is there. It is unknown if one of the folders cannot be seen.
  std::optional<bool> has_lua_plugin;
  std::string slurm_user;
  /// This process runs as root, SlurmUser or an Administrator, so it may write AdminComment.
  bool may_update = false;
  /// Those of `jobs`, `nodes`, `partitions`, `reservations`, `usage` and `users` that
  /// `PrivateData` hides from a user without such rights.
  Names private_data;
  std::string scheduler_type;
  /// `SchedulerParameters`, such as `bf_one_resv_per_job` and `bf_interval=30`.
  Names scheduler_parameters;
  bool has_slurmdbd = false;
};

/// Like `read_slurm_facts`, it calls the controller.
[[nodiscard]] Accounting read_slurm_accounting();

/// The cluster with each partition's `AllowQos` as the controller has it now.
[[nodiscard]] Cluster with_present_allow_qos(Cluster cluster);

/// Calls the controller, so it may block for 10 s and throw `ControllerError`. Any thread may call.
[[nodiscard]] SlurmFacts read_slurm_facts();

}  // namespace sjp
