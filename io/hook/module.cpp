// The boundary between Lua and the core. Lua raises errors by longjmp and C++ by exceptions, so a
// call has three stages that never mix: read from Lua, decide, and push to Lua.
#include <array>
#include <ctime>

#include "io/hook/core.hpp"

// These are alike in Lua 5.1 to 5.4, so one core serves whichever slurmctld has loaded.
extern "C" {
#pragma GCC visibility push(default)
struct lua_State;
int lua_checkstack(lua_State*, int);
void lua_getfield(lua_State*, int, const char*);
int lua_type(lua_State*, int);
int lua_toboolean(lua_State*, int);
const char* lua_tolstring(lua_State*, int, std::size_t*);
double luaL_checknumber(lua_State*, int);
void lua_pushnil(lua_State*);
void lua_pushlstring(lua_State*, const char*, std::size_t);
void lua_pushcclosure(lua_State*, int (*)(lua_State*), int);
int luaopen_sjp_core(lua_State*);
#pragma GCC visibility pop
}

namespace sjp {
namespace {

enum LuaType : std::uint8_t { boolean = 1, number = 3, string = 4 };

// The arguments of the one function that the module is.
enum Argument : std::uint8_t { table_path = 1, job_desc, submit_uid, part_list, routed };
constexpr int top = -1;

template <class Value>
struct Field {
  const char* name;
  Value JobDesc::* member;
};

// clang-format off
#define FIELD(name) Field{#name, &JobDesc::name}
constexpr std::array text_fields = {
    FIELD(account), FIELD(default_account), FIELD(qos), FIELD(partition), FIELD(req_nodes),
    FIELD(exc_nodes), FIELD(features), FIELD(prefer), FIELD(reservation), FIELD(dependency),
    FIELD(licenses), FIELD(burst_buffer), FIELD(array_inx), FIELD(admin_comment), FIELD(script),
    FIELD(tres_per_job), FIELD(tres_per_node), FIELD(tres_per_socket), FIELD(tres_per_task),
    FIELD(cpus_per_tres), FIELD(mem_per_tres), FIELD(extra), FIELD(batch_features),
    FIELD(network), FIELD(mcs_label), FIELD(default_qos)};
constexpr std::array number_fields = {
    FIELD(user_id), FIELD(num_tasks), FIELD(cpus_per_task), FIELD(ntasks_per_node), FIELD(min_cpus),
    FIELD(pn_min_cpus), FIELD(min_nodes), FIELD(max_nodes), FIELD(min_mem_per_cpu),
    FIELD(min_mem_per_node), FIELD(time_limit), FIELD(begin_time), FIELD(priority), FIELD(shared),
    FIELD(het_job_offset), FIELD(cron_job), FIELD(sockets_per_node), FIELD(cores_per_socket),
    FIELD(threads_per_core), FIELD(ntasks_per_core), FIELD(ntasks_per_socket),
    FIELD(pn_min_tmp_disk), FIELD(time_min), FIELD(core_spec), FIELD(thread_spec),
    FIELD(boards_per_node), FIELD(sockets_per_board), FIELD(ntasks_per_board),
    FIELD(ntasks_per_tres), FIELD(segment_size), FIELD(contiguous), FIELD(reboot), FIELD(immediate),
    FIELD(req_switch), FIELD(bitflags)};
#undef FIELD
// clang-format on

std::string_view text_at(lua_State* lua, int index) {
  if (lua_type(lua, index) != LuaType::string) return {};
  std::size_t length = 0;
  const char* const text = lua_tolstring(lua, index, &length);
  return {text, length};
}

double number_at(lua_State* lua, int index) {
  if (lua_type(lua, index) == LuaType::boolean) return lua_toboolean(lua, index);
  return lua_type(lua, index) == LuaType::number ? luaL_checknumber(lua, index) : -1;
}

/// The values stay on Lua's stack, which keeps the texts alive.
JobDesc read_job_desc(lua_State* lua) {
  static_assert(std::is_trivially_destructible_v<JobDesc>);
  JobDesc desc;
  if (lua_type(lua, part_list) == LuaType::string) desc.part_list = text_at(lua, part_list);
  desc.routed = number_at(lua, routed);
  const double submitter = number_at(lua, submit_uid);
  for (const auto& [name, member] : text_fields) {
    lua_getfield(lua, job_desc, name);
    desc.*member = text_at(lua, top);
  }
  for (const auto& [name, member] : number_fields) {
    lua_getfield(lua, job_desc, name);
    desc.*member = number_at(lua, top);
  }
  if (desc.user_id < 0) desc.user_id = submitter;
  return desc;
}

/// Null if memory ran out. Slurm calls its Lua one thread at a time.
const Answer* decide(std::string_view path, const JobDesc& desc) noexcept {
  try {
    // Never destroyed: slurmctld may exit while another thread is here.
    static Core& core = *new Core;
    static Answer& answer = *new Answer;
    try {
      answer = core.answer(path, desc, std::time(nullptr));
    } catch (const std::exception& error) {
      answer = {.kind = Answer::Kind::failed, .note = error.what()};
    }
    return &answer;
  } catch (...) {
    return nullptr;
  }
}

void push(lua_State* lua, std::string_view text) { lua_pushlstring(lua, text.data(), text.size()); }

/// Returns the kind of answer, the note, then partition, req_nodes, exc_nodes and admin_comment.
int place_job(lua_State* lua) {
  constexpr int results = 6;
  constexpr std::array<std::string_view, 5> kinds = {"placed", "declined", "no table", "failed",
                                                     "refused"};
  if (lua_checkstack(lua, text_fields.size() + number_fields.size() + results) == 0) return 0;
  const Answer* const answer = decide(text_at(lua, table_path), read_job_desc(lua));
  if (answer == nullptr) return 0;
  push(lua, kinds[static_cast<std::size_t>(answer->kind)]);
  push(lua, answer->note);
  for (const auto* field :
       {&answer->partition, &answer->req_nodes, &answer->exc_nodes, &answer->admin_comment}) {
    *field ? push(lua, **field) : lua_pushnil(lua);
  }
  return results;
}

}  // namespace
}  // namespace sjp

int luaopen_sjp_core(lua_State* lua) {
  lua_pushcclosure(lua, sjp::place_job, 0);
  return 1;
}
