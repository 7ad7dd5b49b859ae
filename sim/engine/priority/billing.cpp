#include "sim/engine/priority/billing.hpp"

#include <algorithm>

namespace sjp::engine {

Billing::Billing(const SlurmConf& conf) : takes_dearest_(conf.priority.bills_max_tres) {
  for (const Partition& partition : conf.cluster.partitions) {
    auto& own = weights_.emplace_back();
    for (const auto& [tres, weight] :
         parse_weights(partition.billing_weights).value_or(std::vector<TresWeight>())) {
      own.emplace_back(Meter(conf.cluster, tres), weight);
    }
  }
}

double Billing::weighted(PartitionIndex partition, const Holding& held,
                         const NamedCounts& licenses) const {
  double dearest = 0;
  double sum = 0;
  for (const auto& [meter, weight] : weights_[partition]) {
    const double cost = weight * static_cast<double>(meter.read(held, licenses));
    if (takes_dearest_ && !meter.counts_a_license()) {
      dearest = std::max(dearest, cost);
    } else {
      sum += cost;
    }
  }
  return std::max(dearest + sum, 0.0);
}

}  // namespace sjp::engine
