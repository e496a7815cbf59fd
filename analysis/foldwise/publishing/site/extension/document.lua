-- Hands the finished document to the checks, fills it in, and adds our scripts and styles.
local workspace = dofile(quarto.utils.resolve_path("workspace.lua"))
local fill = dofile(quarto.utils.resolve_path("inserts.lua"))
local print_blocks = dofile(quarto.utils.resolve_path("print.lua"))
local stringify = pandoc.utils.stringify

local SHOWN_FIELDS = { "title", "pagetitle", "subtitle", "description", "abstract", "image-alt" }
local ICON = "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 9 9'%3E"
  .. "%3Cpath fill='%238d97a5' d='M0 0h4v4H0zM5 0h4v4H5zM0 5h4v4H0z'/%3E%3Cpath fill='%23d55e00' d='M5 5h4v4H5z'/%3E%3C/svg%3E"

-- Outside HTML, nothing tells the number that Quarto gave a heading from a typed one.
local function unnumbered(header)
  local _, at = header.content:find(pandoc.Str(header.attributes.number or ""))
  if at and FORMAT ~= "typst" and not quarto.doc.is_format("html") then header.content:remove(at) end
  return header
end

local function as_html(doc)
  local parts = pandoc.Blocks({})
  for _, name in ipairs(SHOWN_FIELDS) do
    local field = pandoc.utils.type(doc.meta[name]) == "Inlines" and pandoc.Plain(doc.meta[name]) or doc.meta[name]
    if field then parts:insert(pandoc.Div(field, { ["data-part"] = "field" })) end
  end
  parts:insert(pandoc.Div(doc.blocks, { ["data-part"] = "body" }))
  -- As an attribute, an image's caption would lose its marks.
  parts = parts:walk({ Image = function(image) return pandoc.Span(image.caption, image.attr) end, Header = unnumbered })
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

local function filled_in(page)
  local printed = not quarto.doc.is_format("html:js") and {} or nil
  local filled, asked = fill(page, workspace, printed)
  local lacking = pandoc.List()
  for _, ask in ipairs(asked) do
    if ask.post and not workspace.inserts(ask.post) and not lacking:includes(ask.post) then lacking:insert(ask.post) end
  end
  if #lacking > 0 and not workspace.site.alone then
    workspace.hook({ "studies", table.unpack(lacking) })
    filled, asked = fill(page, workspace, printed)
  end
  local exhibits = asked:filter(function(ask) return ask.found and (ask.kind == "tbl" or ask.kind == "fig") end)
  if printed and #exhibits > 0 then return fill(page, workspace, print_blocks(exhibits, workspace)) end
  return filled, asked
end

local function add_to_html(doc, page, asked, uses_foldwise)
  local borrowed = asked:filter(function(ask) return ask.post and ask.post ~= page.own end)
  if #borrowed > 0 then -- so that a later render can tell whether this page is out of date
    local values = borrowed:map(function(ask) return pandoc.List({ ask.post, ask.key, pandoc.utils.sha1(ask.shown) }) end)
    local record = quarto.base64.encode(pandoc.json.encode({ page = page.path, values = values }))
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
  if page.own or workspace.site.released[page.path] then -- filled with version and citation after the render
    doc.blocks:insert(1, pandoc.RawBlock("html", '<div data-foldwise-slot="top"></div>'))
    doc.blocks:insert(pandoc.RawBlock("html", '<div data-foldwise-slot="bottom"></div>'))
  end
end

-- Outside HTML, Quarto leaves a link to another page pointing at that page's source.
local function with_links_to_site(doc, page)
  return doc:walk({ Link = function(link)
    local stem, anchor = link.target:match("^([^:#]+)%.qmd(.*)$")
    if not stem then return nil end
    local folder = stem:find("^/") and "" or "/" .. page.path:gsub("[^/]*$", "")
    link.target = workspace.site.address .. folder .. stem .. ".html" .. anchor
    return link
  end })
end

-- A book that goes into one file keeps each chapter's front matter in a block of code.
local function front_matter(page)
  local block = page.blocks:find_if(function(each) return each.t == "CodeBlock" and each.classes:includes("quarto-title-block") end)
  return block and pandoc.read(block.text).meta or {}
end

local function finished(page, meta, number)
  local filled, asked = filled_in(page)
  local own = front_matter(page)
  local html, wish = as_html(number == 1 and page or { blocks = page.blocks, meta = own }), own["check-numbers"]
  if wish == nil then wish = meta["check-numbers"] end
  local is_released = workspace.site.released[page.path]
  local uses_foldwise = page.own ~= false or wish == true or workspace.site.front_page == page.path
    or asked:find_if(function(ask) return not ask.listed end) ~= nil or html:find(' data-claim="', 1, true) ~= nil
  if uses_foldwise or #asked > 0 or is_released then
    workspace.write("documents/" .. pandoc.utils.sha1(workspace.output .. number), {
      page = page.path, output = workspace.output, html = html, asked = asked,
      is_checked = uses_foldwise, check_numbers = uses_foldwise and wish ~= false,
      unknown_citations = uses_foldwise and unknown_citations(pandoc.Pandoc(page.blocks, meta)) or pandoc.List(),
      literals = texts(meta.literals) .. texts(own.literals), resources = texts(meta.resources),
    })
  end
  if quarto.doc.is_format("html:js") then add_to_html(filled, page, asked, uses_foldwise or is_released) end
  local is_on_its_own = uses_foldwise and workspace.site.address and not quarto.doc.is_format("html") and number == 1
  return is_on_its_own and with_links_to_site(filled, page) or filled
end

function Pandoc(doc)
  local whole
  for number, page in ipairs(workspace.pages_in(doc)) do
    local filled = finished(page, doc.meta, number)
    if whole then whole.blocks:extend(filled.blocks) else whole = filled end
  end
  return whole
end
