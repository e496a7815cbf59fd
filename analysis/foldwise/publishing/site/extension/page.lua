-- Adds our scripts and styles, and the slots that the post-render hook fills with version and citation.
local inserts = dofile(quarto.utils.resolve_path("inserts.lua"))

local ICON = "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 9 9'%3E"
  .. "%3Cpath fill='%238d97a5' d='M0 0h4v4H0zM5 0h4v4H5zM0 5h4v4H0z'/%3E%3Cpath fill='%23d55e00' d='M5 5h4v4H5z'/%3E%3C/svg%3E"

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
  if not (doc.meta.website and doc.meta.website.favicon) then -- or browsers ask for one, and log an error
    quarto.doc.include_text("in-header", '<link rel="icon" href="' .. ICON .. '">')
  end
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
