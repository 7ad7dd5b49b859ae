#include "model/study/why_text.hpp"

#include <fmt/core.h>

#include <cmath>

#include "model/util/format.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

constexpr double worth_naming = 0.1;

std::string count_of(double count, std::string_view noun) {
  return counted(std::llround(count), noun);
}

std::string opening(const RunResult& run, const Why& why) {
  const std::string cpus = share_text(run.mean(&Metrics::cpu_utilization));
  if (why.wait_s.total() == 0) return "No job waits, and the CPUs are " + cpus + " busy.";
  const std::string wait = "Jobs wait " + figure_text(why.mean_wait_s(), Unit::seconds);
  if (!why.is_about_gpus()) return wait + " on average, while the CPUs are " + cpus + " busy.";
  return fmt::format("{} on average, while the GPUs are {} busy and the CPUs {}.", wait,
                     share_text(run.mean(&Metrics::gpu_utilization)), cpus);
}

void add_gpus(const Why& why, Names& sentences) {
  const double share = why.gpu_wait_s / why.wait_s.total();
  if (share < worth_naming) return;
  const double wanted_hours = why.idle_gpu_hours.total() - why.idle_gpu_hours[Cause::no_demand];
  sentences.push_back(
      fmt::format("Jobs with GPUs have {} of the waiting, and {} stood idle that they wanted.",
                  share_text(share),
                  wanted_hours >= 0.5 ? count_of(wanted_hours, "GPU-hour") : "next to no GPUs"));
}

std::string cause_sentence(const Why& why, const CauseInfo& info, bool is_first) {
  std::string behind = why.most_behind(info.cause);
  if (!behind.empty()) {
    const bool is_most = 2 * why.behind.at(behind)[info.cause] >= why.wait_s[info.cause];
    behind = " (" + std::string(is_most ? "" : "in part, ") + behind + ")";
  }
  return fmt::format("For {}{}, {}{}.", share_text(why.wait_s.share_of(info.cause)),
                     is_first ? " of the time that a job waits" : "", info.because, behind);
}

std::string beside_room_sentence(const Why& why) {
  const double share = why.limit_beside_room_s / why.wait_s[Cause::limit];
  if (share < 0.02) return "There was no room beside the cap, so lifting it would gain nothing.";
  return "There was room beside the cap for " + share_text(share) + " of that time.";
}

void add_causes(const Why& why, Names& sentences) {
  constexpr std::size_t most_named = 2;
  std::size_t named = 0;
  for (const CauseInfo& info : ranked(why.wait_s)) {
    if (why.wait_s.share_of(info.cause) < worth_naming) break;
    if (named >= most_named && info.cause != Cause::unexplained) continue;
    sentences.push_back(cause_sentence(why, info, named++ == 0));
    if (info.cause == Cause::limit) sentences.push_back(beside_room_sentence(why));
  }
}

void add_users(const Why& why, Names& sentences) {
  constexpr std::size_t few = 3;
  if (why.users < 2) return;
  std::string text = fmt::format("The mean over {} is {}", count_of(why.users, "user"),
                                 figure_text(why.user_mean_wait_s, Unit::seconds));
  const auto users = ranked(why.by.at("user"));
  double share = 0;
  for (std::size_t count = 1; count <= std::min(few, users.size()); ++count) {
    share += users[count - 1].second.total() / why.wait_s.total();
    if (share <= 0.5) continue;
    if (3.0 * static_cast<double>(count) <= why.users && users.front().first != "not stated") {
      text += fmt::format(", and {} {} of the waiting",
                          count == 1 ? "one user has" : fmt::format("{} users have", count),
                          share_text(share));
    }
    break;
  }
  sentences.push_back(text + ".");
}

void add_unstarted(const Why& why, Names& sentences) {
  Names parts;
  if (why.pending_jobs > 0) parts.push_back(count_of(why.pending_jobs, "job") + " still pending");
  if (why.cancelled_jobs > 0)
    parts.push_back(count_of(why.cancelled_jobs, "job") + " cancelled while waiting");
  if (!parts.empty()) sentences.push_back("These figures count " + join(parts, " and ") + ".");
}

}  // namespace

std::string share_text(double share) {
  return share > 0 && share < 0.005 ? "<1%" : fmt::format("{:.0f}%", 100 * share);
}

Names why_sentences(const RunResult& run) {
  if (run.mean(&Metrics::jobs) == 0) return {"No job can run on this machine."};
  const Why why = run.why();
  Names sentences = {opening(run, why)};
  if (why.wait_s.total() == 0) return sentences;
  for (const auto add : {add_gpus, add_causes, add_users, add_unstarted}) add(why, sentences);
  return sentences;
}

Names basis_sentences(const Why& why) {
  Names sentences = why.assumed;
  if (why.jobs_capped_by_reason > 0) {
    sentences.push_back(fmt::format(
        "Slurm's own Reason names a limit for {}, and {} of them were found at one.",
        count_of(why.jobs_capped_by_reason, "job"), grouped(std::llround(why.jobs_found_capped))));
  }
  return sentences;
}

}  // namespace sjp
