#include "io/terminal/causes_table.hpp"

#include "model/study/why_text.hpp"

namespace sjp {

Cell share_cell(double share) {
  return share > 0 ? Cell(share).shown_as(share_text(share)) : Cell();
}

TextTable causes_table(const ByCause& waiting, const IdleByCause& idle, bool gpus_first) {
  std::vector<std::pair<const char*, const ByCause*>> shares = {{"of the waiting", &waiting},
                                                                {"of the idle CPUs", &idle.cpus}};
  if (idle.gpus.total() > 0)
    shares.insert(shares.end() - (gpus_first ? 1 : 0), {"of the idle GPUs", &idle.gpus});
  std::vector<Column> columns = {{"", "cause"}};
  std::vector<CauseInfo> causes;
  for (const auto& [heading, amounts] : shares) {
    columns.push_back({"", heading});
    for (const CauseInfo& info : ranked(*amounts)) {
      if (std::ranges::count(causes, info.cause, &CauseInfo::cause) == 0) causes.push_back(info);
    }
  }
  columns.push_back({"", "because"});
  TextTable table(columns);
  for (const CauseInfo& info : causes) {
    std::vector<Cell> cells = {info.name};
    for (const auto& [heading, amounts] : shares)
      cells.push_back(share_cell(amounts->share_of(info.cause)));
    cells.emplace_back(info.because);
    table.add_row(cells);
  }
  return table;
}

}  // namespace sjp
