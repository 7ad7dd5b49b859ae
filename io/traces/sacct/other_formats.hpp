// `sacct --json` and the logs of `jobcomp/filetxt`, restated as rows of `sacct -P`.
#pragma once

#include "io/text/text_input.hpp"

namespace sjp::sacct {

inline constexpr std::string_view restated_format =
    "JobID,Cluster,User,Account,Partition,QOS,State,Submit,Eligible,Start,End,ElapsedRaw,"
    "TimelimitRaw,NNodes,NCPUS,NodeList,ReqTRES,AllocTRES,Reservation,Constraints";

/// A line for each line of a log, or for each job of a JSON document; nothing if the input is
/// neither. The input must outlive the source. Throws `Error` for JSON that is broken.
[[nodiscard]] std::optional<ByteSource> restate_as_sacct(TextInput& input);

}  // namespace sjp::sacct
