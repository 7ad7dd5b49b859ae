#include "model/slurm/tres_parse.hpp"

#include <algorithm>
#include <cmath>
#include "model/util/strings.hpp"

namespace sjp {
namespace {

/// A number that is not negative, times 1024 for each step of its unit along `KMGTP`.
std::optional<double> scaled(std::string_view text, int steps_without_unit) {
  constexpr std::string_view units = "KMGTPkmgtp";
  const std::size_t unit = text.empty() ? std::string_view::npos : units.find(text.back());
  const bool has_unit = unit != std::string_view::npos;
  const auto number = parse_number<double>(trim(text.substr(0, text.size() - (has_unit ? 1 : 0))));
  if (!number || !std::isfinite(*number) || *number < 0) return std::nullopt;
  return std::ldexp(*number, 10 * (has_unit ? static_cast<int>(unit % 5) + 1 : steps_without_unit));
}

/// Takes the text up to the next separator off the front.
std::string_view take_piece(std::string_view& text, char separator) {
  const std::string_view piece = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(piece.size() + 1, text.size()));
  return piece;
}

/// Notes in brackets hold commas and colons of their own. Only `(CNT:4)` is part of the entry.
std::string without_notes(std::string_view text) {
  std::string outside;
  while (!text.empty()) {
    outside += take_piece(text, '(');
    if (const std::string_view note = take_piece(text, ')'); note.starts_with("CNT:"))
      outside += note.substr(3);
  }
  return outside;
}

bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!equal_ignoring_case(text.substr(0, prefix.size()), prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

/// Some generic resources are counted in bytes.
std::optional<std::int64_t> parse_large_count(std::string_view text) {
  if (const auto count = parse_count(text)) return *count;
  return scaled(text, 0) > max_count ? std::optional(std::int64_t{max_count} + 1) : std::nullopt;
}

std::int64_t& count_of(NamedCounts& counts, std::string_view name) {
  const auto found = std::ranges::find(counts, name, &NamedCount::name);
  return (found != counts.end() ? *found : counts.emplace_back(NamedCount{std::string(name)}))
      .count;
}

/// `name=amount`. slurmdbd's tables have numbers for names.
bool read_accounting_entry(std::string_view amount, TresText& tres, NamedCounts& gres) {
  std::string_view name = trim(take_piece(amount, '='));
  amount = trim(amount);
  const auto is = [&name](std::string_view one, std::string_view other) {
    return equal_ignoring_case(name, one) || name == other;
  };
  if (is("cpu", "1")) return (tres.cpus = parse_count(amount)).has_value();
  if (is("mem", "2")) return (tres.mem_mb = parse_size_mb(amount)).has_value();
  if (is("node", "4")) return (tres.nodes = parse_count(amount)).has_value();
  if (is("gres/gpu", "gres:gpu") || name == "gpu")
    return (tres.gpus = parse_count(amount)).has_value();
  const bool is_license = take_prefix(name, "license/");
  if (is_license || take_prefix(name, "gres/")) {
    const auto count = parse_large_count(amount);
    if (count > 0) count_of(is_license ? tres.licenses : gres, lower_case(name)) += *count;
    if (!count && take_prefix(name, "gpu:")) return false;
  }
  return !amount.empty();
}

/// `name[:type][:count]`. The last part is the count if it reads as one.
bool read_listed_entry(std::string_view entry, NamedCounts& counts) {
  for (const char* prefix : {"per_node:", "gres:", "gres/"}) take_prefix(entry, prefix);
  std::string spelt(entry);
  std::ranges::replace(spelt, '=', ':');
  Names parts = split(spelt, ':');
  // Slurm puts `cpu=N` into `tres_per_task`.
  if (parts.empty() || parts[0] == "cpu" || parts[0] == "none") return true;
  const auto count = parts.size() > 1 ? parse_large_count(parts.back()) : std::nullopt;
  if (count) parts.pop_back();
  if (parts.size() > (parts.back() == "no_consume" ? 3 : 2)) return false;
  if (count != 0) count_of(counts, join(parts, ":")) += count.value_or(1);
  return true;
}

/// Lists each resource, and its total over all types.
bool add_up(const NamedCounts& entries, TresList list, TresText& tres) {
  for (const auto& [name, count] : entries) {
    const std::string kind = name.substr(0, name.find(':'));
    const bool has_total =
        list == TresList::accounting && std::ranges::count(entries, kind, &NamedCount::name) > 0;
    if (name != kind && !has_total) count_of(tres.gres, kind) += count;
    count_of(tres.gres, name) += count;
  }
  const std::int64_t gpus = count_of(tres.gres, "gpu");
  if (!tres.gpus && gpus > 0)
    tres.gpus = static_cast<std::int32_t>(std::min<std::int64_t>(gpus, max_count));
  std::erase_if(tres.gres, [](const NamedCount& one) { return one.name == "gpu"; });
  return gpus <= max_count;
}

/// `--cpus-per-gpu` and `--mem-per-gpu`.
void size_by_gpus(Request& request, const GresAsked& asked) {
  const auto for_all_gpus = [&request](std::string_view text) {
    const std::int64_t each =
        parse_tres(text, TresList::gres).value_or(TresText{}).gpus.value_or(0);
    // A job that takes a whole node has all its GPUs, however many it asks for.
    request.shapes_node |= each == 0 || request.gpus == 0 || request.exclusive;
    return each * request.gpus;
  };
  if (!asked.cpus_per_tres.empty()) {
    // Slurm 26.05 can give such a job more CPUs when it spreads the GPUs over several nodes.
    request.shapes_node |= !asked.per_job.empty() && request.gpus > 1 && request.max_nodes != 1;
    request.min_cpus = static_cast<std::int32_t>(
        std::clamp<std::int64_t>(for_all_gpus(asked.cpus_per_tres), request.min_cpus,
                                 std::max(request.min_cpus, max_job_cpus)));
  }
  if (!asked.mem_per_tres.empty())
    request.memory = {.mb = std::min(for_all_gpus(asked.mem_per_tres), max_job_mb)};
  // How Slurm shares the GPUs out among tasks then decides the size.
  request.has_layout |= std::max({request.tasks, request.tasks_per_node, request.min_nodes}) > 1;
}

}  // namespace

std::optional<std::int32_t> parse_count(std::string_view text) {
  if (const auto plain = parse_number<std::int32_t>(text)) {
    return *plain >= 0 && *plain <= max_count ? plain : std::nullopt;
  }
  const auto count = scaled(text, 0);
  if (!count || *count > max_count) return std::nullopt;
  // Without a unit, `1.024` is a thousand and more in some countries, and a fraction is no count.
  const bool has_unit = text.back() > '9';
  const bool grouped = text.size() > 4 && text[text.size() - 4] == '.';
  if (!has_unit && (grouped || *count != std::floor(*count))) return std::nullopt;
  return static_cast<std::int32_t>(std::lround(*count));
}

std::optional<std::int64_t> parse_size_mb(std::string_view text) {
  if (text.ends_with("iB")) text.remove_suffix(2);
  if (text.size() > 2 && text[text.size() - 2] > '9' &&
      (text.back() == 'B' || text.back() == 'b')) {
    text.remove_suffix(1);
  }
  const auto bytes = scaled(text, 2);
  if (!bytes) return std::nullopt;
  const double mb = std::ceil(std::ldexp(*bytes, -20));
  return mb <= max_mem_mb ? std::optional(static_cast<std::int64_t>(mb)) : std::nullopt;
}

std::optional<TresText> parse_tres(std::string_view text, TresList list) {
  TresText tres;
  NamedCounts gres;
  const std::string plain = list == TresList::accounting ? "" : lower_case(without_notes(text));
  if (list != TresList::accounting) text = plain;
  while (!text.empty()) {
    const std::string_view entry = trim(take_piece(text, ','));
    const bool understood =
        list == TresList::accounting
            ? read_accounting_entry(entry, tres, gres)
            : read_listed_entry(entry, list == TresList::gres ? gres : tres.licenses);
    if (!understood) return std::nullopt;
  }
  if (!gres.empty() && !add_up(gres, list, tres)) return std::nullopt;
  return tres;
}

std::optional<NamedCounts> parse_amounts(std::string_view text) {
  constexpr double most = 1e18;
  NamedCounts amounts;
  while (!text.empty()) {
    std::string_view amount = take_piece(text, ',');
    const std::string name = lower_case(trim(take_piece(amount, '=')));
    amount = trim(amount);
    if (amount == "-1") continue;
    const auto number = scaled(amount, name == "mem" ? 2 : 0);
    if (name.empty() || !number) return std::nullopt;
    amounts.push_back(
        {name, std::llround(std::min(std::ldexp(*number, name == "mem" ? -20 : 0), most))});
  }
  return amounts;
}

std::optional<std::vector<TresWeight>> parse_weights(std::string_view text) {
  constexpr std::string_view units = "kmgtp";
  std::vector<TresWeight> weights;
  for (const std::string& entry : split(lower_case(text))) {
    std::string_view number = entry;
    const std::string name(trim(take_piece(number, '=')));
    number = trim(number);
    const std::size_t unit = number.empty() ? std::string_view::npos : units.find(number.back());
    const bool has_unit = unit != std::string_view::npos;
    const auto weight = parse_number<double>(number.substr(0, number.size() - (has_unit ? 1 : 0)));
    if (!weight || !(std::abs(*weight) <= UINT32_MAX)) return std::nullopt;
    const int steps = has_unit ? static_cast<int>(unit) + (name == "mem" ? -1 : 1) : 0;
    weights.push_back({name, std::ldexp(*weight, -10 * steps)});
  }
  return weights;
}

void set_gres(Request& request, const GresAsked& asked) {
  const std::int64_t nodes = std::max(request.min_nodes, 1);
  const auto tasks =
      std::max<std::int64_t>({1, request.tasks_per_node, divided_up(request.tasks, nodes)});
  const auto take_in = [&request](std::string_view text, std::int64_t times, std::int64_t over) {
    if (text.empty()) return;
    const auto on_a_node = [=](std::int64_t count) {
      return std::min<std::int64_t>(
          divided_up(std::min<std::int64_t>(count, max_count) * times, over), max_count);
    };
    const TresText stated =
        parse_tres(text, TresList::gres).value_or(TresText{.gres = {{std::string(text), 1}}});
    request.gpus =
        std::max(request.gpus, static_cast<std::int32_t>(on_a_node(stated.gpus.value_or(0))));
    for (const auto& [name, count] : stated.gres) {
      std::int64_t& most = count_of(request.gres, name);
      most = std::max(most, on_a_node(count));
    }
  };
  take_in(asked.per_job, 1, nodes);
  take_in(asked.per_node, 1, 1);
  take_in(asked.per_socket, 1, 1);
  take_in(asked.per_task, tasks, 1);
  if (!asked.cpus_per_tres.empty() || !asked.mem_per_tres.empty()) size_by_gpus(request, asked);
}

}  // namespace sjp
