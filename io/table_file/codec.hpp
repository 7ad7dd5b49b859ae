// Turns plain aggregates into bytes and back, field by field, in this machine's byte order.
// It follows the types as they gain fields, and `layout_of` changes when they do.
#pragma once

#include <boost/pfr/core.hpp>
#include <cmath>
#include <cstring>
#include <optional>
#include <string>
#include <vector>

#include "model/slurm/availability.hpp"
#include "model/util/error.hpp"

namespace sjp::codec {

template <class T>
concept Scalar = std::is_arithmetic_v<T> || std::is_enum_v<T>;

/// A string or a vector.
template <class T>
concept Sequence = requires(T sequence) { sequence.resize(0); };

template <class T>
concept Optional = std::is_same_v<T, std::optional<typename T::value_type>>;

/// It has no padding, and any bytes are a value of it, so it is copied whole.
template <class T>
concept Plain = (Scalar<T> && !std::is_same_v<T, bool> && !std::is_floating_point_v<T>) ||
                std::is_same_v<T, Gres> || std::is_same_v<T, Tres> || std::is_same_v<T, Booking>;

static_assert(std::has_unique_object_representations_v<Booking>);

template <class T>
void encode(const T& value, std::string& bytes) {
  if constexpr (Scalar<T> || Plain<T>) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  } else if constexpr (Sequence<T>) {
    using Item = typename T::value_type;
    encode(static_cast<std::uint32_t>(value.size()), bytes);
    if constexpr (Plain<Item>) {
      if (value.empty()) return;
      bytes.append(reinterpret_cast<const char*>(value.data()), value.size() * sizeof(Item));
    } else {
      for (const Item& item : value) encode(item, bytes);
    }
  } else if constexpr (Optional<T>) {
    encode(value.has_value(), bytes);
    if (value) encode(*value, bytes);
  } else {
    boost::pfr::for_each_field(value, [&](const auto& field) { encode(field, bytes); });
  }
}

inline void take_bytes(std::string_view& bytes, void* into, std::size_t count) {
  if (count > bytes.size()) throw Error("a value runs past its section");
  if (count > 0) std::memcpy(into, bytes.data(), count);
  bytes.remove_prefix(count);
}

/// Takes a value off the front of `bytes`, or throws `Error`.
template <class T>
void decode(std::string_view& bytes, T& value) {
  if constexpr (std::is_same_v<T, bool>) {
    std::uint8_t byte = 0;
    decode(bytes, byte);
    value = byte != 0;
  } else if constexpr (Scalar<T> || Plain<T>) {
    take_bytes(bytes, &value, sizeof value);
    if constexpr (std::is_floating_point_v<T>) {
      if (!std::isfinite(value)) throw Error("a number is not finite");
    }
  } else if constexpr (Sequence<T>) {
    using Item = typename T::value_type;
    std::uint32_t count = 0;
    decode(bytes, count);
    if constexpr (Plain<Item>) {
      if (count > bytes.size() / sizeof(Item)) throw Error("a list runs past its section");
      value.resize(count);
      take_bytes(bytes, value.data(), count * sizeof(Item));
    } else {
      value.clear();
      // It grows as items prove to be there, so that a false count claims no memory.
      while (value.size() < count) decode(bytes, value.emplace_back());
    }
  } else if constexpr (Optional<T>) {
    bool present = false;
    decode(bytes, present);
    value.reset();
    if (present) decode(bytes, value.emplace());
  } else {
    boost::pfr::for_each_field(value, [&](auto& field) { decode(bytes, field); });
  }
}

/// The kinds and sizes of a type's fields, in order, such as `{i4[u1]}`.
template <class T>
std::string layout_of() {
  if constexpr (Scalar<T>) {
    const char kind = std::is_floating_point_v<T> ? 'f'
                      : std::is_enum_v<T>         ? 'e'
                      : std::is_same_v<T, char>   ? 'c'
                      : std::is_signed_v<T>       ? 'i'
                                                  : 'u';
    return kind + std::to_string(sizeof(T));
  } else if constexpr (std::is_same_v<T, Gres>) {
    return std::to_string(T().size()) + layout_of<typename T::value_type>();
  } else if constexpr (Sequence<T>) {
    return "[" + layout_of<typename T::value_type>() + "]";
  } else if constexpr (Optional<T>) {
    return "?" + layout_of<typename T::value_type>();
  } else {
    std::string layout = "{";
    boost::pfr::for_each_field(T{},
                               [&]<class Field>(const Field&) { layout += layout_of<Field>(); });
    return layout + "}";
  }
}

}  // namespace sjp::codec
