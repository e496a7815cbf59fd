-- Tables and figures as Pandoc's own elements, for formats that run no scripts. site/paper.py lays them out.
local typst_rules = quarto.utils.resolve_path("print.typ")

local function table_blocks(shown)
  local function row(texts)
    return pandoc.List(texts):map(function(text)
      return { pandoc.Plain(FORMAT == "docx" and pandoc.RawInline("openxml", text) or pandoc.Inlines(text)) }
    end)
  end
  local simple = pandoc.SimpleTable({}, shown.aligns, shown.widths, row(shown.columns), pandoc.List(shown.rows):map(row))
  local whole = pandoc.utils.from_simple_table(simple)
  if FORMAT ~= "typst" then return pandoc.Blocks(whole) end
  return pandoc.Blocks({ pandoc.RawBlock("typst", shown.typst .. "["), whole, pandoc.RawBlock("typst", "]") })
end

local function figure_blocks(shown, workspace)
  if shown.typst then return pandoc.Blocks(pandoc.RawBlock("typst", shown.typst)) end
  local name = pandoc.path.filename(shown.file)
  pandoc.mediabag.insert(name, "image/png", workspace.bytes(shown.file))
  return pandoc.Blocks(pandoc.Para(pandoc.Image(shown.alt, name, "", { width = shown.width })))
end

return function(asked, workspace)
  if FORMAT == "typst" and typst_rules then quarto.doc.include_file("before-body", typst_rules) end
  typst_rules = nil
  local printed = {}
  local answers = pandoc.json.decode(workspace.hook({ "print" }, pandoc.json.encode({ format = FORMAT, asked = asked })), false)
  for number, ask in ipairs(asked) do
    printed[ask.kind .. " " .. ask.key] = (ask.kind == "tbl" and table_blocks or figure_blocks)(answers[number], workspace)
  end
  return printed
end
