#include "apps/sjpsim/result_store.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

#include "apps/sjpsim/output_file.hpp"
#include "io/terminal/program.hpp"
#include "model/util/error.hpp"
#include "model/util/format.hpp"

namespace sjp {

void to_json(nlohmann::json& json, const Metrics& metrics) {
  for (const MetricInfo& info : all_metrics) json[std::string(info.name)] = metrics.*info.metric;
}

void from_json(const nlohmann::json& json, Metrics& metrics) {
  for (const MetricInfo& info : all_metrics)
    metrics.*info.metric = json.value(std::string(info.name), 0.0);
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(GroupMetrics, grouping, rank, name, metrics)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(UnschedulableJobs, reason, ids)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Covered, jobs, cpu_hours)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ByCause, amounts)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Why, wait_s, idle_cpu_hours, behind, by, from, until,
                                   waiting_jobs, idle_cpus)
// An earlier release stored fewer fields.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Measurement, metrics, groups, unschedulable,
                                                warnings, coverage, stretches, why)

namespace {

std::string bytes_of(const std::string& path) {
  if (path == "-" || !std::filesystem::is_regular_file(path)) {
    throw UsageError("--on-slurm needs files that its jobs can read too, and " +
                     (path == "-" ? "standard input" : path) + " is not one");
  }
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return std::move(bytes).str();
}

}  // namespace

std::string hash_of(const Names& texts) {
  std::uint64_t hash = 0;
  for (const std::string& text : texts) hash = hash * 31 + std::hash<std::string>{}(text);
  return fmt::format("{:016x}", hash);
}

ResultStore::ResultStore(const Flags& flags, const LoadedInputs& loaded) : folder_(flags.on_slurm) {
  Names assignments = loaded.implied.texts();
  std::ranges::copy(loaded.inputs.change.texts(), std::back_inserter(assignments));
  Names inputs = {std::string(version()),
                  flags.workload,
                  flags.sacct_format,
                  std::to_string(flags.seed),
                  shortest(flags.metrics.slowdown_threshold_s),
                  shortest(flags.metrics.stranded_mb_per_cpu),
                  hash_of(assignments)};
  // Left out when empty, so that what earlier releases stored is still found.
  const Period period = loaded.inputs.workload.period;
  if (period != Period{}) inputs.push_back(fmt::format("{} to {}", period.since, period.until));
  if (!(flags.date_order + loaded.time_zone).empty())
    inputs.push_back(flags.date_order + " " + loaded.time_zone);
  if (flags.metrics.is_thorough) inputs.emplace_back("thorough");
  for (const std::string& file : loaded.files) inputs.push_back(hash_of({bytes_of(file)}));
  const auto add_lines = [&inputs](const SlurmConfText& conf) {
    for (const auto* lines : {&conf.lines, &conf.topology}) {
      for (const SlurmConfText::Line& line : *lines) inputs.push_back(line.text);
    }
  };
  add_lines(loaded.inputs.conf);
  if (loaded.against) add_lines(loaded.against->conf);
  inputs_hash_ = hash_of(inputs);
}

std::string ResultStore::path_of(const Case& run, std::size_t replica) const {
  const std::string name =
      hash_of({inputs_hash_, hash_of(run.change.texts()), shortest(run.workload.from_share),
               shortest(run.workload.to_share), std::string(to_string(run.scenario.placement))});
  return std::filesystem::path(folder_) /
         fmt::format("{}-{}{}.cbor", name, replica, run.explains ? "-why" : "");
}

// CBOR, unlike JSON, carries names that are not UTF-8.
std::optional<Measurement> ResultStore::load(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) return std::nullopt;
  try {
    const nlohmann::json json = nlohmann::json::from_cbor(file);
    Measurement stored = json.get<Measurement>();
    if (!json.at("metrics").contains("period_s")) {
      stored.metrics.period_s = stored.metrics.makespan_s;
      stored.warnings.emplace_back(
          "results stored by an earlier release are used: they count no backfilled or "
          "preempted jobs, and their utilization is over the makespan");
    }
    return stored;
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

void ResultStore::save(const std::string& path, const Measurement& measurement) {
  write_file(path, [&](std::ostream& out) { nlohmann::json::to_cbor(measurement, out); });
}

}  // namespace sjp
