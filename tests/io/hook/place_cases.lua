local harness = require("harness")
local equal, matches, load, scratch = harness.equal, harness.matches, harness.load, harness.scratch

local UNSET16, UNSET32 = 65534, 4294967294

-- `sbatch -c1 --mem=32G`. A field given as false is nil.
local function job(fields)
  return harness.record({
    script = "#!/bin/sh", user_id = 1000, min_cpus = 1, pn_min_cpus = 1, min_mem_per_node = 32768,
    cpus_per_task = 1, ntasks_per_node = UNSET16, shared = UNSET16, threads_per_core = UNSET16,
    num_tasks = UNSET32, min_nodes = UNSET32, max_nodes = UNSET32, time_limit = UNSET32, priority = UNSET32,
    het_job_offset = UNSET32, begin_time = 0,
  }, fields)
end

local function read(path)
  local file = assert(io.open(path, "rb"))
  local bytes = file:read("*a")
  file:close()
  return bytes
end

local function write(name, bytes)
  os.remove(scratch .. "/" .. name)
  local file = assert(io.open(scratch .. "/" .. name, "wb"))
  file:write(bytes)
  file:close()
end

local function expect_decline(sjp, desc, reason)
  local partition, nodes = desc.partition, desc.req_nodes
  local placed, note = sjp.place(desc, 1000)
  equal(note, reason)
  equal(placed, false)
  equal(desc.partition, partition)
  equal(desc.req_nodes, nodes)
end

local function expect_no_table(sjp, fault)
  local desc = job({ partition = "fat1,fat2" })
  expect_decline(sjp, desc, "no table")
  equal(desc.admin_comment, "sjp:skipped=no table;asked=fat1,fat2")
  matches(harness.logged[1], fault)
end

-- This process dies inside the core, which is what reads `script`.
if arg[3] == "die" then
  load("idle").place(setmetatable({}, { __index = function(_, name) return name == "script" and os.exit(9) end }), 0)
  os.exit(0)
end

local cases = {}

-- Several tasks without -N1 rule out a pin.
local UNPINNED = { num_tasks = 2, min_cpus = 2, min_mem_per_node = 65536 }

function cases.a_fat_job_goes_to_the_fat_partitions()
  local desc = job(UNPINNED)
  local placed, note = load("idle").place(desc, 1000)
  equal(placed, true)
  equal(desc.partition, "fat1,fat2")
  equal(desc.req_nodes, nil)
  matches(note, "^placed=fat1,fat2;job=2c,64G,.*;was=slim1$")
  equal(desc.admin_comment, "sjp:" .. note)
end

-- node14 has 8 CPUs left for 2 TB, far from the job's 32 GB a CPU; its idle twin is nearer.
function cases.a_pin_sets_the_node()
  local desc = job()
  load("uneven").place(desc, 1000)
  equal(desc.req_nodes, "node15")
  matches(desc.admin_comment, "^sjp:pin=node15;")
end

function cases.a_partition_missing_from_part_list_is_not_offered()
  local desc = job(UNPINNED)
  load("idle").place(desc, 1000, { slim1 = {}, slim2 = {}, fat2 = {} })
  equal(desc.partition, "fat2")
end

function cases.the_sites_choice_is_not_taken_for_the_users()
  local routed, asked = job({ partition = "slim2" }), job({ partition = "slim2" })
  load("idle").place(routed, 1000, nil, true)
  matches(routed.admin_comment, "=fat1,fat2;.*;was=slim2$")
  load("idle").place(asked, 1000, nil, false)
  equal(asked.partition, "slim2")
  routed = job({ partition = "slim2" })
  load("missing").place(routed, 1000, nil, true)
  equal(routed.admin_comment, "sjp:skipped=no table")
end

function cases.a_field_that_narrows_the_nodes_in_ways_unknown_declines_the_job()
  for name, value in pairs({
    extra = "a", batch_features = "a", network = "a", mcs_label = "a", cpus_per_tres = "gpu:4", qos = "a,b",
    mem_per_tres = "gpu:1", thread_spec = 1, boards_per_node = 1, sockets_per_board = 1, ntasks_per_board = 1,
    ntasks_per_tres = 1, segment_size = 1, contiguous = 1, reboot = 1, immediate = 1, req_switch = 1, bitflags = 256,
  }) do
    expect_decline(load("idle"), job({ [name] = value }), "constraint")
  end
end

function cases.the_users_nodes_are_followed_or_dropped()
  local followed = job({ req_nodes = "node01" })
  local dropped = job({ req_nodes = "node01", exc_nodes = "node[08-09]", priority = 0 })
  load("idle").place(followed, 1000)
  equal(followed.partition .. "@" .. followed.req_nodes, "slim2@node01")
  load("ignore-nodes").place(dropped, 1000)
  equal(dropped.req_nodes or dropped.exc_nodes, nil)
end

function cases.each_field_leads_to_its_decline()
  local sjp = load("idle")
  for _, case in ipairs({
    { "not batch", { script = false } },
    { "gpu", { tres_per_node = "gres:gpu:1" } },
    { "gpu", { tres_per_job = "gres/gpu=2" } },
    { "gpu", { tres_per_task = "cpu=1,gres/gpu=1" } },
    { "gpu", { tres_per_socket = "gres:gpu:a100:1" } },
    { "reservation", { reservation = "course" } },
    { "constraint", { features = "avx" } },
    { "constraint", { prefer = "avx" } },
    { "constraint", { threads_per_core = 1 } },
    { "constraint", { time_min = 5 } },
    { "constraint", { num_tasks = 8, min_cpus = 1 } },
    { "multi-node", { min_nodes = 2 } },
    { "no memory", { min_mem_per_node = 0 } },
    { "heterogeneous", { het_job_offset = 0 } },
    { "cron", { cron_job = true } },
    { "partition", { partition = "other" } },
    { "no room", { min_mem_per_node = 2 ^ 63 } },
    { "error", { req_nodes = "node[1-99999999]" } },
    { "error", { exc_nodes = "node[" } },
  }) do
    expect_decline(sjp, job(case[2]), case[1])
  end
  equal(#harness.logged, 0)
  expect_decline(load("stale"), job(), "stale")
end

function cases.observe_mode_and_the_disable_file_leave_no_mark()
  local desc = job()
  expect_decline(load("observe"), desc, "observe")
  for _, name in ipairs({ "disable", "disable-in-settings" }) do
    write(name, "")
    local _, note = load("idle").place(desc, 1000)
    os.remove(scratch .. "/" .. name)
    equal(note, "disabled")
  end
  equal(desc.admin_comment or desc.partition, nil)
end

function cases.a_faulty_table_leaves_the_job_to_the_site()
  local whole = read(scratch .. "/idle")
  local other = read(scratch .. "/uneven")
  load("idle").place(job({ priority = 0 }), 1000)
  for fault, bytes in pairs({
    ["not as long as its header"] = whole:sub(1, -2),
    ["cut short"] = "",
    ["is corrupt"] = other:sub(1, 100) .. "\255\255" .. other:sub(103),
    ["another version"] = whole:sub(1, 8) .. "\2" .. whole:sub(10),
    ["not a table"] = string.rep("return {}\n", 20),
  }) do
    write("faulty", bytes)
    expect_no_table(load("faulty"), fault)
  end
  os.execute("truncate -s 1G '" .. scratch .. "/faulty'")
  expect_no_table(load("faulty"), "too large")
  expect_no_table(load("missing"), "No such file")
  expect_no_table(load("no-folder/table"), "No such file")
end

function cases.a_lasting_fault_is_logged_once()
  local sjp = load("missing")
  for _ = 1, 5 do sjp.place(job(), 1000) end
  equal(#harness.logged, 1)
end

function cases.a_missing_core_leaves_the_job_to_the_site()
  write("sjp.lua", read(harness.hook_folder .. "/sjp.lua"))
  local sjp = load("idle", scratch)
  expect_no_table(sjp, "cannot load the core")
  sjp.place(job({ name = "sjp-doctor" }), 0)
  matches(harness.logged[2], " core=missing table=unreadable ")
end

function cases.dying_inside_the_core_blows_the_fuse_until_it_is_removed()
  os.execute(string.format("%s %s '%s' '%s' die", arg[-1], arg[0], arg[1], arg[2]))
  local sjp = load("idle")
  local ok, fault = pcall(function()
    expect_no_table(sjp, "fuse is blown.*Remove .*/fuse")
    sjp.place(job({ name = "sjp-doctor" }), 0)
    matches(harness.logged[2], " core=fused ")
    expect_no_table(load("idle"), "fuse is blown")
  end)
  os.remove(scratch .. "/fuse")
  assert(ok, fault)
  equal(sjp.place(job({ priority = 0 }), 1000), true)
end

function cases.the_doctor_gets_an_answer_and_no_placement()
  expect_decline(load("idle"), job({ name = "sjp-doctor" }), "doctor")
  matches(harness.logged[1], "^sjp%-hook version=[%d.]+%+%x+ lua=5%.%d core=ok table=ok rule=after table_path=.*/idle$")
end

function cases.a_failure_leaves_the_job_as_it_came()
  local sjp = load("uneven")
  for _, failing in ipairs({ "partition", "req_nodes", "admin_comment" }) do
    local desc = job({ admin_comment = "the site's" })
    local meta = getmetatable(desc)
    local set = meta.__newindex
    meta.__newindex = function(self, name, value)
      assert(name ~= failing, "cannot assign")
      set(self, name, value)
    end
    expect_decline(sjp, desc, "error")
    equal(desc.admin_comment, "the site's")
  end
  equal(select(2, sjp.place(nil, 1000)), "error")
  local unreadable = setmetatable({}, { __index = function(_, name) assert(name ~= "qos") end })
  equal(select(2, sjp.place(unreadable, 1000)), "error")
  equal(sjp.place(job({ priority = 0 }), 1000), true)
end

function cases.text_stays_text()
  local text = "a;b|c=d %s %n 100%\nsjp:pin=node01;x"
  for _, name in ipairs({ "idle", "missing" }) do
    local sjp = load(name)
    sjp.config.verbose = true
    local desc = job({ name = text, comment = text, admin_comment = text, partition = text })
    equal(sjp.place(desc, 1000), false)
    equal(desc.name .. desc.comment .. desc.partition, text:rep(3))
    equal(desc.admin_comment:sub(1, #text + 1), text .. " ")
    matches(desc.admin_comment:sub(#text + 2), "^sjp:skipped=[%a ]+;asked=[^;=:\n]+$")
    matches(harness.logged[#harness.logged], "^sjp: uid 1000: declined")
  end
end

harness.run(cases)
