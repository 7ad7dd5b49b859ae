#include "io/terminal/causes_table.hpp"

#include "model/study/why_text.hpp"

namespace sjp {

Cell share_cell(double share) {
  return share > 0 ? Cell(share).shown_as(share_text(share)) : Cell();
}

TextTable causes_table(const ByCause& waiting, const ByCause& idle_cpus) {
  std::vector<CauseInfo> causes = ranked(waiting);
  std::ranges::copy_if(ranked(idle_cpus), std::back_inserter(causes),
                       [&](const CauseInfo& info) { return waiting[info.cause] <= 0; });
  TextTable table(
      {{"", "cause"}, {"", "of the waiting"}, {"", "of the idle CPUs"}, {"", "because"}});
  for (const CauseInfo& info : causes)
    table.add_row({info.name, share_cell(waiting.share_of(info.cause)),
                   share_cell(idle_cpus.share_of(info.cause)), info.because});
  return table;
}

}  // namespace sjp
