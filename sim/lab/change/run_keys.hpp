// The keys that describe a run itself. Each is also a flag of sjpsim.
#pragma once

#include "model/util/error.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"
#include "sim/lab/change/cases.hpp"

namespace sjp {

/// Throws `UsageError`, with `name`, for any other text.
template <class Number>
[[nodiscard]] Number number_between(std::string_view name, std::string_view text, Number least,
                                    Number most) {
  const std::optional<Number> number = parse_number<Number>(text);
  if (number && *number >= least && *number <= most) return *number;
  throw UsageError(std::string(name) + " must be a " +
                   (std::is_integral_v<Number> ? "whole " : "") + "number from " +
                   shortest(static_cast<double>(least)) + " to " +
                   grouped(static_cast<std::int64_t>(most)) + ", not " + quoted_text(text));
}

/// What overrides slurm.conf, and so must wait until that has been read.
struct ConfChanges {
  std::optional<bool> backfill;
  std::optional<bool> multifactor;
  std::optional<SlurmVersion> version;
  std::optional<std::int32_t> nodes;
  std::optional<std::int32_t> cpus;
  std::optional<std::int32_t> gpus;
  std::optional<std::int64_t> mem_mb;

  [[nodiscard]] bool replaces_machine() const { return nodes || cpus || gpus || mem_mb; }
  void apply_to(SlurmConf& conf) const;
};

[[nodiscard]] bool is_run_key(std::string_view key);

/// Throws `UsageError` for a wrong value.
void apply_run_key(const Edit& edit, Case& run, ConfChanges& conf);

}  // namespace sjp
