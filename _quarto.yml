project:
  type: website
  pre-render: foldwise hook before
  post-render: foldwise hook after
  # Without its leading slash, a pattern sends Quarto through every folder, .venv included.
  render:
    - index.qmd
    - methods/index.qmd
    - /posts/**/*.qmd
    - /posts/*/index.ipynb
    - /posts/*/index.md

website:
  title: foldwise
  description: Honest model evaluation, with every number computed from the data.
  # The feed needs the site's address. The Pages workflow fills in the real one.
  site-url: https://site.example
  search: true
  navbar:
    right:
      - text: Posts
        href: index.qmd
      - text: Methods
        href: methods/index.qmd
      - text: RSS
        href: index.xml

publish-source: true

shortcodes:
  - _extensions/foldwise/shortcodes.lua
filters:
  - _extensions/foldwise/page.lua

format:
  html:
    theme:
      light: [default, _extensions/foldwise/theme.scss, _extensions/foldwise/light.scss]
      dark: [default, _extensions/foldwise/theme.scss, _extensions/foldwise/dark.scss]
    respect-user-color-scheme: true
    highlight-style: a11y
    html-math-method: mathml
    date-format: D MMMM YYYY
    toc: true
