// The trace that every decision leaves at the end of a job's AdminComment. Marks outlive the
// journal, so they hold all that is needed to take a change back.
#pragma once

#include <utility>

#include "model/slurm/cluster.hpp"
#include "model/slurm/decline.hpp"

namespace sjp {

/// docs/internals/placement-rules.md has the keys. Empty, false and nullopt mean "not written".
struct Mark {
  using Field = std::pair<std::string, std::string>;

  struct QosMove {
    std::string own;
    std::string twin;

    bool operator==(const QosMove&) const = default;
  };

  /// What was last decided for the job.
  enum class State : std::uint8_t { unseen, skipped, placed, pinned, released };
  /// Why sjp no longer tends it: a person changed it, asked for its release, or asked for an undo.
  enum class Left : std::uint8_t { no, changed, released, undo };

  Decline skipped = Decline::none;
  /// The node of our pin, and that of one that has gone.
  std::string pin;
  std::string released;
  /// The partitions of a job without a pin.
  Names placed;
  /// Of a job that has or had a pin: the partitions to restore, and those in force if fewer.
  Names from;
  Names in;
  /// The user's own `-p`.
  Names asked;
  /// Where the job would be without us, if it is or has been anywhere else (rule `way-home`).
  Names was;
  /// The partitions of a starved job.
  Names widened;

  bool lacks_room = false;
  /// It has been given `was` back, and keeps those partitions.
  bool is_back = false;
  /// Only in marks of version 0.1.0: the pin is to a node on which the job was never meant to run.
  bool gathered = false;
  /// The longest wait for the pinned node.
  std::optional<Seconds> eta_s;
  /// Of a job on loan: the move to the twin of its QOS; its partitions before, if it had more; and
  /// whether it is under its caps, and had to be lent only because loans count against them.
  std::optional<QosMove> qos;
  Names unlent;
  bool is_owed = false;
  /// The twin that the job came back from.
  std::string unflexed;
  /// When the daemon last changed the job, and its restarts when it was pinned or lent.
  std::optional<Time> changed_at;
  std::optional<std::int64_t> restarts;
  Left left = Left::no;

  // For people: no decision reads these.
  std::optional<std::int64_t> table_version;
  std::string job;
  std::string free;
  std::string time_penalty;
  std::string busy;
  std::string moved;
  /// All of it in words, for the job's owner.
  std::string says;

  /// Fields that this version does not understand. They are written back as they were.
  std::vector<Field> others;

  bool operator==(const Mark& other) const;

  [[nodiscard]] bool empty() const;
  [[nodiscard]] State state() const;
  [[nodiscard]] bool is_tended() const { return left == Left::no; }
  /// The partitions that we last gave the job.
  [[nodiscard]] const Names& given() const;
  /// As they are written, in order.
  [[nodiscard]] std::vector<Field> fields() const;
};

struct Comment {
  /// The site's own text, before the mark.
  std::string site_text;
  /// Empty if the comment does not end with one.
  Mark mark;

  bool operator==(const Comment&) const = default;
};

/// Takes any text. The guard's `expect` field, left where no guard ran, is dropped.
[[nodiscard]] Comment parse_comment(std::string_view admin_comment);

/// `key=value;key=value`.
[[nodiscard]] std::string to_string(const Mark& mark);

/// The site's text, a space if there is any, then `sjp:` and the fields joined by `;`.
/// In values, `%`, `;`, `=`, `:` and control characters are written as `%XX`.
[[nodiscard]] std::string to_string(const Comment& comment);

}  // namespace sjp
