#include "io/traces/sacct/other_formats.hpp"

#include <fmt/core.h>

#include <istream>
#include <nlohmann/json.hpp>

#include "io/traces/table/job_limit.hpp"
#include "model/slurm/cluster.hpp"
#include "model/util/error.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"

namespace sjp::sacct {
namespace {

using Json = nlohmann::json;

/// Only the last value, the constraint, may hold the delimiter.
std::string row_of(Names values) {
  for (std::string& value : values) {
    const bool is_last = &value == &values.back();
    std::ranges::replace_if(
        value, [=](char letter) { return letter == '\n' || (letter == '|' && !is_last); }, '_');
  }
  return join(values, "|") + '\n';
}

/// From 23.02 a number is an object that says whether it is set, and a state is a list.
std::string text_of(const Json& value) {
  if (value.is_string()) return value.get<std::string>();
  if (value.is_number()) return value.dump();
  const bool is_list = value.is_array() && !value.empty();
  if (is_list && value.front().is_string()) return value.front().get<std::string>();
  if (!value.is_object() || !value.contains("number") || !value.at("number").is_number()) return {};
  if (value.value("infinite", Json()) == true) return "UNLIMITED";
  return value.value("set", Json()) == false ? "" : value.at("number").dump();
}

const Json& part_of(const Json& job, std::string_view path) {
  static const Json none;
  const Json* part = &job;
  for (const std::string& key : split(path, '/'))
    part = part->contains(key) ? &part->at(key) : &none;
  return *part;
}

std::string tres_text(const Json& list) {
  Names entries;
  for (const Json& one : list) {
    const std::string name = text_of(part_of(one, "name"));
    const std::string count = text_of(part_of(one, "count"));
    // Energy is listed as unknown, by a number that no count has.
    if (count.starts_with('-') || text_of(part_of(one, "type")) == "energy") continue;
    entries.push_back(fmt::format("{}{}{}={}", text_of(part_of(one, "type")),
                                  name.empty() ? "" : "/", name, count));
  }
  return join(entries);
}

std::string row_of_json(const Json& job) {
  const auto at = [&job](std::string_view path) { return text_of(part_of(job, path)); };
  const auto is_set = [](const std::string& number) { return !number.empty() && number != "0"; };
  std::string id = at("job_id");
  if (is_set(at("array/job_id")) && !at("array/task_id").empty()) {
    id = at("array/job_id") + "_" + at("array/task_id");
  } else if (is_set(at("het/job_id"))) {
    id = at("het/job_id") + "+" + at("het/job_offset");
  }
  // Before 23.02 a limit that is not a number is null, whether it is the partition's or none.
  return row_of({id,
                 at("cluster"),
                 at("user"),
                 at("account"),
                 at("partition"),
                 at("qos"),
                 at("state/current"),
                 at("time/submission"),
                 at("time/eligible"),
                 at("time/start"),
                 at("time/end"),
                 at("time/elapsed"),
                 at("time/limit"),
                 at("allocation_nodes"),
                 "",
                 at("nodes"),
                 tres_text(part_of(job, "tres/requested")),
                 tres_text(part_of(job, "tres/allocated")),
                 at("reservation/name"),
                 at("constraints")});
}

class Blocks final : public std::streambuf {
 public:
  explicit Blocks(TextInput& input) : input_(input) {}

  void note_end_of_job() { bytes_of_job_ = 0; }

 private:
  int_type underflow() override {
    // The parser keeps much of what it reads, even of values that are dropped.
    constexpr std::size_t most_mb = 64;
    bytes_of_job_ += block_.size();
    if (bytes_of_job_ > most_mb << 20U) {
      throw Error(fmt::format("{} has more than the limit of {} MB of JSON for one job",
                              input_.name(), most_mb));
    }
    block_ = input_.next_block();
    setg(block_.data(), block_.data(), block_.data() + block_.size());
    return block_.empty() ? traits_type::eof() : traits_type::to_int_type(block_[0]);
  }

  TextInput& input_;
  std::string block_;
  std::size_t bytes_of_job_ = 0;
};

/// Each job is dropped once it has been restated, since a document can be of many gigabytes.
std::string rows_of_json(TextInput& input) {
  constexpr int most_depth = 64;
  constexpr std::int64_t most_values = 100'000;
  std::string rows;
  Repeats repeats;
  const JobLimit limit;
  std::size_t jobs = 0;
  std::int64_t values = 0;
  bool in_jobs = false;
  bool in_steps = false;
  Blocks blocks(input);
  const auto take = [&](int depth, Json::parse_event_t event, const Json& value) {
    if (depth > most_depth) {
      throw Error(fmt::format("{} nests deeper than sacct's JSON does: the limit is {}",
                              input.name(), most_depth));
    }
    if (event == Json::parse_event_t::key && depth == 1) in_jobs = value == "jobs";
    if (event == Json::parse_event_t::key && depth == 3) in_steps = value == "steps";
    if (depth > 0 && (!in_jobs || (in_steps && depth >= 3))) return false;
    if (++values > most_values) {
      throw Error(input.name() + " has more than the limit of " + counted(most_values, "value") +
                  " of JSON for one job");
    }
    if (event != Json::parse_event_t::object_end || depth != 2) return true;
    const std::string row = row_of_json(value);
    repeats.see(row, input.name());
    limit.check(++jobs, input.name());
    rows += row;
    blocks.note_end_of_job();
    values = 0;
    in_steps = false;
    return false;
  };
  std::istream stream(&blocks);
  try {
    if (Json::parse(stream, take).contains("jobs")) return rows;
  } catch (const Json::exception& error) {
    const std::string_view why = error.what();
    throw Error(input.name() +
                " is not whole JSON: " + printable(why.substr(why.find(' ') + 1, 200)));
  }
  throw Error(input.name() + " is JSON without a list of jobs: run sacct --json");
}

/// A job's name and folder are its user's own text, so what follows them is sought from the end.
std::string row_of_log(std::string_view line) {
  const auto at = [line](const std::string& key, bool follows_name = true) {
    const std::size_t found = follows_name ? line.rfind(" " + key + "=") : line.find(key + "=");
    const std::string_view rest = found == npos ? "" : line.substr(line.find('=', found) + 1);
    return std::string(rest.substr(0, rest.find(' ')));
  };
  if (!line.starts_with("JobId=")) return std::string(line) + '\n';
  const std::string user = at("UserId", false);
  const std::string id =
      at("ArrayJobId").empty() ? at("JobId", false) : at("ArrayJobId") + "_" + at("ArrayTaskId");
  const std::string nodes = at("NodeList");
  const bool ran = !nodes.empty() && nodes != "(null)";
  return row_of({id,
                 at("Cluster"),
                 user.substr(0, user.find('(')),
                 at("Account"),
                 at("Partition"),
                 at("QOS"),
                 at("JobState"),
                 at("SubmitTime"),
                 at("EligibleTime"),
                 ran ? at("StartTime") : "",
                 at("EndTime"),
                 "",
                 at("TimeLimit"),
                 at("NodeCnt"),
                 at("ProcCnt"),
                 nodes,
                 ran ? at("Tres") : "",
                 "",
                 at("ReservationName"),
                 ""});
}

}  // namespace

std::optional<ByteSource> restate_as_sacct(TextInput& input) {
  std::string_view head = input.peek();
  head.remove_prefix(std::min(head.find_first_not_of(" \t\r\n\xef\xbb\xbf"), head.size()));
  if (head.starts_with('{')) {
    return by_pieces([rows = std::optional(rows_of_json(input))]() mutable {
      return std::exchange(rows, std::nullopt);
    });
  }
  if (!head.starts_with("JobId=") || head.substr(0, head.find('\n')).find(" ProcCnt=") == npos)
    return std::nullopt;
  return by_pieces([&input]() -> std::optional<std::string> {
    const auto line = input.next_line();
    return line ? std::optional(row_of_log(*line)) : std::nullopt;
  });
}

}  // namespace sjp::sacct
