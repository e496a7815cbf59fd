-- Reads and writes the folder that this render shares with foldwise's hooks.
local M = {}
local root = quarto.project.directory or "."
local folder = os.getenv("FOLDWISE_WORKSPACE") or pandoc.path.join({ root, ".foldwise", "render" })
local loaded = {}

local function read(name)
  local file = not loaded[name] and io.open(pandoc.path.join({ folder, name .. ".json" }), "rb")
  if file then
    loaded[name] = pandoc.json.decode(file:read("a"), false)
    file:close()
  end
  return loaded[name]
end

function M.write(name, content)
  local file = assert(io.open(pandoc.path.join({ folder, name .. ".json" }), "wb"))
  file:write(pandoc.json.encode(content))
  file:close()
end

M.site = read("site")
if not M.site then
  io.stderr:write("foldwise: This site is not set up for foldwise. Run `foldwise init .` in its folder.\n")
  os.exit(1) -- error() would only log
end

function M.inserts(post) return post and read("inserts/" .. post) end

function M.run_studies(posts)
  pandoc.pipe(M.site.python, pandoc.List({ "-P", "-m", "foldwise", "hook", "studies" }) .. posts, "")
end

-- The post of a page, given by a link that starts at the top of the site. False if it has no study.
function M.post_at(path)
  local stem = path:gsub("^[./]*/", ""):gsub("[#?].*", ""):gsub("%.%w+$", "")
  return M.site.pages[stem] or stem:find("/") and M.site.pages[(stem:gsub("[^/]*$", "index"))] or false
end

-- Counted back from the file, since Quarto may have come to the site through a link.
local _, depth = (quarto.project.offset or "."):gsub("%.%.", "")
local parts = pandoc.path.split(quarto.doc.input_file)
M.page = table.concat(parts, "/", #parts - depth)
M.output = M.page:gsub("[^/]*$", "") .. pandoc.path.filename(quarto.doc.output_file)
M.own = M.site.pages[(M.page:gsub("%.%w+$", ""))] or false

return M
