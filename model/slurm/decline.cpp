#include "model/slurm/decline.hpp"

#include <algorithm>
#include <array>

namespace sjp {
namespace {

struct DeclineText {
  std::string_view name;
  std::string_view meaning;
};

constexpr std::array<DeclineText, 20> decline_texts = {{
    {"", ""},
    {"not batch", "it is not a batch job"},
    {"gpu", "it asks for GPUs"},
    {"reservation", "it runs in a reservation"},
    {"constraint",
     "it asks for features, generic resources or a layout that sjp is not set to place, or cannot "
     "judge"},
    {"multi-node", "it needs more than one node"},
    {"no memory", "it takes all of a node's memory"},
    {"heterogeneous", "it is part of a heterogeneous job"},
    {"cron", "it comes from scrontab"},
    {"account", "its account is not in only_accounts"},
    {"partition", "it names a partition that is not managed, or no managed one is open to it"},
    {"no table", "there is no table"},
    {"stale", "the table is too old to trust"},
    {"no usable node in --nodelist", "none of the nodes that it names could run it"},
    {"no partition holds those nodes", "no managed partition holds all the nodes that it names"},
    {"no room", "no node open to it has room now"},
    {"error", "something failed"},
    {"observe", "sjp is in observe mode"},
    {"disabled", "sjp is disabled"},
    {"site rule", "the site's rule may choose a partition that treats it differently"},
}};

}  // namespace

std::string_view to_string(Decline reason) {
  return decline_texts.at(static_cast<std::size_t>(reason)).name;
}

Decline parse_decline(std::string_view text) {
  const auto* const found = std::ranges::find(decline_texts, text, &DeclineText::name);
  return found == decline_texts.end() ? Decline::none
                                      : static_cast<Decline>(found - decline_texts.begin());
}

std::string_view meaning_of(Decline reason) {
  return decline_texts.at(static_cast<std::size_t>(reason)).meaning;
}

}  // namespace sjp
