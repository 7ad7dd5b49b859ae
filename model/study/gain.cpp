#include "model/study/gain.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace sjp {
namespace {

constexpr double least_gain = 0.03;

}  // namespace

bool is_difference(const RelativeChange& change) {
  return change.significant.value_or(std::abs(change.share) >= 0.005);
}

bool needs_more_replicas(const RelativeChange& change) {
  constexpr double worth_knowing = 0.1;
  return change.significant == false &&
         (change.interval ? std::max(-change.interval->low, change.interval->high) > worth_knowing
                          : change.share != 0);
}

bool is_worthwhile(double share) { return share < -least_gain; }

bool is_real_gain(const RelativeChange& change) {
  return change.significant == true && is_worthwhile(change.share);
}

bool jobs_hardly_wait(const RunResult& today) {
  return std::max(today.mean(&Metrics::mean_wait_s), today.mean(&Metrics::work_weighted_wait_s)) <
         minute_s;
}

}  // namespace sjp
