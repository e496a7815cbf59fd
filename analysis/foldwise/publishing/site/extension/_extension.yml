title: foldwise
quarto-required: ">=1.9.0"
contributes:
  shortcodes:
    - shortcodes.lua
