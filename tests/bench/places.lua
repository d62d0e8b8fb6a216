-- For osm2pgsql: every tagged node. postgis_peer.py orders and indexes the table afterwards.
local nodes = osm2pgsql.define_table({
  name = "nodes",
  ids = { type = "node", id_column = "id" },
  columns = {
    { column = "names", type = "text" },
    { column = "tags", type = "jsonb" },
    { column = "geom", type = "point", projection = 4326 },
  },
  cluster = "no",
  indexes = {},
})

function osm2pgsql.process_node(node)
  local names = {}
  for key, value in pairs(node.tags) do
    if key == "name" or key == "alt_name" or key == "brand" or key:sub(1, 5) == "name:" then
      names[#names + 1] = value
    end
  end
  nodes:insert({
    names = names[1] and table.concat(names, "\n"),
    tags = node.tags,
    geom = node:as_point(),
  })
end
