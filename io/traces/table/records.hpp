// A table of sacctmgr, a row at a time and by the names of its columns.
#pragma once

#include "io/traces/table/row_reader.hpp"
#include "model/slurm/cluster.hpp"
#include "model/util/format.hpp"

namespace sjp::table {

/// A row that cannot be read is an error, since leaving one out would change everyone's shares.
class Records {
 public:
  /// Throws `Error`, with the command that makes such a table, if it lacks a needed column.
  Records(TextInput input, Schema schema, const Names& needed, const std::string& command,
          Names& warnings);

  bool next();

  [[noreturn]] void refuse(const std::string& why) const;
  void warn(const std::string& text);

  [[nodiscard]] const std::string& name() const { return rows_.name(); }
  [[nodiscard]] const std::vector<Column>& columns() const { return rows_.layout().columns; }
  [[nodiscard]] bool has(std::string_view column) const {
    return rows_.layout().find(column).has_value();
  }

  [[nodiscard]] std::string_view raw(std::string_view column) const;
  [[nodiscard]] std::string text(std::string_view column) const;
  /// Slurm keeps the names of accounts and QOS in lower case.
  [[nodiscard]] std::string lowered(std::string_view column) const;

  template <class Parse, class Value>
  Value read(std::string_view column, const Parse& parse, Value otherwise) const {
    const std::string value = text(column);
    if (value.empty() || value == "-1") return otherwise;
    const auto parsed = parse(value);
    if (!parsed) refuse(std::string(column) + " cannot be read: " + quoted_text(value));
    return *parsed;
  }

 private:
  [[nodiscard]] std::string origin() const;

  RowReader rows_;
  const Row* row_ = nullptr;
  Names& warnings_;
};

}  // namespace sjp::table
