-- Drops what is marked when="claim" or unless="claim", as the study decides.
local workspace = dofile(quarto.utils.resolve_path("workspace.lua"))

local own

local function holds(key)
  local claim = ((workspace.inserts(own) or {}).claims or {})[key]
  return claim and claim.holds
end

local function conditional(element)
  local attributes = element.attributes
  local when, unless, claim = attributes.when, attributes.unless, attributes.claim
  if (when and not holds(when)) or (unless and holds(unless)) then return {} end
  attributes.when, attributes.unless = nil, nil
  local is_bare = element.identifier == "" and #element.classes == 0
  if (when or unless) and is_bare and #attributes == 0 then return element.content end
  -- Quarto takes callouts and figures apart, and the checks would not see their attributes.
  if claim and element.t == "Div" and not is_bare then
    attributes.claim = nil
    return pandoc.Div(element, { claim = claim })
  end
  return element
end

function Pandoc(doc)
  local pages, blocks, filter = workspace.pages_in(doc), pandoc.Blocks({}), { Div = conditional, Span = conditional }
  if not pages:find_if(function(page) return page.own end) then return nil end
  for number, page in ipairs(pages) do
    own = page.own
    local kept = own and pandoc.Pandoc(page.blocks, page.meta):walk(filter) or page
    blocks:extend(kept.blocks)
    if number == 1 then doc.meta = kept.meta end
  end
  return pandoc.Pandoc(blocks, doc.meta)
end
