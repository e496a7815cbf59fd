-- val, tbl, fig and code leave a token. inserts.lua fills it in, once it is known to be shown, and where.
local function require_filter()
  if quarto.has_foldwise_filter then return end
  io.stderr:write("foldwise: This site does not name foldwise's filter. Run `foldwise init .` in its folder to add it.\n")
  os.exit(1)
end

local function token(kind)
  return function(args, kwargs)
    require_filter()
    local odd = #args ~= 1
    for name in pairs(kwargs) do odd = odd or name ~= "post" end
    local parts = { kind, pandoc.utils.stringify(args[1] or ""), pandoc.utils.stringify(kwargs.post), odd and "odd" or "" }
    return pandoc.Str("\u{E000}" .. table.concat(parts, "|") .. "\u{E001}")
  end
end

return { val = token("val"), tbl = token("tbl"), fig = token("fig"), code = token("code") }
