local harness = require("harness")
local equal = harness.equal

local REFUSED = 2020
local PINNED, RELEASED = "5% sjp:pin=n1;from=a,b", "5% sjp:released=n1;from=a,b"

local function queued(fields)
  return harness.record({
    job_id = 7, job_state = 0, array_job_id = 0, array_task_id = 4294967294,
    partition = "b,a", qos = "normal", admin_comment = PINNED,
  }, fields)
end

-- As sjpd sends it, having seen `queued()`.
local function ours(kind, fields)
  return harness.record({
    admin_comment = RELEASED .. ";expect=" .. kind .. "|a,b|normal|5%25 sjp%3Apin%3Dn1%3Bfrom%3Da,b",
  }, fields)
end

local function persons(fields)
  return harness.record({}, fields)
end

local cases = {}

function cases.our_update_passes_and_loses_its_expectation()
  local sjp = harness.load("missing")
  for _, job_rec in ipairs({ queued(), queued({ qos = false }), queued({ admin_comment = PINNED .. ";expect=x" }) }) do
    local desc = ours("move", { partition = "c" })
    equal(sjp.modify(desc, job_rec, 0), 0)
    equal(desc.admin_comment, RELEASED)
  end
end

function cases.a_job_that_started_or_changed_refuses_it()
  local sjp = harness.load("missing")
  for _, change in ipairs({
    { job_state = 1 }, { job_state = 0x4001 }, { job_state = false }, { partition = "a" }, { qos = "high" },
    { admin_comment = RELEASED }, { admin_comment = false },
  }) do
    equal(sjp.modify(ours("release", { req_nodes = "" }), queued(change), 0), REFUSED)
  end
end

function cases.nobody_elses_update_is_refused_or_gains_a_comment()
  local sjp = harness.load("missing")
  for _, fields in ipairs({ { time_limit = 5 }, { partition = "a,b" }, { comment = "x;expect=move|||" } }) do
    local desc = persons(fields)
    equal(sjp.modify(desc, queued(), 1000), 0)
    equal(desc.admin_comment or desc.req_nodes, nil)
  end
  equal(sjp.modify(persons({ partition = "c" }), nil, 1000), 0)
  equal(sjp.modify(ours("move", { partition = "c" }), queued(), 0), 0)
end

function cases.a_persons_partitions_take_our_pin_off_and_end_our_moves()
  local sjp = harness.load("missing")
  local desc = persons({ partition = "c" })
  equal(sjp.modify(desc, queued(), 1000), 0)
  equal(desc.req_nodes, ",")
  for _, kind in ipairs({ "move", "widen", "undo" }) do
    equal(sjp.modify(ours(kind, { partition = "d" }), queued(), 0), REFUSED)
  end
  equal(sjp.modify(ours("release", { req_nodes = "" }), queued(), 0), 0)
  equal(sjp.modify(ours("move", { partition = "d" }), queued({ job_id = 8 }), 0), 0)
end

function cases.a_persons_own_nodes_are_never_taken_off()
  local sjp = harness.load("missing")
  local unpinned = persons({ partition = "c" })
  sjp.modify(unpinned, queued({ job_id = 8, admin_comment = "sjp:pin=n1 sjp:placed=a" }), 1000)
  equal(unpinned.req_nodes, nil)

  sjp.modify(persons({ req_nodes = "n2" }), queued(), 1000)
  equal(sjp.modify(ours("release", { req_nodes = "" }), queued(), 0), REFUSED)
  equal(sjp.modify(ours("touch"), queued(), 0), 0)
  local later = persons({ partition = "c" })
  sjp.modify(later, queued(), 1000)
  equal(later.req_nodes, nil)
end

function cases.a_change_to_an_array_holds_for_the_tasks_split_off_later()
  local sjp = harness.load("missing")
  sjp.modify(persons({ partition = "c" }), queued({ array_job_id = 7 }), 1000)
  sjp.modify(persons({ partition = "c" }), queued({ job_id = 21, array_job_id = 20, array_task_id = 1 }), 1000)
  local function move(array, task)
    local job_rec = queued({ job_id = 99, array_job_id = array, array_task_id = task })
    return sjp.modify(ours("move", { partition = "d" }), job_rec, 0)
  end
  equal(move(7, 3), REFUSED)
  equal(move(20, 1), REFUSED)
  equal(move(20, 2), 0)
end

function cases.a_qos_as_the_user_typed_it_is_the_one_in_use()
  for typed, verdict in pairs({ NORMAL = 0, ["high,Normal"] = 0, abnormal = REFUSED }) do
    local desc = ours("release")
    desc.admin_comment = desc.admin_comment:gsub("|normal|", "|" .. typed .. "|")
    equal(harness.load("missing").modify(desc, queued(), 0), verdict)
  end
end

function cases.a_new_comment_keeps_the_mark_of_each_task()
  local sjp = harness.load("missing")
  local desc = persons({ admin_comment = "ticket 7" })
  for _, mark in ipairs({ "sjp:pin=n1;from=a,b", "sjp:pin=n2", false }) do
    equal(sjp.modify(desc, queued({ admin_comment = mark and "old " .. mark }), 0), 0)
    equal(desc.admin_comment, "ticket 7" .. (mark and " " .. mark or ""))
  end
  desc = persons({ admin_comment = "" })
  sjp.modify(desc, queued(), 0)
  equal(desc.admin_comment, "sjp:pin=n1;from=a,b")
end

function cases.a_persons_nodes_bring_the_jobs_own_partitions_back()
  for mark, own in pairs({ ["pin=n1;from=a,b;in=a"] = "a,b", ["placed=a;was=c"] = "c", ["placed=b;was=c"] = false }) do
    for _, desc in ipairs({ persons({ req_nodes = "n2" }), persons({ exc_nodes = "n2" }) }) do
      harness.load("missing").modify(desc, queued({ partition = "a", admin_comment = "sjp:" .. mark }), 1000)
      equal(desc.partition, own or nil)
    end
  end
end

function cases.a_release_adds_no_partition_of_ours_to_a_job_that_a_person_changed()
  local function released_to(changed)
    local sjp = harness.load("missing")
    local job_rec = queued({ partition = "a", admin_comment = "sjp:pin=n1;from=a,b,c;in=a;was=a,b" })
    if changed then sjp.modify(persons({ exc_nodes = "n2" }), job_rec, 1000) end
    local desc = harness.record({ partition = "a,b,c", req_nodes = "",
      admin_comment = "sjp:released=n1;expect=release|a|normal|sjp%3Apin%3Dn1%3Bfrom%3Da,b,c%3Bin%3Da%3Bwas%3Da,b" })
    equal(sjp.modify(desc, job_rec, 0), 0)
    return desc.partition
  end
  equal(released_to(false), "a,b,c")
  equal(released_to(true), "a,b")
end

function cases.the_memory_of_changes_is_bounded()
  local sjp = harness.load("missing")
  for id = 1, 40001 do sjp.modify({ req_nodes = "n2" }, { job_id = id }, 1000) end
  equal(sjp.modify(ours("move", { partition = "d" }), queued({ job_id = 20001 }), 0), REFUSED)
  equal(sjp.modify(ours("move", { partition = "d" }), queued({ job_id = 20000 }), 0), 0)
end

harness.run(cases)
