#include "model/lending/loans.hpp"

#include <algorithm>
#include <set>

#include "model/edit/marked_job.hpp"
#include "model/lending/gate.hpp"
#include "model/lending/loan_edits.hpp"
#include "model/lending/qos_use.hpp"

namespace sjp {
namespace {

/// Free room could start it, and we can tell how much it takes.
bool is_plain(const Request& request, const Cluster& cluster) {
  return !request.conditional && !request.heterogeneous && !request.cron && !request.has_layout &&
         !request.shapes_node && request.reservation.empty() &&
         request.constraint.find_first_of("[*!") == npos && counts_all(cluster.gres, request.gres);
}

/// Slurm looks at only some of a long queue, so a job with such a reason may be capped all the
/// same.
bool seems_to_wait_for_room(const Job& job, Time now) {
  const bool is_due = job.reason == Reason::none && job.detail->eligible_at <= now;
  return job.state == JobState::pending &&
         (job.reason == Reason::resources || job.reason == Reason::priority || is_due);
}

struct Borrower {
  /// The last has the highest priority.
  std::vector<const Job*> jobs;
  /// How many tasks of the last have been lent.
  std::size_t lent_tasks = 0;
  double shares = 1;
};

}  // namespace

class Lending::Round {
 public:
  Round(Lending& lending, const Question& question)
      : lending_(lending),
        question_(question),
        site_(*question.table.site),
        limits_(site_.settings.limits),
        terms_(lending.of_site_->terms),
        ledger_(lending.of_site_->ledger),
        now_(question.snapshot.queue_read_at),
        room_(question.table, lending.of_site_->neighbours, now_) {
    ledger_.clear();
    for (const Job& job : jobs()) {
      if (job.state == JobState::running || is_on_loan(job)) count_holder(job);
    }
    for (const Job& job : jobs()) {
      if (seems_to_wait_for_room(job, now_) && !is_on_loan(job)) count_waiter(job);
    }
  }

  [[nodiscard]] const LoanRoom& room() const { return room_; }

  ChangeSet lend() {
    std::map<std::uint32_t, Borrower> by_user;
    for (const Job& job : jobs()) {
      if (!is_capped(job) || is_on_loan(job)) continue;
      if (loans_count_) pay_what_is_owed(job);
      const auto has_spare = [this](PartitionIndex one) { return room_.has_spare(one); };
      if (!settled_.contains(job.id) &&
          (question_.report != nullptr || std::ranges::any_of(partitions_of(job), has_spare)))
        by_user[job.detail->request.uid].jobs.push_back(&job);
    }
    std::vector<Borrower> borrowers;
    for (auto& [uid, one] : by_user) {
      // On Slurm 22.05 a capped task keeps those behind it from starting, so the first goes first.
      std::ranges::sort(one.jobs, {}, [](const Job* job) {
        return std::tuple(job->priority, ~job->id.number, ~job->id.task);
      });
      const Association* own = submitter_of(site_, one.jobs.back()->detail->request).association;
      one.shares = std::max(own != nullptr ? own->shares : 1, 1U);
      borrowers.push_back(std::move(one));
    }
    while (!borrowers.empty()) {
      const auto next = std::ranges::min_element(borrowers, {}, [this](const Borrower& one) {
        const Job& job = *one.jobs.back();
        return std::pair(lent_cpus_[job.detail->request.uid] / one.shares,
                         -std::int64_t{job.priority});
      });
      take_turn(*next);
      if (next->jobs.empty()) borrowers.erase(next);
    }
    return std::move(wanted_);
  }

 private:
  [[nodiscard]] const std::vector<Job>& jobs() const { return question_.snapshot.queue->jobs; }

  /// Good until the next call.
  std::span<const PartitionIndex> partitions_of(const Job& job) {
    partitions_.clear();
    for (const std::string& name : job.detail->request.partitions) {
      if (const auto index = site_.cluster.find_partition(name)) partitions_.push_back(*index);
    }
    return partitions_;
  }

  [[nodiscard]] LoanRoom::Length length_of(const Request& request, PartitionIndex partition) const {
    const Seconds limit_s = time_limit_in(site_.cluster.partitions[partition], request);
    return {lending_.run_times_.likely_run_s(request.uid, limit_s), limit_s};
  }

  QosUse& use_of(const std::string& twin) {
    return twin_use_.try_emplace(twin, site_.cluster).first->second;
  }

  void count_holder(const Job& job) {
    const JobDetail& detail = *job.detail;
    if (partitions_of(job).empty()) return;
    const PartitionIndex partition = partitions_[0];
    const Holding held = holding_of(detail, site_.cluster);
    if (!is_on_loan(job))
      return ledger_.caps_of(detail.request, detail.request.qos, partition).add(held, false);
    // One that has not started yet keeps its room.
    const bool runs = job.state == JobState::running;
    const auto place =
        runs ? LoanRoom::Place{detail.shares, held} : room_.find(partition, detail.request);
    count_loan(detail, *detail.mark.qos, partition, place.value_or(LoanRoom::Place{.held = held}),
               detail.mark.is_owed, runs);
  }

  void count_loan(const JobDetail& detail, const Mark::QosMove& move, PartitionIndex partition,
                  const LoanRoom::Place& place, bool is_owed, bool runs) {
    const Request& request = detail.request;
    const JobCaps& caps = ledger_.caps_of(request, move.own, partition);
    caps.add(place.held, !is_owed);
    loans_count_ |= caps.count_loans();
    use_of(move.twin).add(request, place.held);
    if (is_owed) {
      if (!runs) room_.take(partition, place.shares);
      return;
    }
    lent_cpus_[request.uid] += place.held.tres.cpus;
    room_.add_loan(partition, place.shares, length_of(request, partition), runs);
  }

  void count_waiter(const Job& job) {
    const Request& request = job.detail->request;
    // The table has already charged a job that is tied to one node.
    if (request.nodelist.size() == 1 || !request.reservation.empty() || partitions_of(job).empty())
      return;
    const JobCaps& caps = ledger_.caps_of(request, request.qos, partitions_[0]);
    const Holding held = expected_in(site_, partitions_[0], request);
    std::int32_t count = 0;
    // Slurm found no cap in the way of one that waits for resources.
    for (; count < job.detail->job_count() &&
           (caps.allow_but_for_loans(held) || (count == 0 && job.reason == Reason::resources));
         ++count)
      caps.add(held, false);
    if (count > 0) room_.add_waiting(partitions_, held.tres, count);
  }

  /// A job that only loans keep at a cap gets a loan too, as soon as it has room.
  void pay_what_is_owed(const Job& job) {
    const Request& request = job.detail->request;
    if (partitions_of(job).empty()) return;
    const JobCaps& caps = ledger_.caps_of(request, request.qos, partitions_[0]);
    const Holding held = expected_in(site_, partitions_[0], request);
    const auto is_owed = [&] {
      return caps.allow_but_for_loans(held) && !caps.allow_with_loans(held);
    };
    std::size_t& tasks = paid_tasks_[job.id];
    for (; is_owed(); ++tasks) {
      const Refusal refusal = try_loan(job, tasks, true);
      if (refusal == Refusal::none && tasks + 1 < listed_tasks(job)) continue;
      if (refusal != Refusal::none) {
        caps.note_owed(held);
        caps.add(held, false);
        room_.add_waiting(partitions_of(job), held.tres, 1);
      }
      return settle(job, refusal);
    }
    if (tasks == 0) paid_tasks_.erase(job.id);
  }

  static std::size_t listed_tasks(const Job& job) {
    return std::max<std::size_t>(job.detail->queued_tasks.size(), 1);
  }

  void settle(const Job& job, Refusal refusal) {
    settled_.insert(job.id);
    note(job, refusal);
  }

  void note(const Job& job, Refusal refusal) const {
    if (question_.report != nullptr) question_.report->refusals[job.id] = refusal;
  }

  /// Until one loan is made.
  void take_turn(Borrower& borrower) {
    const JobDetail* refused = nullptr;
    Refusal refusal = Refusal::none;
    do {
      const Job& job = *borrower.jobs.back();
      if (const auto paid = paid_tasks_.find(job.id); paid != paid_tasks_.end())
        borrower.lent_tasks = std::max(borrower.lent_tasks, paid->second);
      // A long queue is mostly runs of jobs alike.
      if (refused == nullptr || refused->request != job.detail->request)
        refusal = try_loan(job, borrower.lent_tasks, false);
      refused = job.detail.get();
      if (refusal == Refusal::none && ++borrower.lent_tasks < listed_tasks(job)) return;
      note(job, refusal);
      borrower.jobs.pop_back();
      borrower.lent_tasks = 0;
    } while (refusal != Refusal::none && !borrower.jobs.empty());
  }

  Refusal try_loan(const Job& job, std::size_t task, bool is_owed) {
    const Request& request = job.detail->request;
    const LoanTerms::Borrowing& borrowing = terms_.of(request.qos);
    if (borrowing.twin == nullptr) return borrowing.refusal;
    if (const Refusal refusal = refusal_of(job, *borrowing.own); refusal != Refusal::none)
      return refusal;

    Refusal nearest = Refusal::partition;
    for (const PartitionIndex partition : partitions_of(job)) {
      LoanRoom::Place place;
      const Refusal refusal = refusal_in(partition, request, borrowing, is_owed, place);
      nearest = std::max(nearest, refusal);
      if (refusal != Refusal::none) continue;
      if (question_.most_loans == 0) return Refusal::not_enforcing;
      const Mark::QosMove move{borrowing.own->name, borrowing.twin->name};
      count_loan(*job.detail, move, partition, place, is_owed, false);
      // The rest get theirs in a later round.
      if (wanted_.changes.size() < question_.most_loans) {
        wanted_.changes.push_back(
            loan_of(job, task, move, site_.cluster.partitions[partition].name, is_owed, now_));
      }
      return Refusal::none;
    }
    return nearest;
  }

  /// Whatever the partition.
  Refusal refusal_of(const Job& job, const Qos& own) {
    const Request& request = job.detail->request;
    const Mark& mark = job.detail->mark;
    if (!is_plain(request, site_.cluster)) return Refusal::kind;
    if (mark.left == Mark::Left::undo) return Refusal::undone;
    if (limits_.recall && !request.requeues) return Refusal::not_requeued;
    // Slurm tries a job that can preempt first, and then skips the rest of a refused array.
    if (limits_.recall && request.array && site_.cluster.version < SlurmVersion{24, 11})
      return Refusal::array_task;
    const Submitter submitter = submitter_of(site_, request);
    if (const Refusal refusal = terms_.refusal_of(submitter); refusal != Refusal::none)
      return refusal;
    if (moving_loses_age(site_, submitter, request.partitions)) return Refusal::accrual;
    if (is_near_submit_cap(question_.table, request, own)) return Refusal::submit_cap;
    const Time ready_at = may_borrow_at(job, site_.settings);
    if (ready_at <= now_ && !mark.qos && !our_pin(job)) return Refusal::none;
    wanted_.look_again_at = std::min(wanted_.look_again_at, ready_at);
    return mark.unflexed.empty() ? Refusal::changed : Refusal::returned;
  }

  Refusal refusal_in(PartitionIndex partition, const Request& request,
                     const LoanTerms::Borrowing& borrowing, bool is_owed, LoanRoom::Place& place) {
    if (borrowing.refusal_in[partition] != Refusal::none) return borrowing.refusal_in[partition];
    const LoanRoom::Length length = length_of(request, partition);
    const Seconds limit_s = length.limit_s;
    const JobCaps& caps = ledger_.caps_of(request, borrowing.own->name, partition);
    const Demand& demand = lending_.demands_[site_.cluster.partitions[partition].name];
    const auto refusal_for = [&](const Holding& held) {
      if (!caps.allow_alone(held, limit_s)) return Refusal::above_limit;
      if (!terms_.keeps_time_limit(borrowing, partition, limit_s)) return Refusal::partition_qos;
      if (!is_owed && static_cast<double>(limit_s) > limits_.max_loan_hours * hour_s)
        return Refusal::too_long;
      if (!use_of(borrowing.twin->name).fits(*borrowing.twin, request, held))
        return Refusal::loans_cap;
      if (is_owed) return Refusal::none;
      return caps.has_owed_job() ? Refusal::colleague_waits
                                 : room_.refusal_of(partition, held.tres, length, demand);
    };
    // The search for nodes is dear, and only it tells exactly what the job would hold.
    if (const Refusal refusal = refusal_for(expected_in(site_, partition, request));
        refusal != Refusal::none)
      return refusal;
    std::optional<LoanRoom::Place> found = room_.find(partition, request);
    if (!found) return Refusal::no_room;
    place = *std::move(found);
    return refusal_for(place.held);
  }

  Lending& lending_;
  const Question& question_;
  const Site& site_;
  const LimitsSettings& limits_;
  const LoanTerms& terms_;
  Ledger& ledger_;
  Time now_;
  LoanRoom room_;
  std::map<std::string, QosUse> twin_use_;
  std::map<std::uint32_t, double> lent_cpus_;
  /// Some loan counts against a cap, so that a job may be owed one.
  bool loans_count_ = false;
  /// The jobs that were owed: those that are done with, and how many tasks of the others were.
  std::set<JobId> settled_;
  std::map<JobId, std::size_t> paid_tasks_;
  std::vector<PartitionIndex> partitions_;
  ChangeSet wanted_;
};

ChangeSet Lending::decide(const Question& question) {
  const Queue& queue = *question.snapshot.queue;
  const Time now = question.snapshot.queue_read_at;
  if (!of_site_ || of_site_->site != question.table.site)
    of_site_ = std::make_unique<OfSite>(question.table.site);
  if (question.report != nullptr) question.report->problem = of_site_->terms.problem();
  run_times_.see(question.snapshot.queue, now);

  const bool records = now / Demand::step_s != demand_recorded_at_ / Demand::step_s;
  const bool has_capped = std::ranges::any_of(queue.jobs, is_capped);
  if (!records && !has_capped) return {};
  Round round(*this, question);
  const std::vector<Partition>& partitions = of_site_->site->cluster.partitions;
  for (PartitionIndex index = 0; records && index < partitions.size(); ++index)
    demands_[partitions[index].name].record(round.room().wanted_in(index), now);
  demand_recorded_at_ = now;
  if (!has_capped) return {};
  ChangeSet wanted = round.lend();
  // What is kept back changes by the hour.
  wanted.look_again_at = std::min(wanted.look_again_at, (now / hour_s + 1) * hour_s);
  return wanted;
}

}  // namespace sjp
