-- The two sides of place_bench.cpp, which passes the hook's folder and the table's path.
local hook_folder, table_path = ...
local sjp = dofile(hook_folder .. "/sjp.lua")
sjp.config.table_path = table_path

local bench = {}
local part_list = { slim1 = {}, slim2 = {}, fat1 = {}, fat2 = {} }
local job_desc

function bench.next_job(cpus, mem_mb)
  job_desc = {
    script = "#!/bin/sh\nrun\n", name = "job", user_id = 1000, min_cpus = cpus, cpus_per_task = cpus,
    min_mem_per_node = mem_mb, time_limit = 60, priority = 4294967294,
  }
end

function bench.place()
  assert(sjp.place(job_desc, 1000, part_list))
  return job_desc.req_nodes and 1 or 0
end

-- The baseline: phi's loss on each node, once, in plain Lua.
local demand = { { 800, 0.10 }, { 1280, 0.15 }, { 4267, 0.25 }, { 7680, 0.25 }, { 14178, 0.15 }, { 30720, 0.10 } }
local nodes = {}

function bench.add_node(cpus, mem_mb)
  nodes[#nodes + 1] = { cpus = cpus, mem_mb = mem_mb }
end

local function phi(cpus, mem_mb)
  local usable = 0
  for _, point in ipairs(demand) do
    usable = usable + point[2] * math.min(cpus, mem_mb / point[1])
  end
  return usable
end

function bench.score_each_node(cpus, mem_mb)
  local least = math.huge
  for _, node in ipairs(nodes) do
    least = math.min(least, phi(node.cpus, node.mem_mb) - phi(node.cpus - cpus, node.mem_mb - mem_mb))
  end
  return least
end

return bench
