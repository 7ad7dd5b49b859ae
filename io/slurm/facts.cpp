#include <unistd.h>

#include <algorithm>
#include <span>

#include "io/slurm/accounts.hpp"
#include "io/slurm/library.hpp"
#include "io/slurm/machine.hpp"
#include "io/slurm/slurm.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace slurm {
namespace {

/// Slurm's `configure` leaves the plugin out, with a mere warning, where it finds no Lua.
std::optional<bool> has_lua_plugin(const Names& folders) {
  const auto has = [](const std::string& file) {
    return [file](const std::string& folder) { return access((folder + file).c_str(), F_OK) == 0; };
  };
  if (std::ranges::any_of(folders, has("/job_submit_lua.so"))) return true;
  if (!folders.empty() && std::ranges::all_of(folders, has("/."))) return false;
  return std::nullopt;
}

bool may_update(const slurm_conf_t& conf) {
  if (geteuid() == 0 || geteuid() == conf.slurm_user_id) return true;
  if (!has_slurmdbd(conf)) return false;
  const AccountsReply reply = fetch_accounts(ASSOC_MGR_INFO_FLAG_USERS);
  return std::ranges::any_of(items_of<slurmdb_user_rec_t>(reply->user_list), [](const auto* user) {
    return user->uid == geteuid() && user->admin_level == SLURMDB_ADMIN_SUPER_USER;
  });
}

}  // namespace
}  // namespace slurm

Accounting read_slurm_accounting() {
  const auto library = slurm::open_library();
  return slurm::read_accounting();
}

Cluster with_present_allow_qos(Cluster cluster) {
  using namespace slurm;
  const auto library = open_library();
  const auto partitions = fetch<PartitionsReply>(
      "read partitions from slurmctld",
      [](auto** reply) { return slurm_load_partitions(0, reply, SHOW_ALL | SHOW_LOCAL); });
  if (!partitions) return cluster;
  for (const auto& record : std::span(partitions->partition_array, partitions->record_count)) {
    if (const auto index = cluster.find_partition(text_of(record.name)))
      cluster.partitions[*index].allow_qos = allowed_in(record.allow_qos);
  }
  return cluster;
}

SlurmFacts read_slurm_facts() {
  using namespace slurm;
  const auto library = open_library();
  const ConfReply conf = fetch_conf();
  const Names plugin_dirs = split(text_of(conf->plugindir), ':');
  return {.controller_version = std::string(text_of(conf->version)),
          .controllers = controllers_of(*conf),
          .conf_path = std::string(text_of(conf->slurm_conf)),
          .job_submit_plugins = split(text_of(conf->job_submit_plugins)),
          .plugin_dirs = plugin_dirs,
          .has_lua_plugin = has_lua_plugin(plugin_dirs),
          .slurm_user = std::string(text_of(conf->slurm_user_name)),
          .may_update = may_update(*conf),
          .private_data = private_data_of(*conf),
          .scheduler_type = std::string(text_of(conf->schedtype)),
          .scheduler_parameters = split(text_of(conf->sched_params)),
          .has_slurmdbd = has_slurmdbd(*conf)};
}

}  // namespace sjp
