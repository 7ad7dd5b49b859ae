-- Stands in for slurmctld's Lua plugin. The arguments are the hook's folder and a scratch folder.
local harness = { hook_folder = arg[1], scratch = arg[2], logged = {} }

local function record(...)
  harness.logged[#harness.logged + 1] = string.format(...)
end
_G.slurm = { log_info = record, log_error = record, log_user = record }

function harness.load(table_name, folder)
  local sjp = dofile((folder or harness.hook_folder) .. "/sjp.lua")
  sjp.config.table_path = harness.scratch .. "/" .. table_name
  sjp.config.disable_path = harness.scratch .. "/disable"
  harness.logged = {}
  return sjp
end

-- As in Slurm, the fields hide behind a metatable, and assigning an empty text leaves nil.
function harness.record(defaults, fields)
  local values = {}
  for _, layer in ipairs({ defaults, fields or {} }) do
    for name, value in pairs(layer) do values[name] = value or nil end
  end
  return setmetatable({}, {
    __index = values,
    __newindex = function(_, name, value) values[name] = value ~= "" and value or nil end,
  })
end

function harness.equal(got, wanted)
  if got ~= wanted then error("got " .. tostring(got) .. ", not " .. tostring(wanted), 2) end
end

function harness.matches(got, pattern)
  if not (got or ""):find(pattern) then error(tostring(got) .. " lacks " .. pattern, 2) end
end

function harness.run(cases)
  local failed = false
  for name, case in pairs(cases) do
    local ok, fault = pcall(case)
    if not ok then
      print(_VERSION .. ": " .. name .. ": " .. fault)
      failed = true
    end
  end
  os.exit((failed or not next(cases)) and 1 or 0)
end

return harness
