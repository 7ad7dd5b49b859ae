// Reading the output of `sacct`, in any form that people save it.
#pragma once

#include "model/study/trace.hpp"

namespace sjp {

class TextInput;

struct SacctOptions {
  /// The columns of a file without a header, joined by commas.
  std::string format;
  /// False for `fit` and for exact time limits: a file without `Timelimit` is then read, and
  /// `Trace::has_limits` says so.
  bool needs_limits = true;
  /// `dmy`, `mdy` or `ymd`, for dates such as `1/3/2024`. If it is empty, the file must show which.
  std::string date_order;
  /// Of the stamps that name none; empty for UTC.
  std::string time_zone;
};

/// It may also be the JSON of `sacct --json`, or a log of `jobcomp/filetxt`.
/// The file may be gzipped, or `-`. Throws `Error` if it lacks a needed column or holds no job.
[[nodiscard]] Trace read_sacct(const std::string& path, const SacctOptions& options = {});
[[nodiscard]] Trace read_sacct(TextInput input, SacctOptions options = {});
[[nodiscard]] Trace parse_sacct(std::string_view text, const SacctOptions& options = {});

}  // namespace sjp
