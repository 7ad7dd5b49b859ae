#include "io/traces/swf.hpp"

#include <array>

#include "io/text/text_input.hpp"
#include "io/traces/trace_builder.hpp"
#include "model/slurm/tres_parse.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

/// The standard's columns, counted from 0.
enum Field : std::uint8_t {
  job_number,
  submit_time,
  wait_time,
  run_time,
  allocated_processors,
  requested_processors = 7,
  requested_time,
  requested_kb_per_processor,
  user_id = 11,
  group_id,
  field_count = 18,
};

using Record = std::array<std::int64_t, field_count>;

bool is_blank(char letter) { return letter == ' ' || letter == '\t'; }
bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

/// Fractions are dropped, and so are fields past the standard's. Reading is much of the time that
/// a replay under EASY takes, so this is one pass, which the string's final NUL ends.
bool parse_record(const std::string& line, Record& record) {
  constexpr std::ptrdiff_t max_digits = 13;
  const char* at = line.c_str();
  for (std::int64_t& field : record) {
    while (is_blank(*at)) ++at;
    // Half of all fields say that they are unknown.
    if (at[0] == '-' && at[1] == '1' && at[2] == ' ') {
      field = -1;
      at += 3;
      continue;
    }
    const bool negative = *at == '-';
    const char* const first_digit = at += negative ? 1 : 0;
    std::uint64_t number = 0;
    for (; is_digit(*at); ++at) number = number * 10 + static_cast<unsigned>(*at - '0');
    if (at == first_digit || at - first_digit > max_digits) return false;
    field = negative ? -static_cast<std::int64_t>(number) : static_cast<std::int64_t>(number);
    if (*at == '.') {
      while (is_digit(*++at)) continue;
    }
    if (*at == '\0') return &field == &record.back();
    if (!is_blank(*at++)) return false;
  }
  return true;
}

/// `; MaxProcs: 100`, which may have words after it.
std::optional<std::int32_t> header_number(std::string_view comment, std::string_view key) {
  const std::size_t colon = comment.find(':');
  if (colon == std::string_view::npos ||
      !equal_ignoring_case(trim(comment.substr(0, colon)), key)) {
    return std::nullopt;
  }
  const std::string_view value = trim(comment.substr(colon + 1));
  return parse_count(value.substr(0, value.find_first_of(" \t")));
}

class SwfReader {
 public:
  explicit SwfReader(const std::string& name) : builder_(name) {}

  Trace read(TextInput& input) {
    std::int32_t max_nodes = 0;
    std::int32_t& max_processors = builder_.trace().max_processors;
    Record record{};
    std::string terminated;
    while (const auto whole_line = input.next_line()) {
      const std::string_view line = trim(*whole_line);
      if (line.empty()) continue;
      if (line[0] == ';' || line[0] == '#') {
        max_processors = header_number(line.substr(1), "MaxProcs").value_or(max_processors);
        max_nodes = header_number(line.substr(1), "MaxNodes").value_or(max_nodes);
      } else if (parse_record(terminated.assign(line), record)) {
        add(record, input.line_number());
      } else {
        builder_.skip_faulty("it is not the 18 numbers of SWF", input.line_number(), line);
      }
    }
    if (max_processors == 0) max_processors = max_nodes;
    builder_.trace().has_eligible = false;
    return builder_.finish();
  }

 private:
  void add(const Record& record, std::int64_t line) {
    constexpr Seconds max_time_s = 1000 * 366 * day_s;
    const std::int64_t size = record[requested_processors] > 0 ? record[requested_processors]
                                                               : record[allocated_processors];
    if (record[submit_time] < 0) return builder_.skip("no submit time", line);
    if (record[run_time] <= 0) return builder_.skip("no run time", line);
    if (record[requested_time] <= 0) return builder_.skip("no time limit", line);
    if (size <= 0) return builder_.skip("no processors", line);
    const double mem_mb =
        static_cast<double>(std::max<std::int64_t>(record[requested_kb_per_processor], 0)) *
        static_cast<double>(size) / 1024;
    if (record[job_number] < 0 || record[job_number] > UINT32_MAX || size > max_count ||
        mem_mb > max_mem_mb || std::max(record[submit_time], record[requested_time]) > max_time_s) {
      return builder_.skip_faulty("a number is out of range", line);
    }
    TraceJob job{.id = {.number = static_cast<std::uint32_t>(record[job_number])},
                 .submit_at = record[submit_time],
                 .eligible_at = record[submit_time],
                 .recorded_start_at =
                     record[wait_time] < 0 ? never : record[submit_time] + record[wait_time],
                 .run_s = record[run_time],
                 .limit_s = record[requested_time],
                 .asked = {.cpus = static_cast<std::int32_t>(size),
                           .mem_mb = static_cast<std::int64_t>(mem_mb)},
                 .nodes = 0,
                 .user = label(users_, "user", record[user_id]),
                 .account = label(groups_, "group", record[group_id])};
    builder_.cut_to_limit(job, line);
    builder_.add(job, line);
  }

  using Labels = std::unordered_map<std::int64_t, Label>;

  Label label(Labels& known, const char* prefix, std::int64_t number) {
    if (number < 0) return 0;
    Label& found = known[number];
    if (found == 0) found = builder_.new_label(prefix + std::to_string(number));
    return found;
  }

  TraceBuilder builder_;
  Labels users_;
  Labels groups_;
};

Trace read(TextInput input) { return SwfReader(input.name()).read(input); }

}  // namespace

Trace read_swf(const std::string& path) { return read(TextInput::open(path)); }

Trace parse_swf(std::string_view text) { return read(TextInput::of_bytes("swf", text)); }

}  // namespace sjp
