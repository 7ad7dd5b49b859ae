#include "model/daemon/status.hpp"

#include <array>

namespace sjp {

void WaitHistogram::add(const JobDetail& started) {
  const Time since = started.eligible_at == never ? started.submit_at : started.eligible_at;
  const Seconds wait_s = std::max<Seconds>(started.start_at - since, 0);
  for (std::size_t at = 0; at < within.size(); ++at)
    within.at(at) += wait_s <= bounds_s.at(at) ? 1 : 0;
  ++jobs;
  total_s += wait_s;
}

WaitHistogram& WaitHistogram::operator+=(const WaitHistogram& more) {
  std::ranges::transform(within, more.within, within.begin(), std::plus());
  jobs += more.jobs;
  total_s += more.total_s;
  return *this;
}

std::string_view to_string(GuardState state) {
  constexpr std::array<std::string_view, 3> names = {"untested", "live", "absent"};
  return names.at(static_cast<std::size_t>(state));
}

std::string_view to_string(Part part) {
  constexpr std::array<std::string_view, 14> names = {
      "controller", "polling", "table", "journal", "logs",  "settings",  "updates",
      "refusals",   "backlog", "guard", "lending", "pulse", "leftovers", "idle"};
  return names.at(static_cast<std::size_t>(part));
}

}  // namespace sjp
