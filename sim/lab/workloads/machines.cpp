// Clusters that need no file, as lines of slurm.conf, so that `--set` works on them as on any.
#include "sim/lab/workloads/synthetic.hpp"

namespace sjp {
namespace {

/// Its priority weights are those that apply when there is no slurm.conf.
constexpr std::string_view lab_conf = R"(ClusterName=lab
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
GresTypes=gpu
PriorityType=priority/multifactor
PriorityWeightAge=1000
PriorityWeightFairshare=10000
PriorityWeightJobSize=10000
PriorityWeightPartition=1000
PriorityWeightQOS=10000
NodeName=n[1-16] CPUs=8 Gres=gpu:2
PartitionName=main Nodes=ALL Default=YES
)";

// The figures are those that Aalborg University publishes for the batch nodes of BioCloud.
constexpr std::string_view slim_fat_conf = R"(ClusterName=slimfat
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
DefMemPerNode=512
EnforcePartLimits=ALL
PriorityType=priority/multifactor
PriorityMaxAge=3-0
PriorityWeightAge=100
PriorityWeightFairshare=800
PriorityWeightJobSize=1920
PriorityWeightQOS=1000
NodeName=node01 CPUs=256 RealMemory=1021540
NodeName=node02 CPUs=192 RealMemory=505529
NodeName=node[03-07] CPUs=192 RealMemory=1021567
NodeName=node08 CPUs=192 RealMemory=2041663
NodeName=node09 CPUs=256 RealMemory=2041636
NodeName=node[12-13] CPUs=288 RealMemory=1537338
NodeName=node[14-15] CPUs=288 RealMemory=2311479
NodeName=node[16-17] CPUs=256 RealMemory=1537407
PartitionName=DEFAULT DefaultTime=60
PartitionName=slim1 Nodes=node[12-13,16-17] PriorityTier=10 Default=YES
PartitionName=slim2 Nodes=node[01-07] PriorityTier=9
PartitionName=fat1 Nodes=node[14-15] PriorityTier=8
PartitionName=fat2 Nodes=node[08-09] PriorityTier=7
)";

constexpr std::string_view gpu_mix_conf = R"(ClusterName=gpumix
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
GresTypes=gpu
DefMemPerCPU=2048
NodeName=c[01-16] CPUs=64 RealMemory=262144
NodeName=g[01-08] CPUs=48 RealMemory=262144 Gres=gpu:4
PartitionName=main Nodes=ALL Default=YES
)";

}  // namespace

std::string_view conf_of(WorkloadKind kind) {
  if (kind == WorkloadKind::gpu_mix) return gpu_mix_conf;
  return kind == WorkloadKind::lab ? lab_conf : slim_fat_conf;
}

}  // namespace sjp
