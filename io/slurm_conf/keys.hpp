// The keys that Slurm has had from 17.11 to 26.05, by what they mean to the simulator.
#pragma once

#include "io/slurm_conf/values.hpp"

namespace sjp::slurm_conf {

enum class Scope : std::uint8_t { cluster, node, partition, scheduler };

enum class Bearing : std::uint8_t {
  modelled,
  /// It changes scheduling, and so gets a warning.
  unmodelled,
  /// It does not change which job starts when or where.
  none,
  unknown,
};

[[nodiscard]] Bearing bearing_of(Scope scope, std::string_view key);
[[nodiscard]] Names key_names(Scope scope);

/// Gathers one line for each thing to say, however often it comes up.
class Warnings {
 public:
  void add(const std::string& line);
  /// `effect` says what the simulator does without it.
  void unmodelled(const std::string& name, const std::string& effect = {});
  /// Warns of a key that is unknown, or that is not modelled and not switched off.
  void check(Scope scope, const Value& value);

  [[nodiscard]] const Names& lines() const { return lines_; }
  /// For `SlurmConf::slight`.
  [[nodiscard]] const Names& slight() const { return slight_; }

 private:
  bool is_new(const std::string& topic);

  Names topics_;
  Names lines_;
  Names slight_;
};

}  // namespace sjp::slurm_conf
