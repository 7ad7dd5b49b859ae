-- The hook's part in lending. In the table "lending", the QOS normal has its twin.
local harness = require("harness")
local equal, record = harness.equal, harness.record

local REFUSED, INVALID_QOS = 2020, 2066

local function lent(fields)
  return record({
    job_id = 7, job_state = 0, array_job_id = 0, array_task_id = 4294967294, partition = "a", qos = "flex-normal",
    admin_comment = "sjp:qos=normal>flex-normal;unlent=a,b;at=5",
  }, fields)
end

local function loan_at(time)
  return record({ qos = "flex-normal",
    admin_comment = "sjp:qos=normal>flex-normal;at=" .. time .. ";expect=flex|a|normal|" })
end

local cases = {}

function cases.nobody_can_ask_for_a_twin()
  local desc = record({ qos = "high,FLEX-normal" })
  equal(select(2, harness.load("lending").place(desc, 1000)), "refused")
  equal(desc.qos, "refused by sjp")
  harness.matches(harness.logged[1], "only lent")
  equal(harness.load("lending").modify(record({ qos = "flex-normal" }), lent({ qos = "normal" }), 1000), INVALID_QOS)
  equal(harness.load("lending").modify(record({ qos = "high" }), lent({ qos = "normal" }), 1000), 0)
end

function cases.a_persons_update_ends_a_loan_that_has_not_started()
  local desc = record({ min_cpus = 64 })
  equal(harness.load("missing").modify(desc, lent(), 1000), 0)
  equal(desc.qos .. " " .. desc.partition, "normal a,b")

  desc = record({ qos = "high", partition = "c" })
  harness.load("missing").modify(desc, lent(), 1000)
  equal(desc.qos .. " " .. desc.partition, "high c")

  desc = record({ name = "x" })
  harness.load("missing").modify(desc, lent({ job_state = 1 }), 1000)
  equal(desc.qos, nil)
end

function cases.the_end_of_one_tasks_loan_changes_no_other_task()
  local sjp, desc = harness.load("missing"), record({ name = "x" })
  sjp.modify(desc, lent({ array_job_id = 6, array_task_id = 1 }), 1000)
  sjp.modify(desc, lent({ array_job_id = 6, array_task_id = 2, job_state = 1 }), 1000)
  equal(desc.qos or desc.partition, nil)
end

function cases.no_loan_goes_to_a_job_that_was_changed_since_it_was_weighed()
  local sjp, capped = harness.load("missing"), lent({ qos = "normal", admin_comment = false })
  equal(sjp.modify(loan_at(os.time() - 5), capped, 0), 0)
  sjp.modify(record({ min_cpus = 64 }), capped, 1000)
  equal(sjp.modify(loan_at(os.time() - 5), capped, 0), REFUSED)
  equal(sjp.modify(loan_at(os.time() + 1), capped, 0), 0)
end

function cases.the_guard_runs_in_a_script_that_never_calls_it()
  local sjp = harness.load("missing")
  function slurm_job_submit(desc, _, uid) sjp.place(desc, uid) end
  function slurm_job_modify(desc) return desc.name == "forbidden" and 1 or 0 end
  slurm_job_submit(record({}), {}, 1000)
  local desc = record({ min_cpus = 64 })
  equal(slurm_job_modify(desc, lent(), {}, 1000), 0)
  equal(desc.qos, "normal")
  equal(slurm_job_modify(record({ name = "forbidden" }), lent(), {}, 1000), 1)
end

harness.run(cases)
