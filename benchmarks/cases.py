"""Every benchmark, by the table of docs/performance.md that shows it."""

from benchmarks import brains, commands, eeg, first_figure, library, site, tables, untuned, write_ups

TABLES = {
    "paths": [
        *brains.CASES,
        *library.CASES,
        *eeg.CASES,
        write_ups.CASE,
        *site.CASES,
        first_figure.CASE,
        commands.HELP,
    ],
    "untuned": [*untuned.CASES, *eeg.UNTUNED, *tables.CASES],
    "commands": [*commands.AUDITS, *commands.AUTHORING, *site.COMMANDS],
}
# Each takes about a minute or more, so they run only by name or with --all.
LONGEST = (
    "permutation-4999",
    "recordings-720",
    "table-xlsx",
    "audit-wide",
    "audit-long",
    "render-cold",
    "render-20-versions",
    "render-100-posts",
    "render-jupyter",
)
