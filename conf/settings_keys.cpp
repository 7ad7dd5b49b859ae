#include "conf/settings_keys.hpp"

#include <algorithm>
#include <boost/pfr/core.hpp>

#include "model/placement/score/score.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

using declared::Declaration;

template <class Field>
void add(std::vector<SettingsKey>& keys, Field& field, const Declaration& about) {
  if constexpr (std::is_enum_v<Field>) {
    const Names names = split(about.allowed.names);
    const auto choose = [&field](std::size_t index) { field = static_cast<Field>(index); };
    keys.push_back({about, ChoiceField{names, names.at(static_cast<std::size_t>(field)), choose}});
  } else {
    keys.push_back({about, &field});
  }
}

template <template <template <class> class> class Section>
void add(std::vector<SettingsKey>& keys, Section<declared::Value>& section,
         const Section<declared::About>& about = {}) {
  boost::pfr::for_each_field(section, [&](auto& field, auto index) {
    add(keys, field, boost::pfr::get<decltype(index)::value>(about));
  });
}

}  // namespace

std::vector<SettingsKey> keys_of(Settings& settings) {
  std::vector<SettingsKey> keys;
  boost::pfr::for_each_field(settings, [&](auto& section) { add(keys, section); });
  // The scores have a list of their own, which the declaration cannot see.
  std::string& score = settings.policy.score;
  std::ranges::find(keys, "policy.score", &SettingsKey::name)->field = ChoiceField{
      score_names(), score, [&score](std::size_t index) { score = score_names().at(index); }};
  return keys;
}

}  // namespace sjp
