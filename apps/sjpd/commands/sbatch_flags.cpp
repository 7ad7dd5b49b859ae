#include "apps/sjpd/commands/sbatch_flags.hpp"

#include <grp.h>
#include <pwd.h>

#include <algorithm>
#include <array>
#include <deque>

#include "io/hook/job_desc.hpp"
#include "model/slurm/hostlist.hpp"
#include "model/slurm/tres_parse.hpp"
#include "model/util/error.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"
#include "model/util/time_format.hpp"

namespace sjp {
namespace {

using Value = const std::string&;
constexpr std::size_t name_service_bytes = 1U << 20U;
constexpr std::size_t max_named_nodes = 65536;

template <class Parsed>
Parsed required(std::optional<Parsed> parsed, Value text, const char* what) {
  if (!parsed) throw UsageError(quoted_text(text) + " is not " + what);
  return *std::move(parsed);
}

std::int32_t count(Value text) {
  const auto number = parse_number<std::int16_t>(text);
  return required(number > 0 ? number : std::nullopt, text, "a count from 1 to 32767");
}

/// A `job_desc` as sbatch fills it in, with the texts that it points to.
struct Submission {
  JobDesc desc{.script = "#!/bin/sh"};
  std::deque<std::string> texts;
  Time now = 0;

  std::string_view keep(std::string text) { return texts.emplace_back(std::move(text)); }
};

template <std::string_view JobDesc::* field>
void set_text(Submission& to, Value text) {
  to.desc.*field = to.keep(text);
}

template <double JobDesc::* field>
void set_count(Submission& to, Value text) {
  to.desc.*field = count(text);
}

template <std::string_view JobDesc::* field>
void set_hosts(Submission& to, Value text) {
  required(try_expand_hostlist(text, max_named_nodes), text, "a node list");
  set_text<field>(to, text);
}

template <std::string_view JobDesc::* field>
void set_gpus(Submission& to, Value text) {
  Names entries = split(text);
  for (std::string& entry : entries) entry.insert(0, "gres:gpu:");
  set_text<field>(to, join(entries));
}

std::int64_t size_mb(Value text) {
  const bool is_whole = text.find('.') == std::string::npos;
  return required(is_whole ? parse_size_mb(text) : std::nullopt, text,
                  "a size such as 4000 or 32G");
}

template <double JobDesc::* field>
void set_memory(Submission& to, Value text) {
  to.desc.min_mem_per_cpu = to.desc.min_mem_per_node = -1;
  to.desc.*field = static_cast<double>(size_mb(text));
}

void set_mem_per_gpu(Submission& to, Value text) {
  set_gpus<&JobDesc::mem_per_tres>(to, std::to_string(size_mb(text)));
}

/// Not sbatch's: the answer of the site's rule, for a job without `-p`.
void set_routed(Submission& to, Value text) {
  set_text<&JobDesc::partition>(to, text);
  to.desc.routed = 1;
}

void set_nodes(Submission& to, Value text) {
  const std::size_t dash = text.find('-');
  to.desc.min_nodes = count(text.substr(0, dash));
  to.desc.max_nodes = dash == std::string::npos ? to.desc.min_nodes : count(text.substr(dash + 1));
}

template <double JobDesc::* field>
void set_time(Submission& to, Value text) {
  const Seconds limit_s = required(parse_slurm_duration(text), text, "a time such as 2:30:00");
  const bool endless = limit_s == 0 || limit_s == unlimited;
  to.desc.*field = endless ? JobDesc::infinite : static_cast<double>(divided_up(limit_s, minute_s));
}

/// Only whether it lies ahead matters.
void set_begin(Submission& to, Value text) {
  to.desc.begin_time = text == "now" ? 0 : static_cast<double>(to.now + hour_s);
}

/// `--exclusive=user` and the like share the node with some jobs.
void set_exclusive(Submission& to, Value text) { to.desc.shared = text.empty() ? 0 : 2; }

/// The hook asks only whether any of these flags was given.
void set_layout(Submission& to, Value) { to.desc.sockets_per_node = 1; }
void set_unknown_shape(Submission& to, Value) { to.desc.core_spec = 1; }

void set_user(Submission& to, Value text) {
  std::optional<std::uint32_t> uid = parse_number<std::uint32_t>(text);
  std::vector<char> buffer(name_service_bytes);
  passwd entry{};
  passwd* found = nullptr;
  if (!uid) getpwnam_r(text.c_str(), &entry, buffer.data(), buffer.size(), &found);
  if (found != nullptr) uid = found->pw_uid;
  to.desc.user_id = required(uid, text, "a user");
}

enum class Takes : std::uint8_t { nothing, value };

struct Flag {
  /// Its spellings, and those of flags with the same effect, between spaces.
  std::string_view names;
  Takes takes = Takes::value;
  void (*apply)(Submission&, Value) = [](Submission&, Value) {};
};

constexpr auto value = Takes::value;
constexpr auto flags = std::to_array<Flag>({
    {"-A --account", value, set_text<&JobDesc::account>},
    {"-q --qos", value, set_text<&JobDesc::qos>},
    {"-p --partition", value, set_text<&JobDesc::partition>},
    {"-w --nodelist", value, set_hosts<&JobDesc::req_nodes>},
    {"-x --exclude", value, set_hosts<&JobDesc::exc_nodes>},
    {"-n --ntasks", value, set_count<&JobDesc::num_tasks>},
    {"-c --cpus-per-task", value, set_count<&JobDesc::cpus_per_task>},
    {"--ntasks-per-node", value, set_count<&JobDesc::ntasks_per_node>},
    {"--mincpus", value, set_count<&JobDesc::pn_min_cpus>},
    {"-N --nodes", value, set_nodes},
    {"--mem", value, set_memory<&JobDesc::min_mem_per_node>},
    {"--mem-per-cpu", value, set_memory<&JobDesc::min_mem_per_cpu>},
    {"-t --time", value, set_time<&JobDesc::time_limit>},
    {"--time-min", value, set_time<&JobDesc::time_min>},
    {"--gres", value, set_text<&JobDesc::tres_per_node>},
    {"-G --gpus", value, set_gpus<&JobDesc::tres_per_job>},
    {"--gpus-per-node", value, set_gpus<&JobDesc::tres_per_node>},
    {"--gpus-per-socket", value, set_gpus<&JobDesc::tres_per_socket>},
    {"--gpus-per-task", value, set_gpus<&JobDesc::tres_per_task>},
    {"--cpus-per-gpu", value, set_gpus<&JobDesc::cpus_per_tres>},
    {"--mem-per-gpu", value, set_mem_per_gpu},
    {"-C --constraint", value, set_text<&JobDesc::features>},
    {"--prefer", value, set_text<&JobDesc::prefer>},
    {"--reservation", value, set_text<&JobDesc::reservation>},
    {"-a --array", value, set_text<&JobDesc::array_inx>},
    {"-d --dependency", value, set_text<&JobDesc::dependency>},
    {"-L --licenses", value, set_text<&JobDesc::licenses>},
    {"-b --begin", value, set_begin},
    {"--uid", value, set_user},
    {"--routed-to", value, set_routed},
    {"--exclusive", Takes::nothing, set_exclusive},
    {"-H --hold", Takes::nothing, [](Submission& to, Value) { to.desc.priority = 0; }},
    {"-O --overcommit", Takes::nothing, set_unknown_shape},
    {"--tmp -S --core-spec --thread-spec", value, set_unknown_shape},
    {"-B --extra-node-info --sockets-per-node --cores-per-socket --threads-per-core --hint "
     "--ntasks-per-core --ntasks-per-socket",
     value, set_layout},
    {"-J --job-name -o --output -e --error -i --input -D --chdir --wrap --comment --export "
     "--mail-type --mail-user --open-mode --signal --wckey -m --distribution"},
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
  Submission submission{.now = now};
  JobDesc& desc = submission.desc;
  desc.user_id = uid;
  for (auto word = words.begin(); word != words.end(); ++word) {
    const bool is_short = word->starts_with('-') && !word->starts_with("--");
    const std::size_t name_end = std::min(is_short ? 2 : word->find('='), word->size());
    const std::string name = word->substr(0, name_end);
    const Flag& flag = flag_named(name);
    if (name_end < word->size()) {
      flag.apply(submission, word->substr(is_short ? name_end : name_end + 1));
    } else if (flag.takes == Takes::nothing) {
      flag.apply(submission, "");
    } else if (++word == words.end()) {
      throw UsageError(name + " needs a value");
    } else {
      flag.apply(submission, *word);
    }
  }
  desc.min_cpus = std::max({desc.num_tasks, desc.ntasks_per_node, desc.min_nodes, 1.0}) *
                  std::max(desc.cpus_per_task, 1.0);
  return request_of(desc, max_named_nodes).value();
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
