#include <unistd.h>

#include <algorithm>
#include <array>
#include <span>

#include "io/slurm/retirements.hpp"
#include "io/slurm/slurm.hpp"
#include "io/slurm/snapshots.hpp"
#include "io/slurm/stored_caps.hpp"
#include "model/daemon/conditional_update.hpp"
#include "model/daemon/update_recovery.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace slurm {
namespace {

/// The first is what `sjp.modify` returns. Slurm gives the others before it writes anything.
constexpr std::array refusals = {ESLURM_TRANSITION_STATE_NO_UPDATE, ESLURM_JOB_NOT_PENDING,
                                 ESLURM_INVALID_JOB_ID, ESLURM_JOB_FINISHED, ESLURM_ALREADY_DONE};

/// Null if there is no such job. An array's number gives all of its records.
JobsReply fetch_job(JobId id) {
  return fetch<JobsReply>(
      "read job " + to_string(id) + " from slurmctld",
      [&](auto** reply) { return load_job(reply, id.number); }, ESLURM_INVALID_JOB_ID);
}

const slurm_job_info_t* find_record(const JobsReply& reply, JobId id) {
  if (!reply) return nullptr;
  const slurm_job_info_t* holder = nullptr;
  for (const slurm_job_info_t& record : std::span(reply->job_array, reply->record_count)) {
    if (id_of(record) == id) return &record;
    if (id_of(record) != JobId{.number = id.number}) continue;
    const auto tasks =
        numbers_in(queued_tasks_of(record), std::min(std::size_t{id.task} + 1, max_array_size));
    if (std::ranges::binary_search(tasks, id.task)) holder = &record;
  }
  return holder;
}

/// The code with which the controller answers.
int send_update(std::string target, const JobChange& change) {
  const auto& [before, after] = std::tie(change.before, change.after);
  std::string comment = guarded_comment(change);
  std::string partitions = join(after.partitions);
  std::string nodelist = join(after.nodelist);
  std::string exclude = join(after.exclude);
  std::string qos = after.qos;
  job_desc_msg_t update;
  slurm_init_job_desc_msg(&update);
  update.job_id_str = target.data();
  update.admin_comment = comment.data();
  if (!same_set(before.partitions, after.partitions)) update.partition = partitions.data();
  if (!same_set(before.nodelist, after.nodelist)) update.req_nodes = nodelist.data();
  if (!same_set(before.exclude, after.exclude)) update.exc_nodes = exclude.data();
  if (before.qos != after.qos) update.qos = qos.data();

  job_array_resp_msg_t* reply = nullptr;
  errno = 0;
  const int result = slurm_update_job2(&update, &reply);
  if (result != SLURM_SUCCESS) return result > 0 || errno == 0 ? result : errno;
  // An error of an array's task is only here.
  const Owned<job_array_resp_msg_t, slurm_free_job_array_resp> tasks(reply);
  if (!tasks || tasks->job_array_count == 0) return SLURM_SUCCESS;
  return static_cast<int>(std::ranges::max(std::span(tasks->error_code, tasks->job_array_count)));
}

bool is_this_host(std::string_view name) {
  std::array<char, 256> own{};
  gethostname(own.data(), own.size() - 1);
  const auto short_name = [](std::string_view host) { return host.substr(0, host.find('.')); };
  return equal_ignoring_case(short_name(own.data()), short_name(name));
}

class LiveController final : public Controller {
 public:
  Snapshot read(ReadPlan plan, Time now) override {
    Snapshot snapshot = snapshots_.read(plan, now);
    if (plan.queue) retirements_.read(snapshots_.conf_path());
    return retirements_.applied_to(std::move(snapshot));
  }

  std::optional<Job> read_job(JobId id) override {
    const JobsReply reply = fetch_job(id);
    const slurm_job_info_t* const record = find_record(reply, id);
    if (record == nullptr) return std::nullopt;
    return jobs_.job_of(*record, reply->last_update);
  }

  UpdateOutcome update_job(const JobChange& change) override {
    // The guard cannot see a job's nodes, and may be absent, so the job is looked at first.
    const JobsReply reply = fetch_job(change.job);
    const slurm_job_info_t* const record = find_record(reply, change.job);
    if (record == nullptr || !still_applies(change, jobs_.job_of(*record, reply->last_update))) {
      return UpdateOutcome::refused;
    }
    // An array's bare number would reach the tasks that have left its record too.
    std::string target = to_string(change.job);
    if (change.job.task == JobId::no_task && record->array_job_id != 0) {
      target += "_" + std::string(queued_tasks_of(*record));
    }
    int code = send_update(target, change);
    // Without slurmdbd, 26.05 often answers a change of partition with a stale errno, mostly
    // having written nothing.
    constexpr int most_tries = 50;
    for (int tries = 1; code == EAGAIN && tries < most_tries; ++tries) {
      const std::optional<Job> job = read_job(change.job);
      if (job && same_fields(fields_of(job->detail->request), change.after))
        return UpdateOutcome::applied;
      code = send_update(target, change);
    }
    if (code == SLURM_SUCCESS) return UpdateOutcome::applied;
    if (std::ranges::find(refusals, code) != refusals.end()) return UpdateOutcome::refused;
    fail("update job " + to_string(change.job), code);
  }

  std::optional<CpuCaps> read_cpu_caps(const std::string& qos) override {
    return read_stored_caps(qos);
  }

  void set_cpu_caps(const std::string& qos, CpuCaps caps) override { store_caps(qos, caps); }

  bool is_active() override {
    if (controllers_.empty()) controllers_ = controllers_of(*fetch_conf());
    const auto own = std::ranges::find_if(controllers_, is_this_host);
    if (controllers_.size() == 1 || own == controllers_.end()) return true;
    // A standby answers too, but the first that answers is the one in charge.
    for (int index = 0; index < own - controllers_.begin(); ++index) {
      if (slurm_ping(index) == SLURM_SUCCESS) return false;
    }
    return slurm_ping(static_cast<int>(own - controllers_.begin())) == SLURM_SUCCESS;
  }

 private:
  std::shared_ptr<void> library_ = open_library();
  /// The reading thread's.
  SnapshotReader snapshots_;
  Retirements retirements_;
  /// The writing thread's.
  JobReader jobs_;
  Names controllers_;
};

}  // namespace
}  // namespace slurm

std::shared_ptr<Controller> connect_slurm() { return std::make_shared<slurm::LiveController>(); }

}  // namespace sjp
