// Reading `sacctmgr -P show assoc` and `show qos`. The files may be gzipped, or `-`.
#pragma once

#include "model/slurm/accounting.hpp"

namespace sjp {

/// Every column that bears on scheduling. sacctmgr leaves many out unless they are named.
inline constexpr std::string_view association_format =
    "Account,User,ParentName,Partition,Share,Priority,QOS,DefaultQOS,GrpJobs,GrpJobsAccrue,GrpTRES,"
    "GrpSubmit,GrpWall,GrpTRESMins,GrpTRESRunMins,MaxJobs,MaxJobsAccrue,MaxTRES,MaxTRESPerNode,"
    "MaxSubmit,MaxWall,MaxTRESMins,MinPrioThreshold";
inline constexpr std::string_view qos_format =
    "Name,Priority,GraceTime,Preempt,PreemptExemptTime,PreemptMode,Flags,UsageThres,UsageFactor,"
    "LimitFactor,MinPrioThreshold,GrpTRES,GrpTRESMins,GrpTRESRunMins,GrpJobs,GrpJobsAccrue,"
    "GrpSubmit,GrpWall,MaxTRES,MaxTRESPerNode,MaxTRESMins,MaxWall,MaxTRESPU,MaxTRESRunMinsPU,"
    "MaxJobsPU,MaxJobsAccruePU,MaxSubmitPU,MaxTRESPA,MaxTRESRunMinsPA,MaxJobsPA,"
    "MaxJobsAccruePA,MaxSubmitPA,MinTRES";

class TextInput;

/// No `uid` is set. A file of several clusters gives the rows of `cluster`, or else of the first.
/// Each kind of limit that the simulator does not model adds a line to `warnings`.
[[nodiscard]] std::vector<Association> read_associations(const std::string& path, Names& warnings,
                                                         std::string_view cluster = {});
[[nodiscard]] std::vector<Qos> read_qos(const std::string& path, Names& warnings);

[[nodiscard]] std::vector<Association> read_associations(TextInput input, Names& warnings,
                                                         std::string_view cluster = {});
[[nodiscard]] std::vector<Qos> read_qos(TextInput input, Names& warnings);

}  // namespace sjp
