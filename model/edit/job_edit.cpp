#include "model/edit/job_edit.hpp"

#include <utility>

#include "model/slurm/mark_words.hpp"
#include "model/util/strings.hpp"

namespace sjp {
JobEdit::JobEdit(const Job& job)
    : fields(fields_of(job.detail->request)), mark(job.detail->mark), job_(job) {}

void JobEdit::release_pin() {
  if (!is_as_we_left_it(job_)) mark.left = Mark::Left::changed;
  fields.partitions = unpinned_partitions(job_);
  fields.nodelist.clear();
  if (!mark.widened.empty()) mark.widened = fields.partitions;
  mark.released = std::exchange(mark.pin, {});
  mark.in.clear();
  mark.gathered = false;
  mark.eta_s = mark.restarts = std::nullopt;
  if (is_away(job_)) add_home();
}

void JobEdit::end_loan() {
  // Deleting a QOS leaves its pending jobs with none.
  if (fields.qos == mark.qos->twin || fields.qos.empty()) {
    fields.qos = mark.qos->own;
    if (fields.partitions.size() == 1 && contains(mark.unlent, fields.partitions[0]))
      fields.partitions = mark.unlent;
  }
  mark.unflexed = mark.qos->twin;
  mark.qos.reset();
  mark.unlent.clear();
  mark.is_owed = false;
  if (mark.pin.empty()) mark.restarts.reset();
}

void JobEdit::set_partitions(Names partitions) {
  for (Names* given : {&mark.widened, &mark.placed, &mark.from}) {
    if (!given->empty()) *given = partitions;
  }
  fields.partitions = std::move(partitions);
}

void JobEdit::add_home() {
  Names partitions = fields.partitions;
  for (const std::string& name : mark.was) {
    if (!contains(partitions, name)) partitions.push_back(name);
  }
  mark.is_back |= partitions != fields.partitions;
  set_partitions(std::move(partitions));
}

void JobEdit::remember_origin() {
  if (mark.was.empty()) mark.was = unpinned_partitions(job_);
}

JobChange JobEdit::finish(JobId id, ChangeKind kind, std::string why, Time now) const {
  const Request& request = job_.detail->request;
  JobChange change{.job = id,
                   .kind = kind,
                   .before = fields_of(request),
                   .after = fields,
                   .why = std::move(why)};
  Comment comment{.site_text = parse_comment(request.admin_comment).site_text, .mark = mark};
  comment.mark.changed_at = now;
  if (!job_.detail->mark.says.empty()) comment.mark.says = words_for(comment.mark);
  change.after.admin_comment = to_string(comment);
  return change;
}

}  // namespace sjp
