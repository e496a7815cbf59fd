name: Pages

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages-${{ github.ref }}

jobs:
  build:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pages: read
    steps:
      - uses: actions/checkout@v7
        with:
          # With its history, so that a version's numbers can link to the code as it then was.
          fetch-depth: 0
      - uses: actions/setup-python@v7
        with:
          # The Python that made this site, on which the versions in requirements.txt are known to install.
          python-version: "PYTHON_VERSION"
          cache: pip
      - uses: quarto-dev/quarto-actions/setup@v2
        with:
          version: 1.9.38
      - name: Install foldwise and the libraries
        run: |
          if ! pip install -r requirements.txt; then
            echo "::error file=requirements.txt::pip could not install requirements.txt, and says why above. If it cannot get foldwise, note that foldwise is not on PyPI: its line must give a public address, or a wheel in this repository."
            exit 1
          fi
          if ! command -v foldwise; then
            echo "::error file=requirements.txt::requirements.txt does not say where to get foldwise. Add a line such as 'foldwise @ git+https://HOST/OWNER/foldwise@COMMIT', or commit its wheel and add that file's path."
            exit 1
          fi
      - run: npm install
      - id: pages
        if: github.event_name != 'pull_request'
        uses: actions/configure-pages@v6
      - name: Tell Quarto the site's address
        if: github.event_name != 'pull_request'
        env:
          SITE_URL: ${{ steps.pages.outputs.base_url }}
        run: |
          printf 'website:\n  site-url: "%s"\n' "$SITE_URL" > _quarto-pages.yml
          echo QUARTO_PROFILE=pages >> "$GITHUB_ENV"
      - run: quarto render
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _site

  deploy:
    if: github.event_name != 'pull_request'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
