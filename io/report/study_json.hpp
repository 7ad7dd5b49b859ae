// What `sjpsim --json` prints. Scripts rely on these names.
#pragma once

#include "io/terminal/json_writer.hpp"
#include "model/study/study.hpp"

namespace sjp {

/// Writes its fields into an object that is open, so that a command can add its own.
void write_study(JsonWriter& json, const Study& study);

/// A whole number is written as one, however large.
void write_figure(JsonWriter& json, std::string_view name, double figure);

/// As fields of an object that is open.
void write_group_metrics(JsonWriter& json, const Metrics& metrics);

/// As one object, with a list for each of `compared_groupings`.
void write_group_changes(JsonWriter& json, const RunResult& run, const RunResult& baseline,
                         std::size_t most_groups);

}  // namespace sjp
