-- Adds our scripts and styles, and the slots that the post-render hook fills with version and citation.
local inserts = dofile(quarto.utils.resolve_path("inserts.lua"))

local function slot(name)
  return pandoc.RawBlock("html", '<div data-foldwise-slot="' .. name .. '"></div>')
end

function Pandoc(doc)
  if not quarto.doc.is_format("html") then return nil end
  quarto.doc.add_html_dependency({
    name = "foldwise",
    version = "1",
    stylesheets = { "foldwise.css" },
    scripts = { { path = "figures.js", attribs = { defer = "" } }, { path = "values.js", attribs = { defer = "" } } },
  })
  local page = inserts.own()
  if page and page.error then -- only under preview, where a problem is shown in place of the page
    local problem = pandoc.CodeBlock(page.error, pandoc.Attr("", { "fw-error" }, { shortcodes = "false" }))
    doc.blocks = pandoc.Blocks({ pandoc.Para(pandoc.Strong("This post cannot be published yet.")), problem })
  elseif page and not page.skipped then
    doc.blocks:insert(1, slot("top"))
    doc.blocks:insert(slot("bottom"))
  end
  return doc
end
