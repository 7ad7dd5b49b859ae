#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <sstream>

#include "io/slurm/accounts.hpp"
#include "io/slurm/library.hpp"
#include "io/slurm/slurm.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace slurm {
namespace {

/// The plugin holds the names under which it looks for its own Lua.
std::string lua_version_of(const slurm_conf_t& conf) {
  for (const std::string& folder : split(text_of(conf.plugindir), ':')) {
    std::ostringstream bytes;
    bytes << std::ifstream(folder + "/job_submit_lua.so", std::ios::binary).rdbuf();
    for (const std::string version : {"5.1", "5.2", "5.3", "5.4"}) {
      if (bytes.view().find("liblua" + version) != std::string_view::npos) return version;
    }
  }
  return "";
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

SlurmFacts read_slurm_facts() {
  using namespace slurm;
  const auto library = open_library();
  const ConfReply conf = fetch_conf();
  return {.controller_version = std::string(text_of(conf->version)),
          .controllers = controllers_of(*conf),
          .conf_path = std::string(text_of(conf->slurm_conf)),
          .job_submit_plugins = split(text_of(conf->job_submit_plugins)),
          .lua_version = lua_version_of(*conf),
          .slurm_user = std::string(text_of(conf->slurm_user_name)),
          .may_update = may_update(*conf),
          .private_data = private_data_of(*conf),
          .scheduler_type = std::string(text_of(conf->schedtype)),
          .scheduler_parameters = split(text_of(conf->sched_params)),
          .has_slurmdbd = has_slurmdbd(*conf)};
}

}  // namespace sjp
