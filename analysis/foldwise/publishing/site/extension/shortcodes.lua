-- val, tbl, fig and code insert what Python made. Python has already checked the keys.
local inserts = dofile(quarto.utils.resolve_path("inserts.lua"))

local function find(kind, args, kwargs)
  local key, slug = pandoc.utils.stringify(args[1] or ""), pandoc.utils.stringify(kwargs.post or "")
  local page = inserts.own()
  if slug ~= "" then page = inserts.of("posts/" .. slug) or inserts.of(slug) end
  if page and page.skipped then return nil end
  local found = page and page[kind] and page[kind][key]
  found = found or (kind == "values" and (inserts.titles().values or {})[key])
  if not found and not inserts.titles().lenient then
    -- error() would only log.
    io.stderr:write(("foldwise: %s: No study made '%s' for this page. If it comes from a post's title or description, "
      .. "add post=SLUG to the shortcode there.\n"):format(quarto.doc.input_file, key))
    os.exit(1)
  end
  return found, key
end

local function block(kind)
  return function(args, kwargs) return pandoc.RawBlock("html", find(kind, args, kwargs) or "") end
end

return {
  -- pandoc.Str is never read again as Markdown, HTML or a shortcode.
  val = function(args, kwargs, _, _, context)
    local value, key = find("values", args, kwargs)
    if not value then return pandoc.Str("…") end
    if context == "text" or value.exact == "" then return pandoc.Str(value.text) end
    local attributes = { { "data-key", key }, { "data-exact", value.exact }, { "data-source", value.source } }
    return pandoc.Span(pandoc.Str(value.text), pandoc.Attr("", { "fw-value" }, attributes))
  end,
  tbl = block("tables"),
  fig = block("figures"),
  code = function(args, kwargs)
    local excerpt = find("excerpts", args, kwargs)
    if not excerpt then return pandoc.Str("…") end
    local code = pandoc.CodeBlock(excerpt.code, pandoc.Attr("", { "python" }, { shortcodes = "false" }))
    local label = pandoc.Span({}, pandoc.Attr("", { "fw-source" }, { { "data-source", excerpt.source } }))
    local origin = pandoc.Div(pandoc.Plain(label), pandoc.Attr("", { "fw-origin" }))
    return pandoc.Div({ code, origin }, pandoc.Attr("", { "fw-excerpt" }))
  end,
}
