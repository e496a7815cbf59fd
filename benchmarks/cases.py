"""Every benchmark, by the table of docs/performance.md that shows it."""

from benchmarks import brains, commands, eeg, site, untuned, write_ups

TABLES = {
    "paths": [*brains.CASES, *eeg.CASES, write_ups.CASE, *site.CASES, commands.HELP],
    "untuned": [*untuned.CASES, *eeg.UNTUNED],
    "commands": [*commands.AUDITS, *commands.AUTHORING, *site.COMMANDS],
}
