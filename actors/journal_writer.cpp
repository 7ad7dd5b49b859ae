#include "actors/journal_writer.hpp"

#include <algorithm>

namespace sjp::actors {
namespace {

constexpr Elapsed recovery_retry = std::chrono::seconds(10);

Counters counted_in(std::span<const Event> events) {
  Counters counters;
  for (const Event& event : events) {
    if (const auto* placement = std::get_if<PlacementEvent>(&event.what)) {
      auto& tally =
          placement->hypothetical ? counters.hypothetical_placements : counters.placements;
      ++tally[outcome_of(*placement)];
    } else if (const auto* change = std::get_if<ChangeEvent>(&event.what)) {
      if (change->outcome != Outcome::intended) {
        ++counters.changes[{change->change.kind, change->outcome}];
      }
    } else if (const auto* job = std::get_if<JobEvent>(&event.what)) {
      const Names& partitions = job->detail->request.partitions;
      if (job->stage == JobEvent::Stage::started && !partitions.empty())
        counters.waits[partitions.front()].add(*job->detail);
    } else if (const auto* qos = std::get_if<QosEvent>(&event.what)) {
      counters.pulses += qos->raises && qos->outcome == Outcome::applied ? 1 : 0;
    }
  }
  return counters;
}

}  // namespace

JournalWriter::JournalWriter(Context& context, const Links& links)
    : context_(context), links_(links) {
  context_.wake_at(context_.now() + (context_.is_restart() ? recovery_retry : Elapsed(0)));
  if (context_.is_restart()) links_.builder({.reader = context_.id()});
}

void JournalWriter::on(Wake) {
  has_tried_recovery_ = true;
  try {
    Recovery recovery = links_.journal != nullptr ? links_.journal->recover() : Recovery{};
    seen_until_ = recovery.seen_until;
    context_.wake_at(forever);
    links_.recovered({std::move(recovery)});
  } catch (const Error& error) {
    context_.report(Health{Part::journal, error.what()});
    context_.wake_at(context_.now() + recovery_retry);
    links_.recovered({});
  }
}

void JournalWriter::on(const ViewUpdate& update) {
  if (!has_tried_recovery_) on(Wake{});
  const View& view = *update.view;
  Sighting sighting{view.snapshot, view.table};
  std::vector<Event> events = job_events(last_ ? &*last_ : nullptr, sighting, seen_until_);
  last_ = std::move(sighting);
  if (view.read_at >= next_sample_at_) {
    Sample sample = sample_of(view.snapshot, view.table);
    sample.causes = std::make_shared<const CauseCounts>(causes_of(view.snapshot).counts);
    events.push_back({view.now(), std::move(sample)});
    next_sample_at_ = Ticks{std::chrono::seconds(Sample::period_s)}.after(view.read_at);
  }
  store(events);
  links_.builder({.reader = context_.id(), .deadline = next_sample_at_});
}

void JournalWriter::on(const Record& record) {
  std::string error = store(record.events);
  if (record.ticket != 0) links_.recorded({record.ticket, std::move(error)});
}

std::string JournalWriter::store(std::span<const Event> events) {
  if (events.empty()) return {};
  Counters counters = counted_in(events);
  std::string failure;
  try {
    if (links_.journal != nullptr) links_.journal->append(events);
  } catch (const Error& error) {
    failure = error.what();
    counters.events_lost = std::ssize(events);
  }
  // A change in the journal's health is itself a notice, which must not bring about the next.
  if (!std::holds_alternative<Notice>(events.front().what)) {
    context_.report(Health{Part::journal, failure});
  }
  if (counters != Counters{}) context_.report(Counted{std::move(counters)});
  return failure;
}

}  // namespace sjp::actors
