#include "io/traces/table/job_limit.hpp"

#include <fmt/format.h>

#include "io/host/allowance.hpp"
#include "model/util/error.hpp"
#include "model/util/format.hpp"

namespace sjp {

JobLimit::JobLimit() {
  static const std::int64_t memory_bytes = allowance().memory_bytes;
  memory_bytes_ = static_cast<std::size_t>(memory_bytes);
}

void JobLimit::refuse(const std::string& name) const {
  throw Error(fmt::format(
      "{} is too large for the {} MB that this process may use, which set a limit of {} with short "
      "names: take a shorter period, or run it where there is more memory",
      name, grouped(static_cast<std::int64_t>(memory_bytes_ >> 20U)),
      counted(static_cast<std::int64_t>(memory_bytes_ / bytes_of_a_job), "job")));
}

}  // namespace sjp
