#include "apps/sjpd/commands/commands.hpp"

#include <array>
#include <nlohmann/json.hpp>

#include "apps/sjpd/commands/doctor.hpp"
#include "apps/sjpd/commands/explain.hpp"
#include "apps/sjpd/commands/forecast.hpp"
#include "apps/sjpd/commands/loans.hpp"
#include "apps/sjpd/commands/sbatch_flags.hpp"
#include "apps/sjpd/commands/views.hpp"
#include "conf/starting_file.hpp"
#include "model/room/free_resources.hpp"
#include "model/slurm/hostlist.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

struct Asked {
  Daemon& daemon;
  const Names& arguments;
  control::Peer peer;

  [[nodiscard]] RequestContext context() const { return daemon.context(); }
  [[nodiscard]] std::string who() const { return "uid " + std::to_string(peer.uid); }
  [[nodiscard]] Viewer viewer() const {
    return {.only_uid = peer.trusted ? std::nullopt : std::optional(peer.uid),
            .sees_names = true,
            .is_trusted = peer.trusted};
  }
  /// For an answer that tells of nodes and partitions.
  [[nodiscard]] RequestContext context_with_nodes() const {
    RequestContext whole = context();
    if (!peer.trusted && (whole.is_private("nodes") || whole.is_private("partitions")))
      throw Error("permission denied: PrivateData hides the nodes from users");
    return whole;
  }
};

std::string sentence_of(const CommandResult& result) {
  if (result.applied + result.refused + result.failed == 0) return "Nothing was changed.";
  std::string text = counted(result.applied, "change") + " made";
  if (result.refused > 0) {
    text += "; " + counted(result.refused, "job") + " had started or been changed meanwhile";
  }
  if (result.failed > 0) text += "; " + grouped(result.failed) + " failed";
  return text + ".";
}

Json result_view(const CommandResult& result) {
  if (!result.error.empty()) {
    throw Error(result.error + (result.applied > 0 ? ". " + sentence_of(result) : ""));
  }
  return {{"applied", result.applied}, {"refused", result.refused}, {"text", sentence_of(result)}};
}

Json mode(const Asked& asked) {
  const Mode mode = mode_named(asked.arguments[0]);
  asked.daemon.set_mode(mode, asked.who());
  return {{"mode", to_string(mode)},
          {"text", "The mode is " + std::string(to_string(mode)) +
                       " until sjpd is stopped. To keep it, set general.mode in sjp.toml."}};
}

Json pause(const Asked& asked, bool paused) {
  asked.daemon.set_paused(paused, asked.who());
  return {{"paused", paused},
          {"text",
           paused ? "Paused: jobs go by the site's own rule until sjpctl resume." : "Resumed."}};
}

Json reload(const Asked& asked) {
  const Names warnings = asked.daemon.reload(asked.who());
  const std::string_view mode = to_string(asked.context().settings().general.mode);
  return {{"mode", mode},
          {"warnings", warnings},
          {"text", "Reloaded. The mode is " + std::string(mode) + "."}};
}

Json recheck(const Asked& asked) {
  return result_view(
      asked.daemon.order([](Graph& graph, Reply reply) { graph.recheck(std::move(reply)); }));
}

Json release(const Asked& asked) {
  const JobId job = control::job_named(asked.arguments[0]);
  return result_view(asked.daemon.order(
      [job](Graph& graph, Reply reply) { graph.release(job, std::move(reply)); }));
}

Json undo(const Asked& asked) {
  asked.daemon.note("undo, by " + asked.who());
  Json result = result_view(
      asked.daemon.order([](Graph& graph, Reply reply) { graph.undo(std::move(reply)); }));
  const RequestContext context = asked.context();
  if (!context.status.paused && context.settings().general.mode != Mode::observe) {
    result["warnings"] = {"sjp goes on placing new jobs; sjpctl pause stops that"};
  }
  return result;
}

Json evacuate(const Asked& asked) {
  const RequestContext context = asked.context();
  context.require_data();
  const Table& table = context.status.table;
  const Cluster& cluster = table.site->cluster;
  const Names places = expand_hostlist(asked.arguments[0]);
  Names in_service;
  for (const std::string& name : places) {
    const auto partition = cluster.find_partition(name);
    const auto node = table.site->find_node(name);
    if (!partition && !node) throw Error("no partition or node is called " + quoted_text(name));
    if (partition ? is_in_service(cluster.partitions[*partition], table.load->room)
                  : table.load->room.condition[*node] != NodeCondition::unavailable) {
      in_service.push_back(name);
    }
  }
  asked.daemon.note("evacuation of " + asked.arguments[0] + ", by " + asked.who());
  Json result = result_view(asked.daemon.order(
      [&](Graph& graph, Reply reply) { graph.evacuate(places, std::move(reply)); }));
  if (!in_service.empty()) {
    result["warnings"] = {"sjp may send jobs to " + join(in_service) +
                          " again; drain before you evacuate, or run sjpctl pause"};
  }
  return result;
}

Json loans(const Asked& asked) {
  if (asked.arguments.empty()) return loans_view(asked.context(), asked.viewer());
  if (!asked.peer.trusted)
    throw Error("permission denied: only root and sjpd's own user may have that script");
  return loans_script_view(asked.context(), join(asked.arguments, " "));
}

Json place(const Asked& asked) {
  const RequestContext context = asked.context_with_nodes();
  context.require_data();
  Request request = parse_sbatch_flags(asked.arguments, asked.peer.uid, context.now);
  if (request.uid != asked.peer.uid && !asked.peer.trusted) {
    throw Error("only root and sjpd's own user may ask for another --uid");
  }
  request.group_partitions = partitions_open_to(request.uid, *context.status.snapshot.cluster);
  return new_job_view(context, std::move(request), asked.viewer());
}

Json init(const Asked& asked) {
  const RequestContext context = asked.context();
  context.require_data();
  return {{"toml", starting_file(*context.status.snapshot.cluster, context.settings().general)}};
}

Json explain(const Asked& asked) {
  return explain_view(asked.context(), control::job_named(asked.arguments[0]), asked.viewer());
}

enum class Access : std::uint8_t { anyone, trusted };
constexpr int any_number = -1;

struct Command {
  std::string_view name;
  Access access = Access::trusted;
  int arguments = 0;
  Json (*run)(const Asked&) = nullptr;
};

constexpr auto commands = std::to_array<Command>({
    {"status", Access::anyone, 0, [](auto& at) { return status_view(at.context(), at.viewer()); }},
    {"nodes", Access::anyone, 0, [](auto& at) { return nodes_view(at.context_with_nodes()); }},
    {"table", Access::anyone, 0, [](auto& at) { return table_view(at.context_with_nodes()); }},
    {"pins", Access::anyone, 0, [](auto& at) { return pins_view(at.context(), at.viewer()); }},
    {"stats", Access::anyone, 0, [](auto& at) { return stats_view(at.context()); }},
    {"loans", Access::anyone, any_number, loans},
    {"explain", Access::anyone, 1, explain},
    {"place", Access::anyone, any_number, place},
    {"doctor", Access::trusted, 0, [](auto& at) { return doctor_view(at.context()); }},
    {"forecast", Access::anyone, any_number,
     [](auto& at) { return forecast_view(at.context(), at.arguments, at.viewer()); }},
    {"init", Access::trusted, 0, init},
    {"mode", Access::trusted, 1, mode},
    {"pause", Access::trusted, 0, [](auto& at) { return pause(at, true); }},
    {"resume", Access::trusted, 0, [](auto& at) { return pause(at, false); }},
    {"reload", Access::trusted, 0, reload},
    {"recheck", Access::trusted, 0, recheck},
    {"release", Access::trusted, 1, release},
    {"evacuate", Access::trusted, 1, evacuate},
    {"undo", Access::trusted, 0, undo},
});

std::string answer(Daemon& daemon, const control::Call& call, const control::Peer& peer) {
  const auto* const command = std::ranges::find(commands, call.command, &Command::name);
  if (command == commands.end()) throw UsageError("no command " + quoted_text(call.command));
  if (command->access == Access::trusted && !peer.trusted) {
    throw Error("permission denied: only root and sjpd's own user may run " + call.command);
  }
  if (command->arguments != any_number && std::ssize(call.arguments) != command->arguments) {
    throw UsageError(call.command + " takes " + counted(command->arguments, "argument"));
  }
  return control::result_line(command->run({daemon, call.arguments, peer}));
}

}  // namespace

control::Service control_service(Daemon& daemon) {
  return {.answer = [&daemon](const auto& call,
                              const auto& peer) { return answer(daemon, call, peer); },
          .is_quick = [](const control::Call& call) { return call.command == "status"; }};
}

std::string result_text(const CommandResult& result, bool as_json) {
  const Json view = result_view(result);
  return as_json ? json_line(view) : sentence_of(result);
}

}  // namespace sjp
