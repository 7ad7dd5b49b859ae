// libslurm made safe to hold: its start, its replies and its errors.
#pragma once

#include <cerrno>
#include <memory>

#include "io/slurm/leaks.hpp"
#include "model/daemon/controller.hpp"

namespace sjp::slurm {

/// libslurm is set up for as long as one of these lives.
[[nodiscard]] std::shared_ptr<void> open_library();

/// Throws `ControllerError`: "cannot `action`: why".
[[noreturn]] void fail(std::string_view action, int code);

template <auto release>
struct Releaser {
  template <class Message>
  void operator()(Message* message) const {
    release(message);
  }
};

template <class Message, auto release>
using Owned = std::unique_ptr<Message, Releaser<release>>;

using ConfReply = Owned<slurm_conf_t, free_conf>;
using JobsReply = Owned<job_info_msg_t, free_jobs>;
using NodesReply = Owned<node_info_msg_t, free_nodes>;
using PartitionsReply = Owned<partition_info_msg_t, free_partitions>;
using ReservationsReply = Owned<reserve_info_msg_t, free_reservations>;
using AccountsReply = Owned<assoc_mgr_info_msg_t, slurm_free_assoc_mgr_info_msg>;

/// The reply that `load(&reply)` gives. Null if the controller answers with the code `no_reply`.
template <class Reply>
Reply fetch(std::string_view action, const auto& load, int no_reply = SLURM_NO_CHANGE_IN_DATA) {
  typename Reply::pointer message = nullptr;
  errno = 0;
  const int result = load(&message);
  // Some calls return the code, and some leave it in errno.
  const int code = result > 0 ? result : errno;
  if (result == SLURM_SUCCESS && message != nullptr) return Reply(message);
  if (code == no_reply) return nullptr;
  fail(action, code);
}

/// Null if it has not changed since a reply of that time.
[[nodiscard]] ConfReply fetch_conf(time_t held_since = 0);
[[nodiscard]] AccountsReply fetch_accounts(std::uint32_t flags);

[[nodiscard]] inline std::string_view text_of(const char* text) {
  return text != nullptr ? text : "";
}

[[nodiscard]] Names controllers_of(const slurm_conf_t& conf);
[[nodiscard]] bool has_slurmdbd(const slurm_conf_t& conf);
[[nodiscard]] Names private_data_of(const slurm_conf_t& conf);

/// Of the bits of a `PreemptMode`: `Partition::preempt_mode`, and `Qos::preempts_by_priority`.
[[nodiscard]] std::string preempt_mode_named(unsigned mode);
[[nodiscard]] bool goes_by_priority(unsigned mode);

/// The items of one of Slurm's lists, which may be null.
template <class Item>
std::vector<const Item*> items_of(auto* list) {
  std::vector<const Item*> items;
  if (list == nullptr) return items;
  items.reserve(static_cast<std::size_t>(slurm_list_count(list)));
  auto* const cursor = slurm_list_iterator_create(list);
  while (const void* item = slurm_list_next(cursor))
    items.push_back(static_cast<const Item*>(item));
  slurm_list_iterator_destroy(cursor);
  return items;
}

/// Slurm's two largest values mean "not stated" and "infinite".
[[nodiscard]] std::int32_t cap_of(std::uint64_t value);
[[nodiscard]] Seconds seconds_of_minutes(std::uint32_t minutes);
[[nodiscard]] Memory memory_of(std::uint64_t flagged_mb);

}  // namespace sjp::slurm
