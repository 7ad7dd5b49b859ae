#include "io/hook/core.hpp"

#include <unistd.h>

#include <tuple>

#include "model/util/error.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

auto identity_of(const Table& table) {
  return std::tie(table.site, table.load, table.version, table.nodes_read_at, table.queue_read_at);
}

Answer answer_of(Placement placement) {
  Answer answer{.kind = placement.placed() ? Answer::Kind::placed : Answer::Kind::declined,
                .note = std::move(placement.note),
                .admin_comment = std::move(placement.admin_comment)};
  if (!placement.placed()) return answer;
  answer.partition = join(placement.partitions);
  if (placement.drops_user_nodes) answer.exc_nodes = "";
  if (placement.drops_user_nodes || !placement.pin.empty()) answer.req_nodes = placement.pin;
  return answer;
}

}  // namespace

Answer Core::answer(std::string_view table_path, const JobDesc& desc, Time now) {
  try {
    Table table = reader_.read(table_file_path(table_path));
    if (identity_of(table) != identity_of(placer_.table())) placer_.set_table(std::move(table));
  } catch (const Error& error) {
    return {.kind = Answer::Kind::no_table, .note = error.what()};
  }
  const Site& site = *placer_.table().site;
  // sjp.lua has looked at its own `disable_path`, but sjp.toml may name another.
  if (access(site.settings.general.disable_file.c_str(), F_OK) == 0) {
    return {.kind = Answer::Kind::declined, .note = std::string(to_string(Decline::disabled))};
  }
  // A longer list names unknown nodes, and expanding it would hold the controller's locks.
  const std::size_t max_nodes = 2 * site.cluster.nodes.size() + 64;
  const std::optional<Request> request = request_of(desc, max_nodes);
  // That is the user's slip, for Slurm to answer, and no fault to log.
  if (!request) return answer_of(declined({}, Decline::error));
  if (site.settings.general.mode != Mode::observe && request->uid != 0) {
    std::string why = why_closed(site, desc.qos.empty() ? desc.default_qos : desc.qos);
    // A question of the guard's is only of the QOS, and no job is being submitted.
    if (why.empty() && desc.min_cpus >= 0)
      why = gate_.why_too_many(placer_.table(), *request, job_count_of(desc), now);
    if (!why.empty()) return {.kind = Answer::Kind::refused, .note = std::move(why)};
  }
  return answer_of(placer_.place(*request, now));
}

}  // namespace sjp
