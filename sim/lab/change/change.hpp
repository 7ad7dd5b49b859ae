// A change to a site. What is simulated, the flags that repeat it, its words and the lines to paste
// all come from this one value. A user's text is read once, by `parse_edit`.
#pragma once

#include <variant>

#include "sim/replay/scenario/scenario.hpp"

namespace sjp {

enum class EditOf : std::uint8_t {
  slurm_conf,
  /// One of `SchedulerParameters`.
  scheduler,
  backfill,
  partition,
  node,
  /// One more `NodeName=` or `PartitionName=` line.
  added_line,
  reservation,
  qos,
  /// An account's own association.
  account,
  sjp_toml,
  placement,
  /// The users whose requests are changed.
  users,
  /// Any other flag that describes a run, such as `time-limits`.
  run,
};

/// One thing that a change sets.
struct Edit {
  EditOf of = EditOf::slurm_conf;
  std::string key;
  /// Text is as its own file would have it. A scheduler parameter may have no value.
  std::variant<std::monostate, std::string, PlacementKind, Names> value;
  /// Of the partition, the nodes, the QOS or the account.
  std::string name;

  [[nodiscard]] static Edit placement(PlacementKind kind);
  [[nodiscard]] static Edit only_users(Names users);
  [[nodiscard]] static Edit backfill(bool is_on);
  /// It begins with `NodeName=`, `PartitionName=` or `ReservationName=`. Throws `UsageError`.
  [[nodiscard]] static Edit added(std::string_view line);

  [[nodiscard]] bool is_line() const {
    return of == EditOf::added_line || of == EditOf::reservation;
  }
  /// Such as `node.n[1-4].Weight`.
  [[nodiscard]] std::string full_key() const;
  [[nodiscard]] std::string value_text() const;
  /// As `--set` takes it.
  [[nodiscard]] std::string text() const;

  auto operator<=>(const Edit&) const = default;
};

/// The text of a `--set`. Throws `UsageError`.
[[nodiscard]] Edit parse_edit(std::string_view text);

struct Change {
  /// They apply in order, so of two to one key the later stands.
  std::vector<Edit> edits;

  Change() = default;
  Change(std::initializer_list<Edit> list) : edits(list) {}

  Change& operator+=(const Change& more);
  /// Both, without the edits that `more` overrules.
  [[nodiscard]] Change with(const Change& more) const;
  [[nodiscard]] bool includes(const Change& part) const;
  [[nodiscard]] bool empty() const { return edits.empty(); }

  /// Each edit's.
  [[nodiscard]] Names texts() const;
  /// sjpsim's own, a word to an entry.
  [[nodiscard]] Names flags() const;
  /// Short enough to label a run.
  [[nodiscard]] std::string words() const;

  auto operator<=>(const Change&) const = default;
};

/// The text of a `--try`: edits and lines of slurm.conf, parted by `;`. Throws `UsageError`.
[[nodiscard]] Change parse_change(std::string_view text);

/// A comma within brackets or after a backslash parts nothing. Empty pieces are kept.
[[nodiscard]] Names split_values(std::string_view text);

}  // namespace sjp
