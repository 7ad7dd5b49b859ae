#pragma once

#include "io/hook/job_desc.hpp"
#include "io/table_file/table_file.hpp"
#include "model/lending/gate.hpp"
#include "model/placement/submit_placer.hpp"

namespace sjp {

/// What sjp.lua should assign and return. A field that is absent stays as the job has it.
struct Answer {
  enum class Kind : std::uint8_t { placed, declined, no_table, failed, refused };

  Kind kind = Kind::failed;
  /// The mark's fields, the reason for a decline or a refusal, or what went wrong.
  std::string note;
  std::optional<std::string> partition;
  std::optional<std::string> req_nodes;
  std::optional<std::string> exc_nodes;
  std::optional<std::string> admin_comment;
};

/// All that the hook keeps between submissions: the table, and its own recent pins.
class Core {
 public:
  /// It looks for a newer table first.
  [[nodiscard]] Answer answer(std::string_view table_path, const JobDesc& desc, Time now);

 private:
  TableReader reader_;
  Placer placer_;
  SubmitGate gate_;
};

}  // namespace sjp
