#include "apps/sjpsim/result_store.hpp"

#include <fmt/core.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

#include "io/terminal/program.hpp"
#include "io/text/output_file.hpp"
#include "model/util/error.hpp"
#include "model/util/format.hpp"

namespace sjp {

void to_json(nlohmann::json& json, const Metrics& metrics) {
  for (const MetricInfo& info : all_metrics) json[std::string(info.name)] = metrics.*info.metric;
}

void from_json(const nlohmann::json& json, Metrics& metrics) {
  for (const MetricInfo& info : all_metrics) metrics.*info.metric = json.at(std::string(info.name));
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(GroupMetrics, grouping, rank, name, metrics)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(UnschedulableJobs, reason, ids)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Covered, jobs, cpu_hours)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ByCause, amounts)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Inference, kind, what, file, columns, line, wait_s)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Why, wait_s, idle_cpu_hours, idle_gpu_hours, limit_beside_room_s,
                                   gpu_wait_s, jobs, pending_jobs, cancelled_jobs, users,
                                   user_mean_wait_s, jobs_capped_by_reason, jobs_found_capped,
                                   behind, by, from, until, waiting_jobs, idle_cpus, idle_gpus,
                                   assumed, inferred)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Measurement, metrics, groups, unschedulable, warnings, coverage,
                                   stretches, uncapped, why)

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
  for (const std::string& text : texts) hash = XXH3_64bits_withSeed(text.data(), text.size(), hash);
  return fmt::format("{:016x}", hash);
}

ResultStore::ResultStore(const Flags& flags, const LoadedInputs& loaded) : folder_(flags.on_slurm) {
  const Period period = loaded.inputs.workload.period;
  Names inputs = {std::string(version()),
                  flags.workload,
                  flags.sacct_format,
                  std::to_string(flags.seed),
                  shortest(flags.metrics.slowdown_threshold_s),
                  shortest(flags.metrics.stranded_mb_per_cpu),
                  hash_of(loaded.inputs.change.texts()),
                  fmt::format("{} to {}", period.since, period.until),
                  flags.date_order,
                  loaded.time_zone,
                  flags.metrics.is_thorough ? "thorough" : "",
                  loaded.inputs.keeps_unexplained ? "keep" : "drop"};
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
               shortest(run.workload.to_share),
               fmt::format("{} to {}", run.workload.period.since, run.workload.period.until),
               run.capped ? "capped" : "", std::string(to_string(run.scenario.placement))});
  return std::filesystem::path(folder_) / fmt::format("{}-{}{}.cbor", name, replica,
                                                      run.is_record  ? "-record"
                                                      : run.explains ? "-why"
                                                                     : "");
}

// CBOR, unlike JSON, carries names that are not UTF-8.
std::optional<Measurement> ResultStore::load(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) return std::nullopt;
  try {
    return nlohmann::json::from_cbor(file).get<Measurement>();
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

void ResultStore::save(const std::string& path, const Measurement& measurement) {
  write_file(path, [&](std::ostream& out) { nlohmann::json::to_cbor(measurement, out); });
}

}  // namespace sjp
