#include "model/slurm/tres_parse.hpp"

#include <algorithm>

#include "model/util/strings.hpp"

namespace sjp {
namespace {

constexpr std::int32_t most_gpus = 1 << 20;

/// Drops the notes in brackets, which hold commas and colons of their own, and spells `=` as `:`.
std::string plain(std::string_view text) {
  std::string kept;
  bool in_note = false;
  for (const char letter : text) {
    in_note = in_note || letter == '(';
    if (!in_note) kept += letter == '=' ? ':' : letter;
    in_note = in_note && letter != ')';
  }
  return kept;
}

}  // namespace

GresCount count_gres(std::string_view text) {
  GresCount count;
  for (std::string_view entry : split(plain(text))) {
    if (entry.starts_with("gres:") || entry.starts_with("gres/")) entry.remove_prefix(5);
    const auto words = split(entry, ':');
    if (words.empty() || words[0] == "cpu" || words[0] == "none") continue;
    const auto stated = parse_number<std::uint64_t>(words.back());
    if (stated == 0U) continue;
    const bool typed = words.size() > (stated ? 2 : 1);
    count.other = count.other || words[0] != "gpu" || typed;
    if (words[0] != "gpu") continue;
    const auto gpus =
        static_cast<std::int32_t>(std::min<std::uint64_t>(stated.value_or(1), most_gpus));
    count.gpus = std::min(count.gpus + gpus, most_gpus);
  }
  return count;
}

void set_gres(Request& request, const GresAsked& asked) {
  const GresCount job = count_gres(asked.per_job);
  const GresCount node = count_gres(asked.per_node);
  const GresCount socket = count_gres(asked.per_socket);
  const GresCount task = count_gres(asked.per_task);
  const std::int64_t nodes = std::max(request.min_nodes, 1);
  const auto per_node = [nodes](std::int64_t total) { return (total + nodes - 1) / nodes; };
  const std::int64_t tasks =
      std::max<std::int64_t>({1, request.tasks_per_node, per_node(request.tasks)});
  const auto gpus =
      std::max<std::int64_t>({per_node(job.gpus), node.gpus, socket.gpus, task.gpus * tasks});
  request.gpus = static_cast<std::int32_t>(std::min<std::int64_t>(gpus, most_gpus));
  request.other_gres = job.other || node.other || socket.other || task.other;
}

}  // namespace sjp
