#pragma once

#include <stdexcept>

namespace sjp {

/// A failure that a user can fix. The text is one line that names the cause; programs exit 1.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A wrong command line; programs exit 2.
class UsageError : public Error {
 public:
  using Error::Error;
};

}  // namespace sjp
