#include "io/control/protocol.hpp"

#include <unistd.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "model/util/error.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"

namespace sjp {

std::string json_line(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

namespace control {
namespace {

/// Copying a JSON value recurses, so a stranger's nesting must stop at the parser.
bool refuse_deep(int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
  constexpr int max_depth = 8;
  if (depth > max_depth) throw UsageError("the request is nested too deeply");
  return true;
}

void check_version(const Json& call) {
  const auto version = call.find("protocol");
  if (version == call.end() || !version->is_number_integer()) {
    throw UsageError("the request does not state its \"protocol\" version");
  }
  if (*version != protocol_version) {
    throw UsageError("this sjpd speaks protocol " + std::to_string(protocol_version) + ", not " +
                     version->dump() + "; use the sjpctl that came with it");
  }
}

Names arguments_of(const Json& call) {
  const auto list = call.find("arguments");
  if (list == call.end()) return {};
  if (!list->is_array() ||
      !std::all_of(list->begin(), list->end(), [](const Json& one) { return one.is_string(); })) {
    throw UsageError("the request's \"arguments\" must be a list of strings");
  }
  if (list->size() > max_arguments) {
    throw UsageError("the request has more than " + std::to_string(max_arguments) + " arguments");
  }
  return list->get<Names>();
}

}  // namespace

std::string socket_path(const std::string& state_dir) { return state_dir + "/sjpd.sock"; }

std::string demo_state_dir() {
  const char* const runtime = std::getenv("XDG_RUNTIME_DIR");
  if (runtime != nullptr && access(runtime, W_OK) == 0) return std::string(runtime) + "/sjp-demo";
  return "/tmp/sjp-demo-" + std::to_string(geteuid());
}

JobId job_named(std::string_view word) {
  if (const auto id = parse_job_id(word)) return *id;
  throw UsageError(quoted_text(word) + " is not a job id, such as 39 or 39_4");
}

Call parse_call(std::string_view line) {
  if (line.size() > max_call_bytes) {
    throw UsageError("the request is longer than " + std::to_string(max_call_bytes) + " bytes");
  }
  const Json call = Json::parse(line, refuse_deep, false);
  if (!call.is_object()) throw UsageError("the request is not a JSON object");
  check_version(call);
  const auto command = call.find("command");
  if (command == call.end() || !command->is_string()) {
    throw UsageError("the request names no \"command\"");
  }
  return {.command = command->get<std::string>(), .arguments = arguments_of(call)};
}

std::string call_line(const Call& call) {
  return json_line({{"protocol", protocol_version},
                    {"command", call.command},
                    {"arguments", call.arguments}}) +
         '\n';
}

std::string result_line(Json result) {
  return json_line({{"protocol", protocol_version}, {"result", std::move(result)}}) + '\n';
}

std::string error_line(const std::exception& error) {
  const bool usage = dynamic_cast<const UsageError*>(&error) != nullptr;
  return json_line({{"protocol", protocol_version},
                    {"error", error.what()},
                    {"kind", usage ? "usage" : "failure"}}) +
         '\n';
}

Json parse_reply(std::string_view line) {
  Json reply = Json::parse(line, nullptr, false);
  if (reply.contains("result")) return std::move(reply["result"]);
  if (!reply.contains("error") || !reply["error"].is_string()) {
    throw Error("sjpd's reply was cut short or is not of protocol " +
                std::to_string(protocol_version));
  }
  const std::string text = printable(reply["error"].get<std::string>());
  if (reply["kind"] == "usage") throw UsageError(text);
  throw Error(text);
}

}  // namespace control
}  // namespace sjp
