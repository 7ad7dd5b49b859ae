// A study for the terminal.
#pragma once

#include "io/terminal/text_table.hpp"
#include "model/study/study.hpp"

namespace sjp {

[[nodiscard]] Cell figure_cell(const Estimate& figure, Unit unit);

/// The headline, the runs side by side, their changes from the first, and the jobs left out.
void print_figures(const Study& study);

void print_unschedulable(const Study& study);

/// A row for each run, or for each group of each run if there are groupings.
void print_parsable(const Study& study, const std::vector<Grouping>& by);

void print_waits_by(const Study& study, Grouping grouping);

/// The groups whose mean wait differs beyond chance.
void print_winners_and_losers(const RunResult& run, const RunResult& baseline);

/// The lines after the first get the indent.
void print_wrapped(const std::string& text, const std::string& indent);

/// After an empty line, wrapped.
void print_paragraph(const Names& sentences);

}  // namespace sjp
