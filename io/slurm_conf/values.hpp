// The `Key=value` pairs of slurm.conf, and their types as slurmctld reads them.
#pragma once

#include <map>

#include "io/slurm_conf/slurm_conf.hpp"

namespace sjp::slurm_conf {

using Line = SlurmConfText::Line;

/// Each reading throws `Error` with the origin, or `UsageError` for an override.
struct Value {
  std::string key;
  std::string text;
  /// Empty for an override.
  std::string origin;

  [[noreturn]] void refuse(const std::string& why) const;

  /// `UNLIMITED` and `INFINITE` give `most`.
  [[nodiscard]] std::int64_t number(std::int64_t most) const;
  [[nodiscard]] std::int32_t count(std::int32_t most = no_cap) const;
  [[nodiscard]] bool truth() const;
  /// Rounded up to whole minutes.
  [[nodiscard]] Seconds duration_s() const;
  [[nodiscard]] Names list() const;
  /// The position of the text among the names, which are in lower case.
  [[nodiscard]] std::size_t choice(const Names& names) const;
  /// In lower case, and without the prefix of a plugin's name such as `select/`.
  [[nodiscard]] std::string plugin() const;
  [[nodiscard]] bool is(std::string_view word) const;
  /// It is off, zero, none or the like.
  [[nodiscard]] bool is_neutral() const;
};

/// In the order written. With `lenient`, words that are not pairs are passed over.
[[nodiscard]] std::vector<Value> split_pairs(const Line& line, bool lenient = false);

/// `Key=value`, in quotes if need be.
[[nodiscard]] std::string pair_text(const Value& value);

/// The key that the line begins with, in lower case.
[[nodiscard]] std::string first_key(std::string_view line);

/// Values by key, whatever its letter case. The last one set stands.
class Values {
 public:
  void set(Value value);
  void erase(std::string_view key);

  /// Null if absent or empty. Throws if the value is a placeholder of a template.
  [[nodiscard]] const Value* find(std::string_view key) const;
  [[nodiscard]] bool has(std::string_view key) const { return find(key) != nullptr; }

  [[nodiscard]] std::int64_t number(std::string_view key, std::int64_t otherwise,
                                    std::int64_t most) const;
  [[nodiscard]] std::int32_t count(std::string_view key, std::int32_t otherwise,
                                   std::int32_t most = no_cap) const;
  [[nodiscard]] bool truth(std::string_view key) const;
  [[nodiscard]] Seconds duration_s(std::string_view key, Seconds otherwise) const;
  [[nodiscard]] Names list(std::string_view key) const;
  [[nodiscard]] std::string text(std::string_view key) const;
  /// `<prefix>PerNode`, which wins, or `<prefix>PerCPU`.
  [[nodiscard]] Memory memory(const std::string& prefix) const;
  /// Roughly what a copy costs.
  [[nodiscard]] std::size_t bytes() const;

 private:
  std::map<std::string, Value> values_;
};

/// Throws if a value that matters is still `{{ a placeholder }}`.
void refuse_placeholder(const Value& value);

}  // namespace sjp::slurm_conf
