// What goes over sjpd's socket: one line of JSON each way. docs/operations.md has the commands.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "model/slurm/job.hpp"

namespace sjp {

using Json = nlohmann::ordered_json;

/// One line, without its end. Bytes that are not UTF-8 are replaced, never refused.
[[nodiscard]] std::string json_line(const Json& value);

namespace control {

inline constexpr int protocol_version = 1;
inline constexpr std::size_t max_call_bytes = 65536;
inline constexpr std::size_t max_arguments = 256;

struct Call {
  std::string command;
  Names arguments;

  bool operator==(const Call&) const = default;
};

[[nodiscard]] std::string socket_path(const std::string& state_dir);
/// Where this user's `sjpd --demo` keeps its socket and journal.
[[nodiscard]] std::string demo_state_dir();

/// Throws `UsageError` unless the argument is a job's id.
[[nodiscard]] JobId job_named(std::string_view word);

/// Takes any bytes, and throws `UsageError` unless they are a call of this version.
[[nodiscard]] Call parse_call(std::string_view line);
[[nodiscard]] std::string call_line(const Call& call);

[[nodiscard]] std::string result_line(Json result);
[[nodiscard]] std::string error_line(const std::exception& error);

/// The result, or throws what the daemon threw: `UsageError` or `Error`.
[[nodiscard]] Json parse_reply(std::string_view line);

}  // namespace control
}  // namespace sjp
