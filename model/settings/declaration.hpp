// How `settings.hpp` says all about a setting in one place. A section is a template: with `Value`
// its fields are the plain values, and with `About` they are the declarations.
#pragma once

#include <string_view>
#include <utility>

namespace sjp::declared {

struct Allowed {
  /// Of a number, or of each in a list; both ends are allowed. For text, a `least` of 1 forbids
  /// an empty one.
  double least = 0;
  double most = 1e9;
  /// The names of an enumeration, in its order and between commas.
  std::string_view names;
};

struct Declaration {
  /// With its section, as in `pin.enabled`.
  std::string_view name;
  /// Whole sentences, with `code` marked as in Markdown.
  std::string_view help;
  Allowed allowed;
};

template <class Type>
using Value = Type;
template <class>
using About = Declaration;

/// Initialises a field of either kind.
template <class Type>
struct Key : Declaration {
  Type by_default;

  operator Type() && { return std::move(by_default); }
};

template <class Type>
Key<Type> key(std::string_view name, Type by_default, std::string_view help, Allowed allowed = {}) {
  return {{name, help, allowed}, std::move(by_default)};
}

}  // namespace sjp::declared
