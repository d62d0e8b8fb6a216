-- For wrk: asks in turn for each path in a file. Requests are formatted ahead of the run,
-- because wrk shares its cores with the service.
local requests = {}
local turn = 0

function init(args)
  for path in io.lines(args[1]) do
    requests[#requests + 1] = wrk.format("GET", path)
  end
end

function request()
  turn = turn % #requests + 1
  return requests[turn]
end
