-- The one filter that a site names. It enters ours at the two stages of Quarto's work where they belong.
if quarto.has_foldwise_filter then return {} end
for _, stage in ipairs({ { "pre-ast", "conditions.lua" }, { "post-quarto", "document.lua" } }) do
  local filter = { at = stage[1], type = "lua", path = quarto.utils.resolve_path(stage[2]) }
  table.insert(_G.param("quarto-filters").entryPoints, filter)
end
quarto.has_foldwise_filter = true -- for the shortcodes, whose tokens would otherwise be published

return {}
