"""Every benchmark, by the table of docs/performance.md that shows it."""

from benchmarks import brains, commands, eeg, first_figure, site, untuned, write_ups

TABLES = {
    "paths": [*brains.CASES, *eeg.CASES, write_ups.CASE, *site.CASES, first_figure.CASE, commands.HELP],
    "untuned": [*untuned.CASES, *eeg.UNTUNED],
    "commands": [*commands.AUDITS, *commands.AUTHORING, *site.COMMANDS],
}
# Each takes about a minute or more, so they run only by name or with --all.
LONGEST = (
    "permutation-4999",
    "recordings-720",
    "audit-wide",
    "audit-long",
    "render-cold",
    "render-20-versions",
    "render-20-posts",
)
