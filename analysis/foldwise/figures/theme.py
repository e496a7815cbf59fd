"""One look for all figures. The colours follow Okabe and Ito's colour-blind-safe palette."""

BLUE = "#0072b2"
ORANGE = "#d55e00"
GREEN = "#009e73"
PURPLE = "#b8609a"
SKY = "#56b4e8"
YELLOW = "#e69f00"
GREY = "#8d97a5"
PALE = "#ccd3dc"
INK = "#1f2733"
BAND = "rgba(0,114,178,0.16)"
SHADE = "rgba(141,151,165,0.16)"

TEST, TRAIN = ORANGE, PALE
LEAKY, HONEST = ORANGE, BLUE
# In pairs, dark then light, for categories that nest.
SERIES = (BLUE, SKY, ORANGE, YELLOW, GREEN, PURPLE, INK)
DISTINCT = (BLUE, ORANGE, GREEN, PURPLE, YELLOW, SKY)
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross", "x", "star")

# What each colour becomes on a dark page.
DARK = {
    BLUE: "#4a9fe0",
    ORANGE: "#f5873c",
    GREEN: "#35c79d",
    PURPLE: "#dc8fc0",
    SKY: "#b5e0fa",
    YELLOW: "#f5d669",
    GREY: "#7f8a9a",
    PALE: "#434d5c",
    INK: "#e6e9ee",
    BAND: "rgba(74,159,224,0.24)",
}
