// The rule of job_submit.lua by which a job lists further partitions.
#include <fmt/core.h>
#include <algorithm>
#include <map>

#include "model/util/strings.hpp"
#include "sim/lab/change/conf_text.hpp"
#include "sim/lab/steps/parts.hpp"

namespace sjp {
namespace {

std::string lua_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char letter : text) {
    const bool is_plain = letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\';
    quoted += is_plain ? std::string(1, letter)
                       : fmt::format("\\{:03}", static_cast<unsigned char>(letter));
  }
  return quoted + '"';
}

Names listing_rule(const Scenario& site) {
  std::map<std::string, Names> further;
  for (const auto& [from, to] : site.also_in) further[from].push_back(to);
  Names entries;
  for (const auto& [from, to] : further)
    entries.push_back(fmt::format("[{}] = {}", lua_string(from), lua_string(join(to))));
  const Cluster& cluster = site.conf.cluster;
  const auto usual = cluster.default_partition();
  return {"if not job_desc.reservation then",
          "  local also = { " + join(entries, ", ") + " }",
          "  local own = job_desc.partition or " +
              lua_string(usual ? cluster.partitions[*usual].name : ""),
          R"(  for name in own:gmatch("[^,]+") do)",
          "    if also[name] then",
          R"(      job_desc.partition = (job_desc.partition or own) .. "," .. also[name])",
          "    end",
          "  end",
          "end"};
}

}  // namespace

Steps lua_steps(const Passage& passage) {
  if (passage.after.also_in == passage.before.also_in) return {};
  constexpr StepGroup::Place lua = StepGroup::Place::job_submit_lua;
  const Names rule = listing_rule(passage.after);
  Names plugins = split(value_in(cluster_pairs(passage.conf), "JobSubmitPlugins").value_or(""));
  if (contains(plugins, "lua") || contains(plugins, "job_submit/lua")) {
    return {{{lua,
              "In slurm_job_submit of job_submit.lua, after your own choice of partition and "
              "before any call of sjp.place, add:",
              rule}},
            {{lua, "In job_submit.lua, take out:", rule}}};
  }

  Names script = {"function slurm_job_submit(job_desc, part_list, submit_uid)"};
  for (const std::string& line : rule) script.push_back("  " + line);
  script.insert(script.end(), {"  return slurm.SUCCESS", "end",
                               "function slurm_job_modify() return slurm.SUCCESS end"});
  Steps steps = {
      {{StepGroup::Place::shell,
        "As root, check that Slurm has its Lua plugin. Without it, stop here and go back:",
        {"scontrol show config | sed -n 's/^PluginDir *= //p' | tr : '\\n' |",
         "  xargs -I{} find {} -name job_submit_lua.so | grep ."}},
       {lua, "Beside slurm.conf, make the file job_submit.lua:", script}}};
  plugins.emplace_back("lua");
  const Change loading = {{EditOf::slurm_conf, "JobSubmitPlugins", join(plugins)}};
  steps += conf_steps(passage.of(loading));
  return steps;
}

}  // namespace sjp
