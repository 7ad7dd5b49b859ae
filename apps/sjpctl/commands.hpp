// sjpctl's commands. Each prints its result and returns the exit status.
#pragma once

#include <span>

#include "apps/sjpctl/invocation.hpp"

namespace sjp {

/// What a command takes after its name.
enum class Takes : std::uint8_t {
  nothing,
  job,
  mode,
  script,
  settings,
  places,
  passed_on,
  report_flags,
  log_flags,
  fit_flags,
  job_and_changes
};

struct Command {
  const char* group;
  const char* name;
  Takes takes;
  int (*run)(const Invocation&);
  const char* summary;
};

[[nodiscard]] std::span<const Command> commands();

int run_status(const Invocation& invocation);
int run_explain(const Invocation& invocation);
int run_place(const Invocation& invocation);
int run_forecast(const Invocation& invocation);
int run_loans(const Invocation& invocation);
int run_set(const Invocation& invocation);
int run_doctor(const Invocation& invocation);

// These read the journal themselves, and so work without the daemon.
int run_log(const Invocation& invocation);
int run_report(const Invocation& invocation);
int run_fit(const Invocation& invocation);

}  // namespace sjp
