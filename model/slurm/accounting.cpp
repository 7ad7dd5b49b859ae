#include "model/slurm/accounting.hpp"

#include "model/util/strings.hpp"

namespace sjp {

const Qos* Accounting::find_qos(std::string_view name) const {
  for (const Qos& one : qos) {
    if (equal_ignoring_case(one.name, name)) return &one;
  }
  return nullptr;
}

}  // namespace sjp
