-- Hands the finished document to the checks, fills it in, and adds our scripts and styles.
local workspace = dofile(quarto.utils.resolve_path("workspace.lua"))
local fill = dofile(quarto.utils.resolve_path("inserts.lua"))
local stringify = pandoc.utils.stringify

local SHOWN_FIELDS = { "title", "pagetitle", "subtitle", "description", "abstract", "image-alt" }
local ICON = "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 9 9'%3E"
  .. "%3Cpath fill='%238d97a5' d='M0 0h4v4H0zM5 0h4v4H5zM0 5h4v4H0z'/%3E%3Cpath fill='%23d55e00' d='M5 5h4v4H5z'/%3E%3C/svg%3E"

local function as_html(doc)
  local parts = pandoc.Blocks({})
  for _, name in ipairs(SHOWN_FIELDS) do
    local field = pandoc.utils.type(doc.meta[name]) == "Inlines" and pandoc.Plain(doc.meta[name]) or doc.meta[name]
    if field then parts:insert(pandoc.Div(field, { ["data-part"] = "field" })) end
  end
  parts:insert(pandoc.Div(doc.blocks, { ["data-part"] = "body" }))
  -- As an attribute, an image's caption would lose its marks.
  parts = parts:walk({ Image = function(image) return pandoc.Span(image.caption, image.attr) end })
  return pandoc.write(pandoc.Pandoc(parts), "html", { html_math_method = "mathjax", wrap_text = "none" })
end

local function texts(setting)
  return (pandoc.utils.type(setting) == "List" and setting or pandoc.List({ setting })):map(stringify)
end

local function unknown_citations(doc)
  local cited, known = pandoc.List(), { ["*"] = true }
  doc:walk({ Cite = function(cite) cited:extend(cite.citations:map(function(each) return each.id end)) end })
  for _, reference in ipairs(#cited > 0 and pandoc.utils.references(doc) or {}) do known[reference.id] = true end
  return cited:filter(function(id) return not known[id] end)
end

local function filled_in(doc)
  local filled, asked = fill(doc, workspace)
  local lacking = pandoc.List()
  for _, ask in ipairs(asked) do
    if ask.post and not workspace.inserts(ask.post) and not lacking:includes(ask.post) then lacking:insert(ask.post) end
  end
  if #lacking == 0 or workspace.site.alone then return filled, asked end
  workspace.run_studies(lacking)
  return fill(doc, workspace)
end

local function add_to_html(doc, asked, uses_foldwise)
  local borrowed = asked:filter(function(ask) return ask.post and ask.post ~= workspace.own end)
  if #borrowed > 0 then -- so that a later render can tell whether this page is out of date
    local values = borrowed:map(function(ask) return pandoc.List({ ask.post, ask.key, pandoc.utils.sha1(ask.shown) }) end)
    local record = quarto.base64.encode(pandoc.json.encode({ page = workspace.page, values = values }))
    quarto.doc.include_text("in-header", '<meta name="foldwise:borrowed" content="' .. record .. '">')
  end
  if not (uses_foldwise or workspace.site.everywhere) then return end
  quarto.doc.add_html_dependency({
    name = "foldwise",
    version = "1",
    stylesheets = { "foldwise.css" },
    scripts = { { path = "figures.js", attribs = { defer = "" } }, { path = "values.js", attribs = { defer = "" } } },
  })
  if workspace.site.needs_icon then -- or browsers ask for one, and log an error
    quarto.doc.include_text("in-header", '<link rel="icon" href="' .. ICON .. '">')
  end
  if workspace.own or workspace.site.released[workspace.page] then -- filled with version and citation after the render
    doc.blocks:insert(1, pandoc.RawBlock("html", '<div data-foldwise-slot="top"></div>'))
    doc.blocks:insert(pandoc.RawBlock("html", '<div data-foldwise-slot="bottom"></div>'))
  end
end

function Pandoc(doc)
  local filled, asked = filled_in(doc)
  local html, wish = as_html(doc), doc.meta["check-numbers"]
  local uses_foldwise = workspace.own ~= false or wish == true or workspace.site.front_page == workspace.page
    or asked:find_if(function(ask) return not ask.listed end) ~= nil or html:find(' data-claim="', 1, true) ~= nil
  if uses_foldwise or #asked > 0 or workspace.site.released[workspace.page] then
    workspace.write("documents/" .. pandoc.utils.sha1(workspace.output), {
      page = workspace.page, output = workspace.output, html = html, asked = asked,
      is_checked = uses_foldwise, check_numbers = uses_foldwise and wish ~= false,
      unknown_citations = uses_foldwise and unknown_citations(doc) or pandoc.List(),
      literals = texts(doc.meta.literals), resources = texts(doc.meta.resources),
    })
  end
  if quarto.doc.is_format("html") then add_to_html(filled, asked, uses_foldwise or workspace.site.released[workspace.page]) end
  return filled
end
