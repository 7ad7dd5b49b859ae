#include "model/lending/loans.hpp"

#include <algorithm>
#include <queue>

#include "model/lending/gate.hpp"
#include "model/lending/loan_edits.hpp"
#include "model/room/queue_summary.hpp"

namespace sjp {
namespace {

/// Slurm looks at only some of a long queue, so a job with such a reason may be capped all the
/// same.
bool seems_to_wait_for_room(const Job& job, Time now) {
  const bool is_due = job.reason == Reason::none && job.detail->eligible_at <= now;
  return job.state == JobState::pending &&
         (job.reason == Reason::resources || job.reason == Reason::priority || is_due);
}

struct Turn {
  Applicant* applicant = nullptr;
  /// How many of its tasks have been lent.
  std::size_t lent_tasks = 0;

  [[nodiscard]] const Job& job() const { return *applicant->job; }
  [[nodiscard]] std::uint32_t uid() const { return applicant->uid; }
  [[nodiscard]] std::size_t listed_tasks() const {
    return std::max<std::size_t>(job().detail->queued_tasks.size(), 1);
  }
};

struct Borrower {
  /// The first has the highest priority.
  std::span<Turn> turns;
  double shares = 1;
  /// The least goes next.
  std::tuple<double, std::int64_t, std::uint32_t> rank;
};

}  // namespace

/// It counts in the ledger the jobs that are about to start, and takes them out again at its end.
class Lending::Round {
 public:
  Round(Lending& lending, const Question& question)
      : run_times_(lending.run_times_),
        known_(*lending.of_site_),
        question_(question),
        site_(*question.table.site),
        now_(question.snapshot.queue_read_at),
        room_(question.table, known_.layout, known_.holders.lent(run_times_), now_),
        applicants_(known_.applicants.in(question.snapshot.queue)),
        loans_count_(known_.holders.loans_count()) {
    for (const auto& one : applicants_) {
      if (one->is_on_loan && !one->options.empty()) count_unstarted_loan(*one);
    }
    for (const auto& one : applicants_) {
      const Job& job = *one->job;
      if (seems_to_wait_for_room(job, now_) && !one->options.empty() && !one->is_on_loan)
        count_waiter(*one);
    }
  }

  Round(const Round&) = delete;
  Round& operator=(const Round&) = delete;

  ~Round() {
    for (const auto& [caps, held, is_lent, jobs] : entries_) {
      caps->add(held, is_lent, -jobs);
      caps->forget_owed();
    }
  }

  [[nodiscard]] const LoanRoom& room() const { return room_; }

  ChangeSet lend() {
    std::vector<Turn> turns = capped_jobs();
    const auto may_get_one = [this](const Turn& turn) {
      return std::ranges::any_of(turn.applicant->partitions,
                                 [this](PartitionIndex one) { return room_.may_lend(one); });
    };
    // With no loan to be made, all that is left to learn is when to look again.
    if (question_.report == nullptr && std::ranges::none_of(turns, may_get_one))
      std::erase_if(turns, [](const Turn& turn) { return !turn.applicant->was_changed; });
    // On Slurm 22.05 a capped task keeps those behind it from starting, so the first goes first.
    std::ranges::sort(turns, {}, [](const Turn& turn) {
      return std::tuple(turn.uid(), ~turn.job().priority, turn.job().id);
    });
    const auto goes_later = [](const Borrower& one, const Borrower& other) {
      return one.rank > other.rank;
    };
    std::priority_queue<Borrower, std::vector<Borrower>, decltype(goes_later)> borrowers;
    const auto line_up = [&](Borrower one) {
      if (one.turns.empty()) return;
      const std::uint32_t uid = one.turns[0].uid();
      const auto cpus = static_cast<double>(known_.holders.lent_cpus_of(uid) + lent_cpus_[uid]);
      one.rank = {cpus / one.shares, -std::int64_t{one.turns[0].job().priority}, uid};
      borrowers.push(one);
    };
    for (auto first = turns.begin(); first != turns.end();) {
      const auto last = std::ranges::upper_bound(first, turns.end(), first->uid(), {}, &Turn::uid);
      known_.applicants.examine(*first->applicant);
      line_up({.turns = {first, last}, .shares = first->applicant->shares});
      first = last;
    }
    while (!borrowers.empty()) {
      Borrower next = borrowers.top();
      borrowers.pop();
      take_turn(next.turns);
      line_up(next);
    }
    return std::move(wanted_);
  }

 private:
  using Option = Applicant::Option;

  struct Entry {
    const JobCaps* caps = nullptr;
    Holding held;
    bool is_lent = false;
    std::int32_t jobs = 1;
  };

  static std::span<const PartitionIndex> partitions_of(const Applicant& applicant) {
    return {applicant.partitions.data(), applicant.partitions.size()};
  }

  void enter(const JobCaps& caps, const Holding& held, bool is_lent, std::int32_t jobs = 1) {
    entries_.push_back({&caps, held, is_lent, jobs});
    caps.add(held, is_lent, jobs);
  }

  [[nodiscard]] LoanRoom::Length length_of(const Request& request, const Option& option) const {
    return {run_times_.likely_run_s(request.uid, option.limit_s), option.limit_s};
  }

  std::optional<LoanRoom::Place> find_place(const Applicant& applicant, Option& option) {
    return room_.find(known_.applicants.shape_of(applicant, option), option.limit_s,
                      applicant.job->detail->request);
  }

  /// It keeps its room.
  void count_unstarted_loan(Applicant& applicant) {
    const JobDetail& detail = *applicant.job->detail;
    Option& option = applicant.options[0];
    auto place = find_place(applicant, option);
    if (!place) place = {.held = holding_of(detail, site_.cluster)};
    if (const Qos* twin = site_.accounting.find_qos(detail.request.qos))
      enter(known_.ledger.caps_under(*twin, detail.request), place->held, true);
    count_loan(detail.request, option, *place, detail.mark.is_owed);
  }

  void count_loan(const Request& request, const Option& option, const LoanRoom::Place& place,
                  bool is_owed) {
    enter(*option.caps, place.held, !is_owed);
    loans_count_ |= option.caps->count_loans();
    if (is_owed) return room_.take(place.shares);
    lent_cpus_[request.uid] += place.held.tres.cpus;
    room_.add_loan(place.shares, length_of(request, option));
  }

  void count_waiter(const Applicant& applicant) {
    const Job& job = *applicant.job;
    const Request& request = job.detail->request;
    // The table has already charged a job that is tied to one node.
    if (request.nodelist.size() == 1 || !request.reservation.empty()) return;
    const Option& option = applicant.options[0];
    // Slurm found no cap in the way of one that waits for resources.
    const std::int32_t count =
        std::max(option.caps->allowed_of(job.detail->job_count(), option.expected),
                 job.reason == Reason::resources ? 1 : 0);
    if (count == 0) return;
    enter(*option.caps, option.expected, false, count);
    room_.add_waiting(partitions_of(applicant), option.expected.tres, count);
  }

  /// Those that are left once what is owed has been paid.
  std::vector<Turn> capped_jobs() {
    const auto has_spare = [this](PartitionIndex one) { return room_.has_spare(one); };
    std::vector<Turn> turns;
    for (const auto& one : applicants_) {
      if (!is_capped(*one->job) || one->is_on_loan) continue;
      Turn turn = {one.get()};
      if (loans_count_ && !one->options.empty() && pay_what_is_owed(turn)) continue;
      if (question_.report != nullptr || std::ranges::any_of(one->partitions, has_spare))
        turns.push_back(turn);
    }
    return turns;
  }

  /// A job that only loans keep at a cap gets a loan too, as soon as it has room. Returns whether
  /// the job is done with.
  bool pay_what_is_owed(Turn& turn) {
    const JobCaps& caps = *turn.applicant->options[0].caps;
    const Holding& held = turn.applicant->options[0].expected;
    for (; caps.allow_but_for_loans(held) && !caps.allow_with_loans(held); ++turn.lent_tasks) {
      const Refusal refusal = try_loan(turn, true);
      if (refusal == Refusal::none && turn.lent_tasks + 1 < turn.listed_tasks()) continue;
      if (refusal != Refusal::none) {
        caps.note_owed(held);
        enter(caps, held, false);
        room_.add_waiting(partitions_of(*turn.applicant), held.tres, 1);
      }
      note(turn.job(), refusal);
      return true;
    }
    return false;
  }

  void note(const Job& job, Refusal refusal) const {
    if (question_.report != nullptr) question_.report->refusals[job.id] = refusal;
  }

  /// Until one loan is made.
  void take_turn(std::span<Turn>& turns) {
    const JobDetail* refused = nullptr;
    Refusal refusal = Refusal::none;
    do {
      Turn& turn = turns.front();
      // A long queue is mostly runs of jobs alike.
      if (refused == nullptr || refused->request != turn.job().detail->request)
        refusal = try_loan(turn, false);
      refused = turn.job().detail.get();
      if (refusal == Refusal::none && ++turn.lent_tasks < turn.listed_tasks()) return;
      note(turn.job(), refusal);
      turns = turns.subspan(1);
    } while (refusal != Refusal::none && !turns.empty());
  }

  Refusal try_loan(const Turn& turn, bool is_owed) {
    Applicant& applicant = *turn.applicant;
    known_.applicants.examine(applicant);
    if (const Refusal refusal = refusal_now(applicant); refusal != Refusal::none) return refusal;
    Refusal nearest = Refusal::partition;
    for (Option& option : applicant.options) {
      LoanRoom::Place place;
      const Refusal refusal = refusal_in(option, applicant, is_owed, place);
      nearest = std::max(nearest, refusal);
      if (refusal != Refusal::none) continue;
      if (question_.most_loans == 0) return Refusal::not_enforcing;
      enter(*applicant.twin_caps, place.held, true);
      count_loan(turn.job().detail->request, option, place, is_owed);
      // The rest get theirs in a later round.
      if (wanted_.changes.size() < question_.most_loans) {
        wanted_.changes.push_back(
            loan_of(turn.job(), turn.lent_tasks,
                    {applicant.borrowing->own->name, applicant.borrowing->twin->name},
                    site_.cluster.partitions[option.partition].name, is_owed, now_));
      }
      return Refusal::none;
    }
    return nearest;
  }

  /// Whatever the partition.
  Refusal refusal_now(const Applicant& applicant) {
    if (applicant.refusal != Refusal::none) return applicant.refusal;
    const Job& job = *applicant.job;
    const Mark& mark = job.detail->mark;
    if (is_near_submit_cap(question_.table, job.detail->request, *applicant.borrowing->own))
      return Refusal::submit_cap;
    const Time ready_at = may_borrow_at(job, site_.settings);
    if (ready_at <= now_ && !mark.qos && !our_pin(job)) return Refusal::none;
    wanted_.look_again_at = std::min(wanted_.look_again_at, ready_at);
    return mark.unflexed.empty() ? Refusal::changed : Refusal::returned;
  }

  Refusal refusal_in(Option& option, const Applicant& applicant, bool is_owed,
                     LoanRoom::Place& place) {
    const PartitionIndex partition = option.partition;
    if (const Refusal barred = applicant.borrowing->refusal_in[partition]; barred != Refusal::none)
      return barred;
    const Request& request = applicant.job->detail->request;
    const LoanRoom::Length length = length_of(request, option);
    const auto refusal_for = [&](const Holding& held) {
      if (!option.caps->allow_alone(held, option.limit_s)) return Refusal::above_limit;
      if (!option.keeps_time_limit) return Refusal::partition_qos;
      if (!is_owed &&
          static_cast<double>(option.limit_s) > site_.settings.limits.max_loan_hours * hour_s)
        return Refusal::too_long;
      if (!applicant.twin_caps->allow_alone(held, request.time_limit_s.value_or(unlimited)) ||
          !applicant.twin_caps->allow_with_loans(held))
        return Refusal::loans_cap;
      if (is_owed) return Refusal::none;
      if (option.caps->has_owed_job()) return Refusal::colleague_waits;
      return room_.refusal_of(partition, held.tres, length, *known_.demands[partition]);
    };
    // The search for nodes is dear, and only it tells exactly what the job would hold.
    if (const Refusal refusal = refusal_for(option.expected); refusal != Refusal::none)
      return refusal;
    std::optional<LoanRoom::Place> found = find_place(applicant, option);
    if (!found) return Refusal::no_room;
    place = *std::move(found);
    return refusal_for(place.held);
  }

  const RunTimes& run_times_;
  OfSite& known_;
  const Question& question_;
  const Site& site_;
  Time now_;
  LoanRoom room_;
  const std::vector<std::unique_ptr<Applicant>>& applicants_;
  /// Some loan counts against a cap, so that a job may be owed one.
  bool loans_count_;
  std::vector<Entry> entries_;
  /// By user: of the loans that have not started.
  std::map<std::uint32_t, std::int64_t> lent_cpus_;
  ChangeSet wanted_;
};

ChangeSet Lending::decide(const Question& question) {
  const Time now = question.snapshot.queue_read_at;
  if (!of_site_ || of_site_->site != question.table.site) {
    of_site_ = std::make_unique<OfSite>(question.table.site);
    for (const Partition& partition : of_site_->site->cluster.partitions)
      of_site_->demands.push_back(&demands_[partition.name]);
  }
  if (question.report != nullptr) question.report->problem = of_site_->terms.problem();
  run_times_.see(question.snapshot.queue, now);
  const bool records = now / Demand::step_s != demand_recorded_at_ / Demand::step_s;
  const bool has_capped = std::ranges::any_of(question.snapshot.queue->jobs.waiting(), is_capped);
  if (!records && !has_capped) return {};

  of_site_->holders.see(question.snapshot.queue);
  Round round(*this, question);
  for (PartitionIndex index = 0; records && index < of_site_->demands.size(); ++index)
    of_site_->demands[index]->record(round.room().wanted_in(index), now);
  demand_recorded_at_ = now;
  if (!has_capped) return {};
  ChangeSet wanted = round.lend();
  // What is kept back changes by the hour.
  wanted.look_again_at = std::min(wanted.look_again_at, (now / hour_s + 1) * hour_s);
  return wanted;
}

}  // namespace sjp
