#include "apps/sjpd/commands/sbatch_flags.hpp"

#include <grp.h>
#include <pwd.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "model/slurm/hostlist.hpp"
#include "model/util/error.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"
#include "model/util/time_format.hpp"

namespace sjp {
namespace {

using Value = const std::string&;
constexpr std::size_t name_service_bytes = 1U << 20U;

template <class Parsed>
Parsed required(std::optional<Parsed> parsed, Value text, const char* what) {
  if (!parsed) throw UsageError(quoted_text(text) + " is not " + what);
  return *std::move(parsed);
}

std::int32_t count(Value text) {
  const auto number = parse_number<std::int16_t>(text);
  return required(number > 0 ? number : std::nullopt, text, "a count from 1 to 32767");
}

std::int64_t megabytes(Value text) {
  const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const std::string unit = lower_case(text.substr(digits));
  const auto number = parse_number<std::int32_t>(text.substr(0, digits));
  const Names units = {"k", "m", "g", "t", "kb", "mb", "gb", "tb"};
  const auto found = std::ranges::find(units, unit.empty() ? "m" : unit);
  const std::int64_t amount =
      required(found == units.end() ? std::nullopt : number, text, "a size such as 4000 or 32G");
  return ((amount << (10 * ((found - units.begin()) % 4))) + 1023) / 1024;
}

Names hosts(Value text) { return required(try_expand_hostlist(text, 65536), text, "a node list"); }

/// The count that ends `2`, `a100:2` or `gpu:a100:2`; one if there is none.
std::int32_t gpu_count(Value text) {
  return parse_number<std::int16_t>(text.substr(text.rfind(':') + 1)).value_or(1);
}

void set_nodes(Request& request, Value text) {
  const std::size_t dash = text.find('-');
  request.min_nodes = count(text.substr(0, dash));
  request.max_nodes = dash == std::string::npos ? request.min_nodes : count(text.substr(dash + 1));
}

void set_time(Request& request, Value text) {
  const Seconds limit_s = required(parse_slurm_duration(text), text, "a time such as 2:30:00");
  const bool endless = limit_s == 0 || limit_s == unlimited;
  request.time_limit_s = endless ? unlimited : (limit_s + minute_s - 1) / minute_s * minute_s;
}

void set_gres(Request& request, Value text) {
  for (const std::string& gres : split(text)) {
    if (gres == "gpu" || gres.starts_with("gpu:")) {
      request.gpus = gpu_count(gres);
    } else if (gres != "none") {
      request.other_gres = true;
    }
  }
}

void set_user(Request& request, Value text) {
  std::optional<std::uint32_t> uid = parse_number<std::uint32_t>(text);
  std::vector<char> buffer(name_service_bytes);
  passwd entry{};
  passwd* found = nullptr;
  if (!uid) getpwnam_r(text.c_str(), &entry, buffer.data(), buffer.size(), &found);
  if (found != nullptr) uid = found->pw_uid;
  request.uid = required(uid, text, "a user");
}

enum class Takes : std::uint8_t { nothing, value };

struct Flag {
  /// Its spellings, and those of flags with the same effect, between spaces.
  std::string_view names;
  Takes takes = Takes::value;
  void (*apply)(Request&, Value) = [](Request&, Value) {};
};

constexpr auto value = Takes::value;
constexpr auto flags = std::to_array<Flag>({
    {"-A --account", value, [](Request& to, Value text) { to.account = text; }},
    {"-q --qos", value, [](Request& to, Value text) { to.qos = text; }},
    {"-p --partition", value, [](Request& to, Value text) { to.partitions = split(text); }},
    {"-w --nodelist", value, [](Request& to, Value text) { to.nodelist = hosts(text); }},
    {"-x --exclude", value, [](Request& to, Value text) { to.exclude = hosts(text); }},
    {"-n --ntasks", value, [](Request& to, Value text) { to.tasks = count(text); }},
    {"-c --cpus-per-task", value, [](Request& to, Value text) { to.cpus_per_task = count(text); }},
    {"--ntasks-per-node", value, [](Request& to, Value text) { to.tasks_per_node = count(text); }},
    {"--mincpus", value, [](Request& to, Value text) { to.min_cpus = count(text); }},
    {"-N --nodes", value, set_nodes},
    {"--mem", value, [](Request& to, Value text) { to.memory = {megabytes(text), false}; }},
    {"--mem-per-cpu", value, [](Request& to, Value text) { to.memory = {megabytes(text), true}; }},
    {"-t --time", value, set_time},
    {"--gres", value, set_gres},
    {"-G --gpus --gpus-per-node --gpus-per-task --gpus-per-socket", value,
     [](Request& to, Value text) { to.gpus = gpu_count(text); }},
    {"-C --constraint --prefer", value, [](Request& to, Value text) { to.constraint = text; }},
    {"--reservation", value, [](Request& to, Value text) { to.reservation = text; }},
    {"-a --array", value, [](Request& to, Value) { to.array = true; }},
    {"-d --dependency -L --licenses", value, [](Request& to, Value) { to.conditional = true; }},
    {"-b --begin", value, [](Request& to, Value text) { to.begin_at = text == "now" ? 0 : never; }},
    {"--uid", value, set_user},
    {"--exclusive", Takes::nothing, [](Request& to, Value) { to.exclusive = true; }},
    {"-H --hold", Takes::nothing, [](Request& to, Value) { to.held = true; }},
    {"-O --overcommit", Takes::nothing, [](Request& to, Value) { to.shapes_node = true; }},
    {"-B --extra-node-info --sockets-per-node --cores-per-socket --threads-per-core --hint --tmp "
     "--ntasks-per-core --ntasks-per-socket -S --core-spec --thread-spec",
     value, [](Request& to, Value) { to.shapes_node = true; }},
    {"-J --job-name -o --output -e --error -i --input -D --chdir --wrap --comment --export "
     "--mail-type --mail-user --open-mode --signal --wckey -m --distribution --cpus-per-gpu "
     "--mem-per-gpu"},
    {"--requeue --no-requeue --parsable --test-only --nice -Q --quiet -v --verbose -W --wait "
     "-k --no-kill --get-user-env",
     Takes::nothing},
});

const Flag& flag_named(const std::string& name) {
  for (const Flag& flag : flags) {
    if (contains(split(flag.names, ' '), name)) return flag;
  }
  throw UsageError(name.starts_with('-')
                       ? "place does not know what sbatch's " + quoted_text(name) + " does"
                       : quoted_text(name) + " is neither a flag of sbatch nor a job script");
}

}  // namespace

Request parse_sbatch_flags(const Names& words, std::uint32_t uid, Time now) {
  Request request{.uid = uid};
  for (auto word = words.begin(); word != words.end(); ++word) {
    const bool is_short = word->starts_with('-') && !word->starts_with("--");
    const std::size_t name_end = std::min(is_short ? 2 : word->find('='), word->size());
    const std::string name = word->substr(0, name_end);
    const Flag& flag = flag_named(name);
    if (name_end < word->size()) {
      flag.apply(request, word->substr(is_short ? name_end : name_end + 1));
    } else if (flag.takes == Takes::nothing) {
      flag.apply(request, "");
    } else if (++word == words.end()) {
      throw UsageError(name + " needs a value");
    } else {
      flag.apply(request, *word);
    }
  }
  // Only whether it lies ahead matters.
  if (request.begin_at == never) request.begin_at = now + hour_s;
  const std::int32_t tasks =
      std::max({request.tasks, request.tasks_per_node, request.min_nodes, 1});
  request.min_cpus = std::max(request.min_cpus, tasks * std::max(request.cpus_per_task, 1));
  return request;
}

Names partitions_open_to(std::uint32_t uid, const Cluster& cluster) {
  std::vector<char> buffer(name_service_bytes);
  passwd entry{};
  passwd* user = nullptr;
  getpwuid_r(uid, &entry, buffer.data(), buffer.size(), &user);
  int count = user == nullptr ? 0 : 4096;
  std::vector<gid_t> groups(static_cast<std::size_t>(count));
  if (user != nullptr) getgrouplist(user->pw_name, user->pw_gid, groups.data(), &count);
  groups.resize(std::min(groups.size(), static_cast<std::size_t>(count)));

  const auto is_member = [&](const std::string& name) {
    group record{};
    group* found = nullptr;
    getgrnam_r(name.c_str(), &record, buffer.data(), buffer.size(), &found);
    return found != nullptr && std::ranges::count(groups, found->gr_gid) > 0;
  };
  Names open;
  for (const Partition& partition : cluster.partitions) {
    if (uid == 0 || partition.allow_groups.empty() ||
        std::ranges::any_of(partition.allow_groups, is_member)) {
      open.push_back(partition.name);
    }
  }
  return open;
}

}  // namespace sjp
