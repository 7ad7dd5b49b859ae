#include "actors/runtime/errand.hpp"

namespace sjp::actors {

Errand::~Errand() {
  if (open_parts_ > 0) fail("it was cut short: an actor failed, or sjpd is stopping");
  if (!reply_) return;
  reply_({.applied = applied_, .refused = refused_, .failed = failed_, .error = std::move(error_)});
}

void Errand::count(Outcome outcome) {
  if (outcome == Outcome::applied || outcome == Outcome::rehearsed) {
    ++applied_;
  } else if (outcome == Outcome::refused) {
    ++refused_;
  } else {
    ++failed_;
  }
}

void Errand::fail(const std::string& reason) {
  if (!has_error_.exchange(true)) error_ = reason;
}

}  // namespace sjp::actors
