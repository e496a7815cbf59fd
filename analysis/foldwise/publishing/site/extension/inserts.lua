-- Fills the shortcodes' tokens with what the studies made. Returns the page, and what was asked for.
-- In a format that runs no scripts, `printed` holds the blocks of each table and figure.
local TOKEN = "\u{E000}(%w+)|(.-)|(.-)|(%w*)\u{E001}"
local KINDS = { val = "values", tbl = "tables", fig = "figures", code = "excerpts" }
local ESCAPES = { ["&"] = "&amp;", ["<"] = "&lt;", [">"] = "&gt;", ['"'] = "&quot;", ["'"] = "&#39;" }

return function(page, workspace, printed)
  local asked, neighbours = pandoc.List(), {}
  -- Listings and navigation show other pages' titles. A value there belongs to the page that was last linked.
  local listed, linked = false, nil

  local function note_link(address)
    if listed and address:find("^[^#]") and not address:find("^%a+:") then linked = workspace.post_at(address) end
  end

  local function find(kind, key, slug, odd)
    local post = page.own
    if slug ~= "" and workspace.site.slugs then post = workspace.site.slugs[slug] or false
    elseif listed and linked ~= nil then post = linked end
    local found = ((workspace.inserts(post) or {})[KINDS[kind]] or {})[key]
    asked:insert({ kind = kind, key = key, slug = slug, odd = odd ~= "", post = post, listed = listed,
      found = found ~= nil, shown = found and kind == "val" and found.text .. " " .. found.exact or "" })
    return found
  end

  local function misplace() asked[#asked].misplaced = true end

  local function in_text(text, is_html)
    if not text:find("\u{E000}", 1, true) and not listed then return text end
    return (text:gsub("[^<]*<?", function(piece)
      note_link(piece:match('^a%s.-href="(.-)"') or "")
      return (piece:gsub(TOKEN, function(kind, ...)
        local written = (find(kind, ...) or {}).text or "…"
        if kind ~= "val" then misplace() end
        return is_html and written:gsub("[&<>\"']", ESCAPES) or written
      end))
    end))
  end

  local function blocks(kind, key, ...)
    local found = find(kind, key, ...)
    if not found then return pandoc.Blocks("…") end
    if kind ~= "code" and printed then return printed[kind .. " " .. key] or pandoc.Blocks("…") end
    if kind ~= "code" then return pandoc.Blocks(pandoc.RawBlock("html", found)) end
    local origin = pandoc.Span(printed and { pandoc.Emph(found.source) } or {}, { class = "fw-source", ["data-source"] = found.source })
    local code = pandoc.CodeBlock(found.code, { class = found.language or "python" })
    if FORMAT == "typst" then -- which would stretch the lines that wrap
      return pandoc.Blocks({ pandoc.RawBlock("typst", "#[#set par(justify: false); #set text(size: 0.8em)"), code, pandoc.Para(origin), pandoc.RawBlock("typst", "]") })
    end
    return pandoc.Blocks(pandoc.Div({ code, pandoc.Div(origin, { class = "fw-origin" }) }, { class = "fw-excerpt", ["data-excerpt"] = key }))
  end

  -- pandoc.Str is never read again as Markdown, HTML or a shortcode.
  local function inlines(kind, key, ...)
    if kind ~= "val" then
      local flat = pandoc.utils.blocks_to_inlines(blocks(kind, key, ...))
      if printed and kind == "tbl" then misplace() end
      return flat
    end
    local value = find(kind, key, ...)
    if not value then return { pandoc.Str("…") } end
    local attributes = { { "data-key", key }, { "data-exact", value.exact }, { "data-source", value.source } }
    local attr = value.exact == "" and pandoc.Attr("", { "fw-text" }, { attributes[1] }) or pandoc.Attr("", { "fw-value" }, attributes)
    return { pandoc.Span(pandoc.Str(value.text), attr) }
  end

  local filter = { traverse = "topdown" }

  function filter.Str(str)
    if not str.text:find("\u{E000}", 1, true) then return nil end
    local filled, rest = pandoc.Inlines({}), 1
    for start, kind, key, slug, odd, finish in str.text:gmatch("()" .. TOKEN .. "()") do
      filled:extend({ pandoc.Str(str.text:sub(rest, start - 1)) }):extend(inlines(kind, key, slug, odd))
      rest = finish
    end
    return filled .. { pandoc.Str(str.text:sub(rest)) }, false
  end

  function filter.Para(para)
    local text = #para.content == 1 and para.content[1].t == "Str" and para.content[1].text or ""
    if text:find("^" .. TOKEN .. "$") and text:match(TOKEN) ~= "val" then return blocks(text:match(TOKEN)), false end
  end

  function filter.Code(element)
    element.text = in_text(element.text, element.format == "html")
    return element
  end

  function filter.Div(element)
    if element.classes:includes("quarto-markdown-envelope-contents") then
      local id = quarto.base64.decode(element.attributes["render-id"] or "")
      listed, linked = true, nil
      note_link(id:match("sidebar:(/.-%.html)") or neighbours[id] or "")
      local filled = element.content:walk(filter)
      element.content, listed = filled, false
      return element, false
    end
    if element.attributes.index or element.attributes["data-index"] then linked = false end -- the next item of a listing
    for name, value in pairs(element.attributes) do element.attributes[name] = in_text(value) end
    if element.t == "Image" then element.src = in_text(element.src) end
    if element.t == "Link" then
      element.target = in_text(element.target)
      note_link(element.target)
    end
    return element
  end

  filter.Plain, filter.CodeBlock, filter.RawBlock, filter.RawInline = filter.Para, filter.Code, filter.Code, filter.Code
  filter.Span, filter.Header, filter.Link, filter.Image = filter.Div, filter.Div, filter.Div, filter.Div

  local function in_navigation(raw)
    for side, address in raw.text:gmatch('nav%-page%-(%a%a%a%a)%a*">%s*<a%s+href="(.-)"') do neighbours["quarto-int-" .. side] = address end
    listed, linked = true, nil
    raw, listed = filter.Code(raw), false
    return raw
  end

  local meta = pandoc.Pandoc({}, page.meta):walk({ RawBlock = in_navigation }):walk(filter).meta
  return pandoc.Pandoc(page.blocks:walk(filter), meta), asked
end
