// From the local times that Slurm's commands print to times since the epoch.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "model/util/time.hpp"

namespace sjp {

class TimeZone {
 public:
  /// They differ only in the hour that comes twice when the clocks go back.
  struct Readings {
    Time early = 0;
    Time late = 0;
  };

  /// As in `TZ`; empty for UTC. Throws `Error` for a zone that is not known.
  explicit TimeZone(const std::string& name = {});

  /// `as_utc` is the stamp read as if it were in UTC. One that names its own zone stays as it is.
  [[nodiscard]] Readings read(std::string_view stamp, Time as_utc) const;

 private:
  /// Empty for UTC.
  std::function<Seconds(Time)> offset_at_;
};

}  // namespace sjp
