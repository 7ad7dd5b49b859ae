#include "apps/sjpctl/effect.hpp"

#include "apps/sjpctl/printing.hpp"
#include "io/terminal/command.hpp"
#include "model/util/error.hpp"
#include "model/util/shell.hpp"

namespace sjp {
namespace {

Json no_effect(Names why) { return {{"effect", nullptr}, {"effect_text", std::move(why)}}; }

}  // namespace

Json replayed_effect(const Invocation& invocation, const JournalPlace& place, TimeRange period) {
  if (place.is_demo) {
    return no_effect({"The demo has no Slurm to ask for its limits. This replays its jobs:",
                      "sjpsim effect --workload slim-fat --placement static"});
  }
  // The jobs that came before sjp first acted owe it nothing.
  const std::optional<Time> acted_at = JournalReader(place.path).first_acted_at(period);
  const Time since = acted_at ? std::max(period.since, *acted_at - minute_s) : period.since;
  Names command = {"sjpsim",    "effect",
                   "--journal", place.path,
                   "--since",   std::to_string(since),
                   "--until",   std::to_string(period.until),
                   "--set",     acted_at ? "general.mode=enforce" : "general.mode=observe"};
  const std::string config = invocation.config.empty() ? place.config : invocation.config;
  if (!config.empty()) command.insert(command.end(), {"--config", config});
  if (!invocation.replays) return no_effect({"This would tell:", shell_line(command)});

  // This may be the controller's host, which has more urgent work.
  command.front() = sibling_program("sjpsim");
  command.insert(command.begin(), "nice");
  command.insert(command.end(), {"--threads", "1", "--json"});
  try {
    const Json study = Json::parse(command_output(command, {.timeout_s = hour_s}));
    Names sentences = study.at("verdict");
    if (since > period.since)
      sentences.push_back("That counts from " + shown("at", since) + ", when sjp began to act.");
    return {{"effect", study.at("effect")}, {"effect_text", sentences}};
  } catch (const Error& error) {
    return no_effect({std::string("The replay could not be made: ") + error.what()});
  }
}

}  // namespace sjp
