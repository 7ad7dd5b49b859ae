// The columns of sacct, and which of them a job is read from.
#pragma once

#include <array>

#include "io/traces/table/layout.hpp"
#include "model/slurm/cluster.hpp"

namespace sjp::sacct {

/// The columns that are read, in the order of their table.
enum class Field : std::uint8_t {
  job_id,
  job_id_raw,
  cluster,
  user,
  uid,
  account,
  partition,
  qos,
  constraints,
  reservation,
  state,
  submit,
  eligible,
  start,
  end,
  elapsed,
  elapsed_raw,
  timelimit,
  timelimit_raw,
  nnodes,
  alloc_nodes,
  req_nodes,
  node_list,
  req_cpus,
  ncpus,
  alloc_cpus,
  req_mem,
  req_tres,
  alloc_tres,
  req_gres,
  reason,
  flags,
  max_rss,
};

inline constexpr std::size_t field_count = static_cast<std::size_t>(Field::max_rss) + 1;

/// All that a replay can use, and nothing that users write freely.
inline constexpr std::string_view full_format =
    "JobID,User,Account,Partition,QOS,Submit,Eligible,Start,End,Elapsed,Timelimit,State,NNodes,"
    "ReqCPUS,ReqMem,ReqTRES,AllocTRES,NodeList,Reservation,Reason,Flags,Constraints";

/// As sacct spells it.
[[nodiscard]] std::string_view name_of(Field field);

/// The `table::Schema` of sacct.
bool describe_column(table::Column& column);

/// Where the fields lie in one layout.
class Positions {
 public:
  Positions() = default;
  explicit Positions(const table::Layout& layout);

  [[nodiscard]] bool has(Field field) const { return of(field).has_value(); }
  [[nodiscard]] std::optional<std::size_t> of(Field field) const {
    return positions_[static_cast<std::size_t>(field)];
  }

  /// The columns without which no job can be read, and for which nothing stands in.
  [[nodiscard]] Names missing(bool needs_limits) const;
  /// A line for each column that a replay is the poorer without.
  [[nodiscard]] Names warnings() const;
  [[nodiscard]] bool states_cpus() const;

 private:
  [[nodiscard]] bool has_any(std::initializer_list<Field> fields) const;

  std::array<std::optional<std::size_t>, field_count> positions_;
};

}  // namespace sjp::sacct
