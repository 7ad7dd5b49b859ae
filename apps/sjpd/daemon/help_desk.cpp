#include "apps/sjpd/daemon/help_desk.hpp"

#include <numeric>

#include "apps/sjpd/daemon/journal_record.hpp"
#include "io/slurm_conf/scontrol.hpp"
#include "io/slurm_conf/slurm_conf.hpp"
#include "model/slurm/hostlist.hpp"
#include "model/util/error.hpp"
#include "model/util/strings.hpp"
#include "sim/lab/forecast/live_queue.hpp"
#include "sim/lab/job/outlook.hpp"
#include "sim/lab/job/recorded_job.hpp"

namespace sjp {
namespace {

using Steady = std::chrono::steady_clock;

/// A stop of the daemon waits for the call to the controller, and for this.
constexpr std::chrono::seconds longest_answer(8);
constexpr double effort_for_the_queue = 3e6;
constexpr double effort_for_one_job = 1e6;
constexpr std::int64_t most_jobs_beside_a_wait = 100'000;
constexpr Seconds policy_lasts_s = minute_s;
/// Of a queue that has not changed.
constexpr Seconds forecast_lasts_s = 15;

/// Time for work, which comes back at a tenth of the rate at which time passes.
class Ration {
 public:
  [[nodiscard]] bool has_time() const { return Steady::now() >= paid_at_ - most_owed; }
  void spend(Steady::duration took) {
    paid_at_ = std::max(paid_at_, Steady::now() - took) + (10 * took);
  }

 private:
  static constexpr std::chrono::seconds most_owed{200};
  Steady::time_point paid_at_;
};

/// The queue of one snapshot, run forward.
struct RunQueue {
  RunQueue(const RequestContext& context, const SlurmConf& conf)
      : snapshot(context.status.snapshot),
        runs(conf, *snapshot.accounting),
        queue(live_queue(snapshot, context.now, runs, [&](const Job& job) {
          const QueueCauses::Entry* const waits = context.status.causes->find(job.id);
          return waits != nullptr && waits->is_open_ended;
        })) {}

  [[nodiscard]] OtherJob other_job(std::uint32_t at) const {
    return {to_string(queue.pending[at].id), queue.pending[at].job->detail->user,
            queue.state.pending[at].cpus};
  }

  Snapshot snapshot;
  ForwardRun runs;
  LiveQueue queue;
  Guesses guesses;
  bool was_cut_short = false;
};

std::vector<std::uint32_t> all_of(const QueueState& state) {
  std::vector<std::uint32_t> all(state.pending.size());
  std::iota(all.begin(), all.end(), 0);
  return all;
}

}  // namespace

class HelpDesk::Work {
 public:
  explicit Work(Scontrol scontrol) : scontrol_(std::move(scontrol)) {}

  /// Does the work for one request, and counts its time.
  template <class Do>
  auto serve(const RequestContext& context, bool is_trusted, Do work) {
    struct Charge {
      Ration* ration;
      Steady::time_point began;
      ~Charge() {
        if (ration != nullptr) ration->spend(Steady::now() - began);
      }
    };
    context_ = &context;
    has_time_ = is_trusted || ration_.has_time();
    deadline_ = Steady::now() + longest_answer;
    warnings_.clear();
    const Charge charge = {is_trusted ? nullptr : &ration_, Steady::now()};
    return work();
  }

  QueueForecast forecast(const Names& changes) {
    if (!changes.empty()) policy_.reset();
    const SlurmConf tried = changes.empty() && !has_time_ ? SlurmConf{} : conf_with(changes);
    RunQueue& run = run_queue();
    QueueForecast all = {run.snapshot, run.queue.state.now, rows_of(run, run.guesses)};
    bool was_cut_short = run.was_cut_short;
    if (!changes.empty()) {
      const SlurmConf in_force = conf_with({});
      if (tried.priority == in_force.priority && tried.scheduler == in_force.scheduler)
        warnings_.emplace_back("--set changes no priority setting or scheduler parameter");
      ForwardRun runs(tried, *run.snapshot.accounting);
      QueueState state =
          under_other_policy(run.queue, run.snapshot, in_force.priority, tried.priority, runs);
      Effort effort = effort_of(effort_for_the_queue);
      all.changed =
          rows_of(run, guess_starts(runs, state, experience_.history(), all_of(state), effort));
      was_cut_short |= effort.was_too_little;
    }
    all.warnings = tried.warnings;
    for (const std::string& key : tried.slight) all.warnings.push_back(key + " is not modelled");
    if (was_cut_short)
      all.warnings.emplace_back(
          "the queue is too long to run to its end: later jobs have no start");
    all.warnings.insert(all.warnings.end(), warnings_.begin(), warnings_.end());
    return all;
  }

  JobAnswer answer_for(const Request& request, const std::string& user) {
    if (!has_time_)
      throw Error("sjpd has been asked for too many forecasts; try again in a minute");
    RunQueue& run = run_queue();
    engine::Engine& engine = run.runs.engine();
    QueueState state = run.queue.state;
    const engine::Owner& owner = engine.accounts().owner(user, request.account, request.qos);
    const QueuedJob job = {
        .terms = {demand_of(engine, request, owner, engine::Access::checked), &owner},
        .arrival = {.limit_s = request.time_limit_s.value_or(unlimited),
                    .eligible_at = std::max(state.now, request.begin_at),
                    .bias = likely_bias(state, owner)},
        .user = user_key(user),
        .cpus = asked_cpus(request)};
    JobAnswer answer = {.now = state.now};
    if (!job.could_start()) {
      answer.take(obstacle_of_bar(to_string(job.terms.demand->denial)));
      return answer;
    }
    const auto place = static_cast<std::uint32_t>(state.pending.size());
    state.pending.push_back(job);
    Effort effort = effort_of(effort_for_one_job);
    const Guesses guesses =
        guess_starts(run.runs, state, experience_.history(), {&place, 1}, effort);
    answer.forecast = not_before(experience_.errors().forecast(guesses.of_wanted.front()),
                                 job.arrival.eligible_at);
    return answer;
  }

  void complete(JobAnswer& answer, JobId id) {
    try {
      if (answer.state == JobAnswer::State::pending) add_outlook_of(id, answer);
      if (has_time_) add_past_of(id, answer);
    } catch (const Error& error) {
      warnings_.emplace_back(error.what());
    }
    if (!has_time_)
      warnings_.emplace_back("sjpd has been asked too much to go through its journal now");
    for (const std::string& warning : warnings_)
      answer.notes.push_back("This is not all: " + warning + ".");
  }

 private:
  [[nodiscard]] std::function<bool()> gives_up() const {
    return [this] { return Steady::now() > deadline_; };
  }
  [[nodiscard]] Effort effort_of(double most) const { return {most, gives_up()}; }

  /// The policy is what the controller runs with, which may not be what its file now says.
  SlurmConf conf_with(const Names& changes) {
    const Snapshot& snapshot = context_->status.snapshot;
    if (!policy_ || std::abs(context_->now - policy_read_at_) >= policy_lasts_s) {
      policy_ = slurm_conf_from_string(scontrol_("config"), "scontrol show config");
      policy_read_at_ = context_->now;
      licenses_.reset();
    }
    const auto has_licenses = [](const Job& job) { return !job.detail->licenses.empty(); };
    if (!licenses_ && std::ranges::any_of(snapshot.queue->jobs, has_licenses))
      licenses_ = slurm_conf::licenses_in(scontrol_("licenses"));
    SlurmConf conf = interpret_slurm_conf(*policy_, {.overrides = changes, .policy_only = true});
    conf.cluster = *snapshot.cluster;
    conf.cluster.licenses = licenses_.value_or(NamedCounts());
    return conf;
  }

  RunQueue& run_queue() {
    const Snapshot& snapshot = context_->status.snapshot;
    const Seconds age_s = last_ ? context_->now - last_->queue.state.now : unlimited;
    if (last_ && last_->snapshot.queue == snapshot.queue &&
        last_->snapshot.nodes == snapshot.nodes && last_->snapshot.cluster == snapshot.cluster &&
        std::abs(age_s) < forecast_lasts_s)
      return *last_;
    if (!has_time_) {
      if (!last_) throw Error("sjpd has been asked for too many forecasts; try again in a minute");
      warnings_.push_back("the forecast is " + duration_text(static_cast<double>(std::abs(age_s))) +
                          " old");
      return *last_;
    }
    const SlurmConf conf = conf_with({});
    try {
      experience_.refresh(*context_, conf, gives_up());
    } catch (const Error& error) {
      warnings_.push_back(std::string("the forecast may lack recent run times, since sjpd ") +
                          error.what());
    }
    last_.reset();
    auto run = std::make_unique<RunQueue>(*context_, conf);
    Effort effort = effort_of(effort_for_the_queue);
    run->guesses = guess_starts(run->runs, run->queue.state, experience_.history(),
                                all_of(run->queue.state), effort);
    run->was_cut_short = effort.was_too_little;
    return *(last_ = std::move(run));
  }

  [[nodiscard]] std::vector<QueueForecast::Row> rows_of(const RunQueue& run,
                                                        const Guesses& guesses) const {
    const Cluster& cluster = *run.snapshot.cluster;
    const std::vector<StartForecast> forecasts = experience_.errors().forecasts(guesses.of_wanted);
    std::vector<QueueForecast::Row> rows;
    for (std::size_t at = 0; at < forecasts.size(); ++at) {
      const ForwardStart& start = guesses.by_limits[at];
      Names nodes;
      for (const NodeIndex node : start.nodes) nodes.push_back(cluster.nodes[node].name);
      rows.push_back({run.queue.pending[at].id,
                      run.queue.pending[at].job,
                      not_before(forecasts[at], run.queue.state.pending[at].arrival.eligible_at),
                      {start.at, start.priority,
                       start.at == never ? "" : cluster.partitions[start.partition].name,
                       compress_hostlist(nodes)}});
    }
    return rows;
  }

  /// That of the owner's other jobs, or else the middle one of the queue's.
  static std::int64_t likely_bias(const QueueState& state, const engine::Owner& owner) {
    std::vector<std::int64_t> all;
    for (const QueuedJob& job : state.pending) {
      if (!job.could_start()) continue;
      if (job.terms.owner->association == owner.association) return job.arrival.bias;
      all.push_back(job.arrival.bias);
    }
    std::ranges::sort(all);
    return all.empty() ? 0 : all[all.size() / 2];
  }

  void add_outlook_of(JobId id, JobAnswer& answer) {
    RunQueue& run = run_queue();
    const std::vector<LiveQueue::Pending>& pending = run.queue.pending;
    // An array's record stands for its first task.
    const auto found = std::ranges::find_if(
        pending, [&](const auto& one) { return one.id == id || one.job->id == id; });
    if (found == pending.end()) return;
    const auto place = static_cast<std::uint32_t>(found - pending.begin());
    answer.forecast =
        not_before(experience_.errors().forecast(run.guesses.of_wanted[place]),
                   std::max(answer.now, run.queue.state.pending[place].arrival.eligible_at));
    if (run.was_cut_short && answer.forecast.likely_at == never && answer.must_act.empty())
      warnings_.emplace_back("the queue is too long to be run as far as this job");
    const Cluster& cluster = run.runs.engine().conf().cluster;
    const Outlook outlook = {run.queue.state, run.guesses.usual, place,
                             [&](std::uint32_t at) { return run.other_job(at); }};
    add_outlook(answer, outlook, cluster);
    if (!has_time_) return;
    Effort effort = effort_of(effort_for_one_job);
    add_sooner(answer, outlook, counted_request(*found->job->detail, cluster), run.runs,
               experience_.history(), effort);
  }

  void add_past_of(JobId id, JobAnswer& answer) {
    const bool is_pending = answer.state == JobAnswer::State::pending;
    const Time since = answer.eligible_at == never ? answer.submit_at : answer.eligible_at;
    const Time until = std::min(answer.start_at, answer.now);
    if (until <= since || (is_pending && !answer.why)) return;
    if (is_pending && since < JournalReader(context_->settings().general.database)
                                  .since_last(most_jobs_beside_a_wait))
      throw Error(
          "too many jobs have run since it came for sjpd to go through them, which sjpsim job can");
    const Scenario record = journal_record(*context_, conf_with({}), {since, until + hour_s});
    std::optional<std::uint32_t> job = find_job(*record.trace, to_string(id));
    if (!job && is_pending) job = find_job(*record.trace, std::to_string(id.number));
    if (!job || record.trace->at(*job).is_pending != is_pending) return;
    JobAnswer past = answer_from_record(
        record, {.job = *job, .looks_ahead = false, .knows_usage = false, .gives_up = gives_up()});
    answer.spans = std::move(past.spans);
    if (is_pending) {
      for (WaitSpan& span : answer.spans) span.jobs_ahead.reset();
      return settle_last_span(answer);
    }
    answer.jobs_ahead = past.jobs_ahead;
    answer.ahead = std::move(past.ahead);
    answer.overtaken_by = past.overtaken_by;
    answer.sooner = std::move(past.sooner);
  }

  Scontrol scontrol_;
  Ration ration_;
  std::optional<SlurmConfText> policy_;
  Time policy_read_at_ = 0;
  std::optional<NamedCounts> licenses_;
  Experience experience_;
  std::unique_ptr<RunQueue> last_;

  /// Of the request that is being served.
  const RequestContext* context_ = nullptr;
  bool has_time_ = false;
  Steady::time_point deadline_;
  Names warnings_;
};

HelpDesk::HelpDesk(Scontrol scontrol) : work_(std::make_unique<Work>(std::move(scontrol))) {}

HelpDesk::~HelpDesk() = default;

QueueForecast HelpDesk::forecast(const RequestContext& context, const Names& changes,
                                 bool is_trusted) {
  const std::scoped_lock lock(mutex_);
  return work_->serve(context, is_trusted, [&] { return work_->forecast(changes); });
}

JobAnswer HelpDesk::answer_for(const RequestContext& context, const Request& request,
                               const std::string& user, bool is_trusted) {
  const std::scoped_lock lock(mutex_);
  return work_->serve(context, is_trusted, [&] { return work_->answer_for(request, user); });
}

void HelpDesk::complete(JobAnswer& answer, const RequestContext& context, JobId id,
                        bool is_trusted) {
  const std::scoped_lock lock(mutex_);
  work_->serve(context, is_trusted, [&] { work_->complete(answer, id); });
}

}  // namespace sjp
