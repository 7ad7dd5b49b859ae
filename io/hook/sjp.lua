-- sjp's submit hook, for Lua 5.1 to 5.4. A site's job_submit.lua loads it with `dofile`, and calls
-- sjp.place from slurm_job_submit and sjp.modify from slurm_job_modify. Neither ever raises an error.

local sjp = {
  version = "@SJP_VERSION@",
  config = {
    table_path = "/run/sjp/table",
    disable_path = "/etc/sjp/disable",
    -- Log every decision to slurmctld's log.
    verbose = false,
  },
}

local function folder_of(path)
  return path:match("^(.*)/") or "."
end

local core_path = folder_of(debug.getinfo(1, "S").source:sub(2)) .. "/sjp_core_" .. sjp.version .. ".so"

local function log(level, text)
  local write = type(slurm) == "table" and slurm[level]
  if write then pcall(write, "sjp: %s", (text:gsub("%c", "?"))) end
end

-- A fault lasts for many submissions, so it is logged when it changes, and then once a minute.
local last_fault, last_fault_at
local function log_fault(fault)
  local now = os.time()
  if fault ~= last_fault or now - last_fault_at >= 60 then
    last_fault, last_fault_at = fault, now
    log("log_error", fault .. "; the site's rule applies")
  end
end

-- A mark's values, as model/slurm/admin_comment.hpp writes them.
local function escaped(value)
  return (value:gsub("[%c%%;=:]", function(byte) return string.format("%%%02X", byte:byte()) end))
end

local function unescaped(value)
  return (value:gsub("%%(%x%x)", function(hex) return string.char(tonumber(hex, 16)) end))
end

local function exists(path)
  local file = path and io.open(path, "r")
  return file and file:close()
end

---- The fuse ----
-- The file says "busy" while native code runs. If a call finds it so, the last one never returned.

local BLOWN = "the fuse is blown"

local function set_fuse(fuse, state)
  return fuse:seek("set") and fuse:write(state) and fuse:flush()
end

local function open_fuse(path)
  local fuse, fault = io.open(path, "r+")
  if not fuse then fuse, fault = io.open(path, "w+") end
  if not fuse then return nil, "cannot open " .. fault end
  local state = fuse:read(4)
  if state ~= "busy" and state ~= "blow" then return fuse end
  set_fuse(fuse, "blown\n")
  fuse:close()
  return nil, BLOWN .. ": slurmctld once died inside the core. Remove " .. path .. " to try it again"
end

-- The file is opened afresh once a second, since its folder goes when sjpd stops.
local held_fuse, held_fuse_at

-- Returns the open file, or nil and why the core must stay off.
local function arm_fuse()
  local now, fault = os.time(), "cannot write the fuse beside the table"
  if not held_fuse or now ~= held_fuse_at then
    if held_fuse then held_fuse:close() end
    local why
    held_fuse, why = open_fuse(sjp.config.fuse_path or folder_of(sjp.config.table_path) .. "/fuse")
    held_fuse_at, fault = now, why or fault
  end
  if held_fuse and set_fuse(held_fuse, "busy\n") then return held_fuse end
  return nil, fault
end

---- Slurm's own calls ----
-- A pin is safe only with the guard, and a partition only if Slurm still lists it. So that neither
-- turns on how a site has called us, we put ourselves around the two functions that Slurm calls.

local SUCCESS = 0

-- Global, since a script may load this file anew for every job.
local call = rawget(_G, "sjp_call") or {}
rawset(_G, "sjp_call", call)

-- For the call that is under way when we first run.
local function part_list_on_stack(submit)
  for level = 2, 50 do
    local frame = debug.getinfo(level, "f")
    if not frame then break end
    if frame.func == submit then return (select(2, debug.getlocal(level, 2))) end
  end
end

local function surround()
  local submit, modify = rawget(_G, "slurm_job_submit"), rawget(_G, "slurm_job_modify")
  if not (submit and modify) or submit == call.submit then return end
  local part_list = part_list_on_stack(submit)
  call.part_list = type(part_list) == "table" and part_list or {}
  function call.submit(job_desc, partitions, ...)
    call.part_list = partitions
    return submit(job_desc, partitions, ...)
  end
  _G.slurm_job_submit = call.submit
  function _G.slurm_job_modify(job_desc, job_rec, partitions, uid)
    call.verdict = nil
    local verdict = modify(job_desc, job_rec, partitions, uid)
    if verdict ~= SUCCESS then return verdict end
    return call.verdict or sjp.modify(job_desc, job_rec, uid)
  end
end

---- Placing ----

local core

local function call_core(job_desc, submit_uid, part_list, routed)
  if not core then
    local open, fault = package.loadlib(core_path, "luaopen_sjp_core")
    if not open then return "no table", "cannot load the core: " .. fault end
    core = open()
  end
  local names
  if part_list then
    names = {}
    for name in pairs(part_list) do names[#names + 1] = name end
    names = table.concat(names, ",")
  end
  return core(sjp.config.table_path, job_desc, submit_uid, names, routed)
end

-- Returns what the core does, or "no table" or "failed" and the fault.
local function call_fused(job_desc, submit_uid, part_list, routed)
  local fuse, fault = arm_fuse()
  if not fuse then return "no table", fault end
  local function disarm(returned, kind, ...)
    set_fuse(fuse, "idle\n")
    if returned and kind then return kind, ... end
    return "failed", tostring(kind or "out of memory")
  end
  return disarm(pcall(call_core, job_desc, submit_uid, part_list, routed))
end

-- `sjpctl doctor` tests a job of this name, and reads the answer. An empty job claims no node.
local DOCTOR = "sjp-doctor"

local function answer_doctor(routed)
  local kind, fault = call_fused({}, 0)
  local has_table = kind == "declined"
  local fused = not has_table and fault:find(BLOWN, 1, true)
  slurm.log_user("sjp-hook version=%s lua=%s core=%s table=%s rule=%s table_path=%s%s", sjp.version,
    _VERSION:match("[%d.]+"), fused and "fused" or core and "ok" or "missing", has_table and "ok" or "unreadable",
    routed == nil and "after" or "before", sjp.config.table_path, has_table and "" or "\nsjp-hook-fault " .. fault)
  return false, "doctor", {}
end

local function no_table_mark(job_desc, routed)
  local own, asked = job_desc.admin_comment or "", not routed and job_desc.partition or ""
  return own .. (own == "" and "" or " ") .. "sjp:skipped=no table"
    .. (asked == "" and "" or ";asked=" .. escaped(asked))
end

-- Returns whether the job is placed, the note, and the fields to assign. It changes nothing.
local function decide(job_desc, submit_uid, part_list, routed)
  surround()
  part_list = part_list or call.part_list
  if job_desc.name == DOCTOR then return answer_doctor(routed) end
  if exists(sjp.config.disable_path) then return false, "disabled", {} end
  local kind, note, partition, req_nodes, exc_nodes, admin_comment =
    call_fused(job_desc, submit_uid, part_list, routed)
  if kind == "placed" or kind == "declined" then
    return kind == "placed", note,
      { partition = partition, req_nodes = req_nodes, exc_nodes = exc_nodes, admin_comment = admin_comment }
  end
  if kind == "refused" then
    log("log_user", note)
    -- Only the site's script can return an error, so Slurm gets a QOS that it will refuse.
    return false, "refused", { qos = "refused by sjp" }
  end
  log_fault(note)
  if kind == "failed" then return false, "error", {} end
  return false, "no table", { admin_comment = no_table_mark(job_desc, routed) }
end

local function assign(job_desc, fields, before)
  for name, value in pairs(fields) do
    local was = job_desc[name]
    job_desc[name] = value
    -- Slurm takes an empty text for none.
    before[name] = was or ""
  end
end

-- Returns true and a note if it placed the job, or false and a reason. A script whose own rule has run
-- says with `routed` whether the user left the partition open. Without that, its rule may be yet to come.
function sjp.place(job_desc, submit_uid, part_list, routed)
  local ok, placed, note, fields = pcall(decide, job_desc, submit_uid, part_list, routed)
  local fault, before = placed, {}
  if ok then ok, fault = pcall(assign, job_desc, fields, before) end
  if not ok then
    pcall(assign, job_desc, before, {})
    log_fault(tostring(fault))
    return false, "error"
  end
  if sjp.config.verbose then
    log("log_info", "uid " .. tostring(submit_uid) .. (placed and ": " or ": declined: ") .. note)
  end
  return placed, note
end

---- The guard (rules `guard` and `people-win`) ----

-- ESLURM_TRANSITION_STATE_NO_UPDATE, which Slurm does not export to Lua.
local REFUSED = 2020
local INVALID_QOS = 2066

-- Slurm takes an empty text from Lua for "no change", so an empty list must be spelt. sjpd clears it.
local NO_NODES = ","

-- The kinds of update that only take back something of ours, or rewrite the comment.
local takes_back = { release = true, unflex = true, undo = true, touch = true }

-- sjpd reads a job just before it updates it. Lua cannot see a job's nodes, so for as long as such
-- a read may be under way, a person's choice of nodes is safe only if ours are refused.
local READ_LASTS_S = 30

-- The jobs whose partitions or nodes a person changed: true, or the time if they named nodes.
-- When `recent` is full it takes the place of `older`, which bounds the two.
local REMEMBERED_JOBS = 20000
local recent, older, recent_count = {}, {}, 0

-- The job's own key, and that of the array from whose record it may have been split.
local function keys_of(job_rec)
  local array = job_rec.array_job_id or 0
  if array == 0 then return job_rec.job_id end
  local task = job_rec.array_task_id
  if not task or task >= 4294967294 then return array end
  return string.format("%.0f_%.0f", array, task), array
end

-- When a person last updated each job, kept for longer than a decision of sjpd's can take.
local EDITS_KEPT_S = 600
local edits, older_edits, edits_since = {}, {}, 0

local function note_edit(job_rec)
  local now = os.time()
  if math.abs(now - edits_since) > EDITS_KEPT_S then edits, older_edits, edits_since = {}, edits, now end
  edits[keys_of(job_rec)] = now
end

local function edited_since(job_rec, time)
  local own, array = keys_of(job_rec)
  return math.max(edits[own] or older_edits[own] or 0, edits[array] or older_edits[array] or 0) >= time
end

local function changed_by_person(job_rec)
  local own, array = keys_of(job_rec)
  return recent[own] or older[own] or recent[array] or older[array]
end

local function remember(job_rec, what)
  if recent_count >= REMEMBERED_JOBS then recent, older, recent_count = {}, recent, 0 end
  local key = keys_of(job_rec)
  if not recent[key] then recent_count = recent_count + 1 end
  recent[key] = what
end

-- Slurm reorders a list of partitions.
local function sorted(list)
  local names = {}
  for name in (list or ""):gmatch("[^,]+") do names[#names + 1] = name end
  table.sort(names)
  return table.concat(names, ",")
end

-- The comment, and the `expect` field at its end if there is one (model/daemon/conditional_update.hpp).
local function split_expectation(comment)
  local rest, expected = (comment or ""):match("^(.*);expect=([^;:]*)$")
  return rest or comment or "", expected
end

local function is_pending(job_rec)
  return job_rec.job_state % 256 == 0
end

-- The mark at the end of a comment, and its fields. Values stay escaped.
local function mark_in(comment)
  local text, fields = (" " .. (comment or "")):match("^.* (sjp:[^:]*)$"), {}
  for key, value in (text or ""):gmatch("([%l_]+)=([^;]*)") do fields[key] = value end
  return text, fields
end

local function is_listed(name, list)
  return ("," .. list .. ","):find("," .. name .. ",", 1, true) ~= nil
end

-- The queue shows a job's QOS as the user typed them, and Lua only the one in use.
local function names_qos(typed, in_use)
  return not in_use or is_listed(in_use:lower(), typed:lower())
end

-- A release gives back all that a pin narrowed. On a job that is left alone from then on, nothing
-- could take off again the partitions that we had added.
local function keep_to_own_partitions(job_desc, job_rec)
  local _, mark = mark_in(job_rec.admin_comment)
  if not (job_desc.partition and mark.was) then return end
  local own, kept = unescaped(mark.was), {}
  for name in job_desc.partition:gmatch("[^,]+") do
    if is_listed(name, own) then kept[#kept + 1] = name end
  end
  if #kept > 0 then job_desc.partition = table.concat(kept, ",") end
end

local function check_our_update(job_desc, job_rec, comment, expected)
  local kind, partitions, qos, old_comment = unescaped(expected):match("^(%l+)|([^|]*)|([^|]*)|(.*)$")
  if not (kind and is_pending(job_rec) and old_comment == split_expectation(job_rec.admin_comment)
      and sorted(partitions) == sorted(job_rec.partition) and names_qos(qos, job_rec.qos)) then
    return REFUSED
  end
  local person = changed_by_person(job_rec)
  if kind == "flex" then
    -- sjpd weighed the job as it was when it read the queue.
    if edited_since(job_rec, tonumber(select(2, mark_in(comment)).at)) then return REFUSED end
  elseif person and kind ~= "unflex" then
    local just_named_nodes = person ~= true and math.abs(os.time() - person) <= READ_LASTS_S
    local moves_only = job_desc.partition and not job_desc.req_nodes
    if not takes_back[kind] or moves_only or (job_desc.req_nodes and just_named_nodes) then return REFUSED end
    keep_to_own_partitions(job_desc, job_rec)
  end
  job_desc.admin_comment = comment
  return SUCCESS
end

-- The tasks of an array share one job_desc, which may hold what the last task left in it.
local last_kept

-- A new AdminComment would take the mark along, and with it all that can take our changes back.
local function keep_mark(job_desc, job_rec)
  local comment, mark = job_desc.admin_comment, mark_in(job_rec.admin_comment)
  if last_kept and comment == last_kept.with_mark then comment = last_kept.typed end
  if not comment or mark_in(comment) then return end
  local keeps = mark and is_pending(job_rec)
  last_kept = { typed = comment, with_mark = keeps and (comment == "" and mark or comment .. " " .. mark) or comment }
  if last_kept.with_mark ~= job_desc.admin_comment then job_desc.admin_comment = last_kept.with_mark end
end

-- A job whose nodes a person has changed is left alone from then on, so it must not stay where we put it.
local function give_partitions_back(job_desc, job_rec, mark)
  local given, own = mark.widened or mark["in"] or mark.placed or mark.from, mark.was or mark["in"] and mark.from
  if own and not job_desc.partition and is_pending(job_rec) and sorted(given) == sorted(job_rec.partition) then
    job_desc.partition = unescaped(own)
  end
end

-- What `end_loan` last put into a job_desc, which the next task of the array would get too.
local last_ended = {}

local function forget_last_loan(job_desc, job_rec)
  local last = last_ended
  last_ended = {}
  if (last.array or 0) == 0 or last.array ~= job_rec.array_job_id or os.time() - last.at > 1 then return end
  for name, value in pairs(last.fields) do
    if job_desc[name] == value then job_desc[name] = "" end
  end
end

-- A loan is for the job as it was. With any update it ends, so Slurm judges that under the job's own QOS.
local function end_loan(job_desc, job_rec, mark)
  local own, twin = unescaped(mark.qos or ""):match("^([^>]*)>([^>]*)$")
  if not (own and is_pending(job_rec) and job_rec.qos == unescaped(twin)) then return end
  local fields = {}
  if not job_desc.qos or job_desc.qos:lower() == job_rec.qos then fields.qos = unescaped(own) end
  if not job_desc.partition and mark.unlent then fields.partition = unescaped(mark.unlent) end
  assign(job_desc, fields, {})
  last_ended = { array = job_rec.array_job_id, at = os.time(), fields = fields }
end

local function asks_for_twin(job_desc, uid)
  if not job_desc.qos or exists(sjp.config.disable_path) then return false end
  local kind, note = call_fused({ qos = job_desc.qos }, uid)
  if kind == "refused" then log("log_user", note) end
  return kind == "refused"
end

local function note_persons_update(job_desc, job_rec, mark)
  note_edit(job_rec)
  keep_mark(job_desc, job_rec)
  local names_nodes = (job_desc.req_nodes or NO_NODES) ~= NO_NODES
  if (names_nodes or job_desc.exc_nodes) and not changed_by_person(job_rec) then
    give_partitions_back(job_desc, job_rec, mark)
  end
  if names_nodes then return remember(job_rec, os.time()) end
  local moves = job_desc.partition and sorted(job_desc.partition) ~= sorted(job_rec.partition)
  if not (moves or job_desc.exc_nodes) then return end
  local before = changed_by_person(job_rec)
  remember(job_rec, before or true)
  -- A pin outside the new partitions would fail the update, or leave the job in BadConstraints.
  if is_pending(job_rec) and mark.pin and (not before or before == true) then
    job_desc.req_nodes = NO_NODES
  end
end

-- Returns what slurm_job_modify should: it refuses an update of sjpd's unless the job is pending
-- and as sjpd saw it, and anyone else's only if it asks for a QOS for loans.
function sjp.modify(job_desc, job_rec, uid)
  local verdict = SUCCESS
  local ok, fault = pcall(function()
    local comment, expected = split_expectation(job_desc.admin_comment)
    if expected then
      verdict = REFUSED
      verdict = check_our_update(job_desc, job_rec, comment, expected)
      return
    end
    forget_last_loan(job_desc, job_rec)
    if asks_for_twin(job_desc, uid) then
      verdict = INVALID_QOS
      return
    end
    local _, mark = mark_in(job_rec.admin_comment)
    note_persons_update(job_desc, job_rec, mark)
    end_loan(job_desc, job_rec, mark)
  end)
  if not ok then log("log_error", "the guard failed: " .. tostring(fault)) end
  call.verdict = verdict
  return verdict
end

-- Both `dofile(path)` and `local sjp = dofile(path)` work.
_G.sjp = sjp
return sjp
