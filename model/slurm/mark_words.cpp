#include "model/slurm/mark_words.hpp"

#include "model/util/strings.hpp"

namespace sjp {
namespace {

constexpr const char* see_start_time = " StartTime is Slurm's estimate of when it starts.";

std::string where_and_when(const Mark& mark) {
  if (!mark.is_tended()) return std::string("sjp no longer looks after this job.") + see_start_time;
  if (!mark.pin.empty() && mark.eta_s)
    return "No node had room, so sjp chose " + mark.pin + ", which was due to have it first." +
           see_start_time;
  if (!mark.pin.empty())
    return "sjp chose " + mark.pin +
           ", where this job wastes least. That had room, so it should start at once.";
  const Names& partitions = mark.placed.empty() ? mark.from : mark.placed;
  if (!mark.widened.empty())
    return "This job has waited long, so sjp lets it run in " + join(mark.widened, " or ") + "." +
           see_start_time;
  if (!partitions.empty())
    return "sjp lets this job run in " + join(partitions, " or ") +
           ", where it fits, and Slurm picks the node." + see_start_time;
  return std::string("The site's own rule chose this job's partition.") + see_start_time;
}

}  // namespace

std::string words_for(const Mark& mark) {
  const std::string loan =
      mark.qos ? "A cap held this job while there was idle room, so sjp lent it the QOS " +
                     mark.qos->twin + ". "
               : "";
  return loan + where_and_when(mark);
}

}  // namespace sjp
