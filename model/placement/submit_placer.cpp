#include "model/placement/submit_placer.hpp"

#include <algorithm>

#include "model/placement/select_partitions.hpp"

namespace sjp {
namespace {

/// Rule `time-aware`: how long a pin of the hook's counts towards its node being busy.
constexpr Seconds recent_pin_s = 30;
constexpr std::size_t max_claims = 8192;

}  // namespace

void Placer::set_table(Table table) {
  const bool unchanged = table.site == table_.site && table.load == table_.load &&
                         table.queue_read_at == table_.queue_read_at;
  if (!unchanged) room_good_until_ = std::numeric_limits<Time>::min();
  if (table.site && table.site != table_.site) {
    for (Claim& claim : claims_) claim.index = table.site->find_node(claim.node);
  }
  table_ = std::move(table);
}

Placement Placer::place(const Request& request, Time now) {
  if (!table_.site || !table_.load) return sjp::place(table_, request, now);
  const Mode mode = table_.site->settings.general.mode;
  if (mode == Mode::observe) return observed(request, table_.site->settings);

  if (now >= room_good_until_) refresh_room(now);
  const std::string_view no_pin = mode != Mode::enforce          ? "only enforce mode pins"
                                  : claims_.size() >= max_claims ? "too many pins are unconfirmed"
                                                                 : "";
  Placement placement = place_from({room_, no_pin, &columns_}, table_, request, now, nullptr);
  if (!placement.pin.empty()) {
    claims_.push_back({.node = placement.pin,
                       .index = table_.site->find_node(placement.pin),
                       .held = placement.size,
                       .made_at = now,
                       .ends_at = std::min(now + placement.limit_s, never),
                       .waits = !placement.has_room});
    charge(claims_.back(), now);
  }
  return placement;
}

void Placer::refresh_room(Time now) {
  const Settings& settings = table_.site->settings;
  std::erase_if(claims_, [&](const Claim& claim) {
    const bool still_counts = claim.made_at >= table_.queue_read_at ||
                              (settings.pin.time_aware && now - claim.made_at < recent_pin_s);
    // No queue read outdates a claim made before the clock was set back.
    const bool expired = std::abs(now - claim.made_at) > settings.cadence.policy_max_age_s;
    return expired || !still_counts;
  });
  room_ = table_.load->room;
  room_good_until_ = never;
  columns_.forget();
  for (const Claim& claim : claims_) charge(claim, now);
}

void Placer::charge(const Claim& claim, Time now) {
  const auto node = claim.index;
  if (!node) return;
  // A read that began within the claim's own second may have missed the job.
  if (claim.made_at >= table_.queue_read_at) room_.take(*node, claim.held);
  columns_.update(*node, room_);
  const Time recent_until = claim.made_at + recent_pin_s;
  if (table_.site->settings.pin.time_aware && !claim.waits && now < recent_until) {
    occupy(room_, *node, {}, claim.ends_at);
    room_good_until_ = std::min(room_good_until_, recent_until);
  }
}

}  // namespace sjp
