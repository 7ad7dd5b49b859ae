// A file to a command. Each prints its result, and throws `Error` or `UsageError`.
#pragma once

#include "apps/sjpsim/inputs.hpp"

namespace sjp {

void run_compare(const Flags& flags);
void run_why(const Flags& flags);
void run_advise(const Flags& flags);
void run_job(const Flags& flags);
void run_effect(const Flags& flags);
void run_diff(const Flags& flags);
void run_validate(const Flags& flags);
void run_forecast_test(const Flags& flags);
void run_tune(const Flags& flags);
void run_capture(const Flags& flags);

/// The settings of an sjpd that runs on this host, as TOML. Empty if none does.
[[nodiscard]] std::string running_settings();

/// Does the runs that the flags ask for. `print_study` also gives the study its verdict.
void compare(const Flags& flags, void (*print_study)(Study&, const Flags&, const LoadedInputs&));

}  // namespace sjp
