# `quarto render --profile pdf` also makes a PDF of each post. It needs Kaleido and a browser.
format:
  html:
    format-links: false
  typst:
    papersize: a4
    margin: {x: 2.4cm, y: 2.4cm}
    fontsize: 10.5pt
    include-in-header:
      text: |
        #show figure.where(kind: "quarto-float-fig"): set figure(placement: auto)
    date-format: D MMMM YYYY
