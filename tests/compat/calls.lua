-- Calls sjp.lua as a site's script may, and prints a line for each answer: a name, a tab and the answer.
-- The arguments are the hook's folder, sjpd's state_dir, a scratch folder and the uid that submits.
local hook, state_dir, scratch = arg[1], arg[2], arg[3]

local logged = 0
local function log() logged = logged + 1 end
_G.slurm = { log_info = log, log_error = log, log_user = log }

local function show(name, ...)
  local words = {}
  for at = 1, select("#", ...) do
    local value = select(at, ...)
    words[at] = type(value) == "string" and '"' .. value .. '"' or tostring(value)
  end
  print(name .. "\t" .. table.concat(words, ", "))
end

local plain = dofile(hook .. "/sjp.lua")
show("the global sjp is the module", _G.sjp == plain)
for name, value in pairs(plain) do show("type of sjp." .. name, type(value)) end
for name, value in pairs(plain.config) do show("sjp.config." .. name, value) end

-- The answer, the fields of the job, and the lines logged. Only the start of a mark is the same each time.
local function place(name, config, fields, part_list)
  local sjp = dofile(hook .. "/sjp.lua")
  sjp.config.table_path, sjp.config.disable_path = state_dir .. "/table", scratch .. "/absent"
  sjp.config.fuse_path = scratch .. "/fuse"
  for key, value in pairs(config) do sjp.config[key] = value end
  local job = { script = "#!/bin/sh", min_cpus = 1, min_mem_per_node = 100000, priority = 0 }
  for key, value in pairs(fields) do job[key] = value end
  logged = 0
  local placed, note = sjp.place(job, tonumber(arg[4]), part_list)
  local mark = job.admin_comment and job.admin_comment:match("^[^;]*")
  show("sjp.place, " .. name, placed, note:match("^[^;]*"), job.partition, job.req_nodes, mark, logged)
end

place("without part_list", {}, {})
place("with part_list", {}, {}, { slim = {}, fat = {} })
place("after the site's comment", {}, { admin_comment = "ours" })
place("of several nodes", {}, { min_nodes = 2 })
place("for sjpctl doctor", {}, { name = "sjp-doctor" })
place("under verbose", { verbose = true }, {})
place("under disable_path", { disable_path = hook .. "/sjp.lua" }, {})
place("with a table_path that ends in policy.lua", { table_path = state_dir .. "/policy.lua" }, {})
place("with no table", { table_path = scratch .. "/absent" }, { partition = "fat" })
place("with a fuse_path that cannot be written", { fuse_path = scratch .. "/absent/fuse" }, {})

local function modify(name, update, job_state)
  local job = { job_id = 7, job_state = job_state, partition = "slim", qos = "normal", admin_comment = "sjp:pin=n1" }
  local verdict = dofile(hook .. "/sjp.lua").modify(update, job, 0)
  show("sjp.modify, " .. name, verdict, update.admin_comment, update.req_nodes)
end

local ours = "sjp:released=n1;expect=release|slim|normal|sjp%3Apin%3Dn1"
modify("of sjpd's, on a pending job", { admin_comment = ours }, 0)
modify("of sjpd's, on a running job", { admin_comment = ours }, 1)
modify("of a person's, to the time limit", { time_limit = 5 }, 0)
modify("of a person's, to the partitions of a pinned job", { partition = "fat" }, 0)
