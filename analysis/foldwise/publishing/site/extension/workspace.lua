-- Reads and writes the folder that this render shares with foldwise's hooks.
local M = {}
local root = quarto.project.directory or "."
local folder = os.getenv("FOLDWISE_WORKSPACE") or pandoc.path.join({ root, ".foldwise", "render" })
local loaded = {}

function M.bytes(path)
  local file = io.open(path, "rb")
  if not file then return nil end
  local content = file:read("a")
  file:close()
  return content
end

local function read(name)
  local text = not loaded[name] and M.bytes(pandoc.path.join({ folder, name .. ".json" }))
  if text then loaded[name] = pandoc.json.decode(text, false) end
  return loaded[name]
end

function M.write(name, content)
  local file = assert(io.open(pandoc.path.join({ folder, name .. ".json" }), "wb"))
  file:write(pandoc.json.encode(content))
  file:close()
end

M.site = read("site")
if not M.site or M.site.is_over then
  io.stderr:write("foldwise: This site does not run foldwise's hooks. Run `foldwise init .` in its folder to add them.\n")
  os.exit(1) -- error() would only log
end

function M.inserts(post) return post and read("inserts/" .. post) end

-- Runs `foldwise hook`, which gives its own message if it fails.
function M.hook(arguments, input)
  local succeeded, output = pcall(pandoc.pipe, M.site.python, pandoc.List({ "-P", "-m", "foldwise", "hook" }) .. arguments, input or "")
  return succeeded and output or os.exit(1)
end

-- The post of a page, given by a link that starts at the top of the site. False if it has no study.
function M.post_at(path)
  local stem = path:gsub("^[./]*/", ""):gsub("[#?].*", ""):gsub("%.%w+$", "")
  return M.site.pages[stem] or stem:find("/") and M.site.pages[(stem:gsub("[^/]*$", "index"))] or false
end

-- Counted back from the file, since Quarto may have come to the site through a link.
local _, depth = (quarto.project.offset or "."):gsub("%.%.", "")
local parts = pandoc.path.split(quarto.doc.input_file)
local input = table.concat(parts, "/", #parts - depth)
M.output = input:gsub("[^/]*$", "") .. pandoc.path.filename(quarto.doc.output_file)

local function page_at(path, meta)
  return { path = path, own = M.site.pages[(path:gsub("%.%w+$", ""))] or false, blocks = pandoc.Blocks({}), meta = meta }
end

local function chapter_begun_by(block)
  local mark = block.t == "Div" and block.classes:includes("quarto-book-part") and block.content[2] or block
  local code = mark.t == "RawBlock" and mark.text:match("^<!%-%- quarto%-file%-metadata: (%S+) %-%->$")
  local file = code and pandoc.json.decode(quarto.base64.decode(code), false).bookItemFile
  return file and pandoc.path.normalize(file):gsub("\\", "/"):gsub("^%./", "")
end

-- The document as the author's pages. There is one, unless a whole book is going into one file.
function M.pages_in(doc)
  local pages = pandoc.List({ page_at(input, doc.meta) })
  for _, block in ipairs(doc.blocks) do
    local chapter = _G.param("single-file-book") and chapter_begun_by(block)
    if chapter then pages:insert(page_at(chapter, pandoc.Meta({}))) end
    pages[#pages].blocks:insert(block)
  end
  if pages[2] then pages[1].own = false end -- only the book's title page is left in it
  return pages
end

return M
