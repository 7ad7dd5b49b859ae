// Durations and calendar times as Slurm writes them.
#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "model/util/time.hpp"

namespace sjp {

/// `M`, `M:S`, `H:M:S`, `D-H`, `D-H:M` or `D-H:M:S`, to the second; a fraction of one is dropped.
/// `UNLIMITED`, `INFINITE` and `-1` give `unlimited`.
[[nodiscard]] std::optional<Seconds> parse_slurm_duration(std::string_view text);

/// `00:30:00`, `2-12:00:00` or `UNLIMITED`.
[[nodiscard]] std::string slurm_duration_text(Seconds length_s);

/// `2024-03-01`, alone or followed by `T` or a blank, `HH:MM[:SS[.fraction]]` and perhaps a zone
/// (`Z`, `UTC`, `+02:00`); or seconds since the epoch, of nine digits or more. UTC unless stated.
[[nodiscard]] std::optional<Time> parse_stamp(std::string_view text);

/// `2024-03-01T12:00:00`, in UTC.
[[nodiscard]] std::string stamp_text(Time at);

/// For `--since` and `--until`: a stamp, `now`, `today`, `yesterday`, or a span back from now such
/// as `90m`, `12h`, `7d`, `2w` or `now-7days`. Throws `UsageError` for anything else.
[[nodiscard]] Time parse_moment(std::string_view text, Time now);

/// As for `date::parse`, such as `%d.%m.%Y`.
using DateFormats = std::initializer_list<const char*>;

/// Midnight UTC of a day, by the first format that fits the whole text.
[[nodiscard]] std::optional<Time> parse_day(std::string_view text, DateFormats formats);

/// `HH:MM[:SS[.fraction]]`, then perhaps `AM` or `PM` and a zone, as seconds after midnight UTC.
[[nodiscard]] std::optional<Seconds> parse_time_of_day(std::string_view text);

}  // namespace sjp
