#include "apps/sjpd/http/moments.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "model/util/error.hpp"

namespace sjp {
namespace {

constexpr std::size_t most_moments_shown = 32;
constexpr std::size_t most_moments_frozen = 4;
/// A page asks every two seconds, and waits ten for an answer.
constexpr std::chrono::seconds time_to_freeze{15};
/// A browser lets a tab in the background ask once a minute.
constexpr std::chrono::seconds time_to_ask_again{150};

}  // namespace

std::string Moments::keep(const RequestContext& context, Instant now) {
  shown_.push_front({fmt::format("{}-{}-{}", context.status.started_at, getpid(), ++count_),
                     context, now + time_to_freeze});
  if (shown_.size() > most_moments_shown) shown_.pop_back();
  return shown_.front().name;
}

const RequestContext& Moments::frozen(const std::string& name, Instant now) {
  for (std::list<Moment>* moments : {&frozen_, &shown_}) {
    const auto found = std::ranges::find(*moments, name, &Moment::name);
    if (found == moments->end()) continue;
    found->wanted_until = now + time_to_ask_again;
    frozen_.splice(frozen_.begin(), *moments, found);
    if (frozen_.size() > most_moments_frozen) frozen_.pop_back();
    return frozen_.front().context;
  }
  throw Error("sjpd no longer has the moment at which this page was frozen. Unfreeze it to go on.");
}

void Moments::drop_unwanted(Instant now) {
  for (std::list<Moment>* moments : {&frozen_, &shown_})
    moments->remove_if([&](const Moment& moment) { return moment.wanted_until < now; });
}

}  // namespace sjp
