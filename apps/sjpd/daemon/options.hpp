#pragma once

#include "model/settings/settings.hpp"

namespace sjp {

/// sjpd's command line. Empty means not given.
struct DaemonOptions {
  std::string config;
  std::string state_dir;
  std::optional<Mode> mode;
  bool dry_run = false;
  bool once = false;
  bool undo = false;
  /// `undo`, unless the mode is `observe`.
  bool after_crash = false;
  bool json = false;
  std::string listen;
  Names allowed_hosts;
  bool demo = false;
  double speed = 60;
};

}  // namespace sjp
