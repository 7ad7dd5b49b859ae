#include "sim/lab/job/recorded_job.hpp"

#include "model/slurm/hostlist.hpp"
#include "model/util/strings.hpp"
#include "sim/lab/forecast/backtest.hpp"
#include "sim/lab/job/excerpt.hpp"
#include "sim/lab/job/outlook.hpp"
#include "sim/lab/job/sooner.hpp"
#include "sim/lab/why/survey.hpp"
#include "sim/replay/record.hpp"
#include "sim/replay/users.hpp"

namespace sjp {
namespace {

constexpr double effort_to_learn = 5e5;
constexpr double effort_to_forecast = 3e6;
constexpr double effort_for_changes = 1e6;

bool is_shortage(Cause cause) {
  return cause == Cause::memory || cause == Cause::gpus || cause == Cause::fragmented ||
         cause == Cause::full;
}

class RecordedJob {
 public:
  RecordedJob(const Scenario& whole, const RecordedJobQuestion& question)
      : question_(question),
        excerpt_(excerpt_about(whole, question.job)),
        scenario_(excerpt_.scenario),
        cluster_(scenario_.conf.cluster),
        trace_(*scenario_.trace),
        own_(trace_.at(excerpt_.job)),
        wait_(wait_period_of(own_)),
        record_(schedule_of_record(scenario_)),
        runs_(scenario_.conf, engine::with_users_of(*whole.trace, scenario_.accounting)),
        queue_(scenario_, record_, runs_.engine(), excerpt_.earlier),
        nodes_(nodes_wanted_by(*queue_.queued(excerpt_.job).terms.demand, cluster_)) {}

  JobAnswer answer() {
    describe();
    if (wait_.until > wait_.since) add_spans();
    add_jobs_that_went_first();
    if (!own_.is_pending) {
      look_back();
    } else if (question_.looks_ahead) {
      look_ahead();
    }
    if (own_.is_pending) drop_second_to_come();
    count_jobs_ahead_in_spans();
    if (!question_.knows_usage || !question_.sees_all_jobs) answer_.fair_share.reset();
    if (!question_.sees_all_jobs) leave_out_what_turns_on_others();
    return std::move(answer_);
  }

 private:
  [[nodiscard]] OtherJob other_job(std::uint32_t job) const {
    const TraceJob& other = trace_.at(job);
    return {trace_.id_text(other), engine::user_name(trace_, other), other.asked.cpus};
  }

  void describe() {
    using State = JobAnswer::State;
    const bool has_started = own_.recorded_start_at != never;
    answer_ = {.id = trace_.id_text(own_),
               .state = own_.is_pending   ? State::pending
                        : own_.is_running ? State::running
                        : has_started     ? State::ended
                                          : State::cancelled,
               .user = trace_.text(own_.user),
               .account = trace_.text(own_.account),
               .partitions = trace_.text(own_.partition),
               .size = own_.asked,
               .limit_s = queue_.queued(excerpt_.job).arrival.limit_s,
               .now = own_.is_pending ? own_.left_at - 1 : wait_.until,
               .submit_at = own_.submit_at,
               .eligible_at = own_.eligible_at,
               .start_at = has_started ? wait_.until : never};
  }

  void add_spans() {
    const std::unique_ptr<Survey> survey = survey_of(scenario_, record_, wait_);
    const std::string nodes = "the nodes " + short_hostlist(names_of(cluster_, nodes_));
    survey->for_each_job([&](const JobWait& wait, std::span<const Survey::Span> spans) {
      for (const auto& [period, number] :
           spans.first(wait.job == excerpt_.job ? spans.size() : 0)) {
        const Diagnosis& found = survey->diagnoses()[number];
        WaitCause why = {found.cause, std::string(found.behind)};
        if (found.kept_for != Diagnosis::no_job) why.kept_for = other_job(found.kept_for);
        if (why.behind.empty() && is_shortage(why.cause) && !nodes_.empty()) why.behind = nodes;
        if (why.behind.empty() && why.cause == Cause::unexplained && own_.reason != 0)
          why.behind = "Slurm's own Reason was " + trace_.text(own_.reason);
        std::vector<WaitSpan>& all = answer_.spans;
        if (!all.empty() && all.back().why == why && all.back().period.until == period.since) {
          all.back().period.until = period.until;
        } else {
          all.push_back({period, std::move(why)});
        }
      }
    });
  }

  void drop_second_to_come() {
    std::vector<WaitSpan>& spans = answer_.spans;
    if (!spans.empty() && --spans.back().period.until == spans.back().period.since)
      spans.pop_back();
    if (question_.looks_ahead) settle_last_span(answer_);
  }

  void add_jobs_that_went_first() {
    answer_.jobs_ahead = 0;
    for (const ScheduledJob& run : record_.jobs) {
      if (run.job == excerpt_.job || run.start_at <= wait_.since || run.start_at >= wait_.until ||
          !wants_any_of(*queue_.queued(run.job).terms.demand, nodes_))
        continue;
      const Time since = trace_.jobs[run.job].eligible_at;
      went_first_.push_back({since, run.start_at});
      if (own_.is_pending) continue;
      ++(since <= wait_.since ? *answer_.jobs_ahead : answer_.overtaken_by);
      if (since <= wait_.since && answer_.ahead.size() < most_jobs_ahead_named)
        answer_.ahead.push_back(other_job(run.job));
    }
    if (own_.is_pending) answer_.jobs_ahead.reset();
  }

  void count_jobs_ahead_in_spans() {
    std::vector<Time> came;
    std::vector<Time> went;
    for (const Period& one : went_first_) {
      came.push_back(one.since);
      went.push_back(one.until);
    }
    std::ranges::sort(came);
    std::ranges::sort(went);
    for (WaitSpan& span : answer_.spans) {
      span.jobs_ahead = (std::ranges::upper_bound(came, span.period.since) - came.begin()) -
                        (std::ranges::upper_bound(went, span.period.since) - went.begin());
    }
  }

  [[nodiscard]] std::uint32_t place_in_queue() const {
    return static_cast<std::uint32_t>(std::ranges::find(queue_.pending(), excerpt_.job) -
                                      queue_.pending().begin());
  }

  /// The changes are tried with hindsight: with the real run times, and the jobs that came later.
  void look_back() {
    if (wait_.until == wait_.since) return;
    queue_.move_to(wait_.since);
    QueueState state = queue_.state();
    answer_.fair_share = queue_.fair_share_of(excerpt_.job);
    if (2 * answer_.wait_s()[Cause::unexplained] > answer_.wait_s().total()) return;
    std::vector<std::uint32_t> pending = queue_.pending();
    for (const std::uint32_t job : queue_.arrivals()) {
      if (!Period{wait_.since + 1, wait_.until}.contains(trace_.at(job).eligible_at)) continue;
      pending.push_back(job);
      state.pending.push_back(queue_.queued(job));
    }
    const auto run_of = [&](std::uint32_t job) {
      return trace_.at(job).is_running ? unlimited : trace_.at(job).run_s;
    };
    for (std::size_t at = 0; at < pending.size(); ++at)
      state.pending[at].arrival.run_s = run_of(pending[at]);
    for (std::size_t at = 0; at < state.running.size(); ++at)
      state.running[at].arrival.run_s = run_of(queue_.running()[at]);
    const bool has_ended = answer_.state == JobAnswer::State::ended;
    Effort effort = {effort_for_changes, question_.gives_up};
    answer_.sooner =
        what_starts_it_sooner(runs_,
                              {state, place_in_queue(), queue_.request_of(excerpt_.job),
                               has_ended ? std::max<Seconds>(own_.run_s, 1) : 0,
                               has_ended ? own_.used_mb : 0, wait_.until, has_ended},
                              effort);
  }

  /// Slurm's reason of now is the truth. That of a record may be an old one, so it counts only
  /// where nothing else explains the wait.
  [[nodiscard]] std::optional<Obstacle> obstacle(const Request& request,
                                                 const QueueState& state) const {
    const WaitCause last = answer_.spans.empty() ? WaitCause{} : answer_.spans.back().why;
    const bool is_budget =
        last.behind.starts_with("GrpTRESMins") || last.behind.starts_with("GrpWall");
    SlurmReason reason =
        slurm_reason_in(question_.live ? question_.live->reason : trace_.text(own_.reason));
    if (question_.live) {
      reason.dependency = question_.live->dependency;
      reason.licenses = question_.live->licenses;
    }
    const auto is_of_account = [&](const QueuedJob& job) {
      return job.terms.owner->account == request.account;
    };
    std::optional<Obstacle> found =
        obstacle_of({cluster_, scenario_.accounting, request, answer_.user, reason,
                     std::ranges::any_of(state.running, is_of_account)});
    const bool is_trusted = question_.live || (found && found->cause &&
                                               (last.cause == Cause::unexplained || is_budget));
    // The record knows which of several caps is reached.
    if (found && found->cause == last.cause && !last.behind.empty() && last.cause == Cause::limit)
      found->behind = last.behind;
    if (found && is_trusted) return found;
    if (last.cause == Cause::never_starts &&
        !(question_.live && is_about_room(reason.name) && reason.name != "None"))
      return obstacle_of_bar(last.behind);
    if (is_budget && !question_.live)
      return Obstacle{Cause::limit, last.behind, obstacle_of_bar(last.behind).must_act};
    return std::nullopt;
  }

  void take_live_facts(QueueState& state, Request& request) {
    const PendingNow& live = *question_.live;
    answer_.slurm_reason = live.reason;
    state.out.insert(state.out.end(), live.out.begin(), live.out.end());
    request.nodelist = live.nodelist;
    request.exclude = live.exclude;
    QueuedJob& job = state.pending[place_in_queue()];
    if (!live.nodelist.empty() || !live.exclude.empty())
      job.terms.demand =
          demand_of(runs_.engine(), request, *job.terms.owner, engine::Access::granted);
    std::vector<std::optional<std::uint32_t>> priorities;
    for (const std::uint32_t one : queue_.pending()) {
      const auto found = live.priorities.find(trace_.at(one).id);
      priorities.push_back(found == live.priorities.end() ? std::nullopt
                                                          : std::optional(found->second));
      if (priorities.back() == 0U) state.pending[priorities.size() - 1].arrival.eligible_at = never;
    }
    runs_.match_priorities(state, priorities);
  }

  /// A record has no `--nodelist`, so it finds room for a job that waits for its own nodes.
  void blame_named_nodes(const Request& request) {
    const Cause cause = answer_.why ? answer_.why->cause : Cause::limit;
    if (request.nodelist.empty() || (cause != Cause::unexplained && cause != Cause::latency) ||
        answer_.slurm_reason == "None")
      return;
    answer_.why = {Cause::constraint, "--nodelist=" + compress_hostlist(request.nodelist)};
  }

  void look_ahead() {
    const RunHistory history(trace_);
    const PastErrors errors = learn_errors(queue_, runs_, history, {.until = answer_.now},
                                           {effort_to_learn, question_.gives_up});
    // What started in the record's last second has started.
    queue_.move_to(std::max(answer_.now + 1, wait_.since));
    QueueState state = queue_.state();
    state.now = answer_.now;
    const std::uint32_t place = place_in_queue();
    Request request = queue_.request_of(excerpt_.job);
    if (question_.live) take_live_facts(state, request);
    answer_.why = answer_.spans.empty() ? WaitCause{} : answer_.spans.back().why;
    blame_named_nodes(request);
    if (const std::optional<Obstacle> found = obstacle(request, state)) {
      answer_.take(*found);
      if (found->is_open_ended) state.pending[place].arrival.eligible_at = never;
      state.pending[place].is_capped = found->cause.has_value();
    }
    Effort effort = {effort_to_forecast, question_.gives_up};
    const Guesses guesses = guess_starts(runs_, state, history, {&place, 1}, effort);
    answer_.forecast = not_before(errors.forecast(guesses.of_wanted.front()),
                                  state.pending[place].arrival.eligible_at);
    if (effort.was_too_little && answer_.forecast.likely_at == never)
      answer_.notes.emplace_back("The queue is too long to be run as far as this job.");
    const Outlook outlook = {state, guesses.usual, place,
                             [this](std::uint32_t at) { return other_job(queue_.pending()[at]); }};
    for (const std::uint32_t at : add_outlook(answer_, outlook, cluster_))
      went_first_.push_back({state.pending[at].arrival.eligible_at, never});
    effort = {effort_for_changes, question_.gives_up};
    add_sooner(answer_, outlook, request, runs_, history, effort);
    answer_.fair_share = queue_.fair_share_of(excerpt_.job);
    answer_.fair_share_is_of_now = true;
  }

  /// With only the user's own jobs, every node seems free.
  void leave_out_what_turns_on_others() {
    const auto is_own = [](Cause cause) {
      return cause == Cause::limit || cause == Cause::throttle || cause == Cause::never_starts;
    };
    const auto doubt = [&](WaitCause& why) {
      if (why.cause == Cause::unexplained || why.cause == Cause::latency ||
          why.cause == Cause::partition)
        why = {Cause::unexplained, "PrivateData hides the other users' jobs"};
    };
    for (WaitSpan& span : answer_.spans) {
      doubt(span.why);
      span.jobs_ahead.reset();
    }
    if (answer_.why) doubt(*answer_.why);
    answer_.jobs_ahead.reset();
    answer_.ahead.clear();
    answer_.overtaken_by = 0;
    answer_.kept_nodes.clear();
    std::erase_if(answer_.sooner, [](const Sooner& one) { return one.saved_s.has_value(); });
    if (!answer_.why || !is_own(answer_.why->cause)) answer_.forecast = {};
  }

  const RecordedJobQuestion& question_;
  Excerpt excerpt_;
  const Scenario& scenario_;
  const Cluster& cluster_;
  const Trace& trace_;
  const TraceJob& own_;
  Period wait_;
  Schedule record_;
  ForwardRun runs_;
  RecordedQueue queue_;
  NodeSet nodes_;
  /// The waits of the jobs that wanted its nodes, and went or should go before it.
  std::vector<Period> went_first_;
  JobAnswer answer_;
};

}  // namespace

std::optional<std::uint32_t> find_job(const Trace& trace, std::string_view id) {
  const std::optional<JobId> parsed = parse_job_id(id);
  std::optional<std::uint32_t> best;
  // Whether it is named in full, and then what makes one better than another of its kind.
  std::tuple<bool, bool, Time> best_rank;
  for (std::uint32_t at = 0; at < trace.positions(); ++at) {
    const TraceJob& job = trace.at(at);
    const std::string_view spelling = trace.text(job.spelling);
    const bool is_named = job.spelling == 0
                              ? job.id == parsed
                              : spelling == id || spelling.substr(0, spelling.find('#')) == id;
    const bool is_task =
        parsed && parsed->task == JobId::no_task && job.id.number == parsed->number;
    if (!is_named && !is_task) continue;
    const Period wait = wait_period_of(job);
    const std::tuple rank = {is_named, job.is_pending,
                             is_named ? job.submit_at : wait.until - wait.since};
    if (best && rank <= best_rank) continue;
    best = at;
    best_rank = rank;
  }
  return best;
}

JobAnswer answer_from_record(const Scenario& scenario, const RecordedJobQuestion& question) {
  return RecordedJob(scenario, question).answer();
}

}  // namespace sjp
