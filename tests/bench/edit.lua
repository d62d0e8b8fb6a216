-- For wrk: each request moves one of the first N rows, where N is the argument.
local rows

function init(arguments)
  rows = tonumber(arguments[1])
end

function request()
  local feature = '{"type":"Feature","geometry":{"type":"Point","coordinates":[%.6f,%.6f]},"properties":{"name":"Edited"}}'
  local path = "/collections/sample/items/" .. math.random(0, rows - 1)
  return wrk.format("PUT", path, nil, feature:format(math.random(), math.random()))
end
