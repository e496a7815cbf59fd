-- Reads what the pre-render hook stored for a page.
local M = {}
local loaded = {}

function M.of(folder)
  if loaded[folder] == nil then
    local file = io.open(pandoc.path.join({ quarto.project.directory, ".foldwise", "inserts", folder .. ".json" }), "rb")
    loaded[folder] = file and pandoc.json.decode(file:read("a"), false) or false
    if file then file:close() end
  end
  return loaded[folder] or nil
end

-- Values of other posts' titles, for sidebars and listings.
function M.titles()
  return M.of("../titles") or {}
end

function M.own()
  local page = pandoc.path.make_relative(quarto.doc.input_file, quarto.project.directory)
  return pandoc.path.filename(page) == "index.qmd" and M.of(pandoc.path.directory(page)) or nil
end

return M
