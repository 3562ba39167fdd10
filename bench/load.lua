-- For wrk. Each argument is a file with a whole request, and each request sent is one of them, drawn at random.
local requests = {}

local threads = 0
function setup(thread)
  threads = threads + 1
  thread:set("seed", threads)
end

function init(files)
  math.randomseed(seed)
  for index, file in ipairs(files) do
    requests[index] = io.open(file, "rb"):read("*a")
  end
  -- Without a function of this name, wrk formats its request once and never calls Lua again.
  if #requests == 1 then
    request = nil
    wrk.format = function() return requests[1] end
  end
end

function request()
  return requests[math.random(#requests)]
end

function done(summary, latency)
  local errors = summary.errors
  print(string.format('{"rate":%f,"p50":%f,"p99":%f,"failed":%d}',
    summary.requests / summary.duration * 1e6, latency:percentile(50), latency:percentile(99),
    errors.connect + errors.read + errors.write + errors.status + errors.timeout))
end
