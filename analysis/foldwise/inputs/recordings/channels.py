"""Tells EEG from other signals, and gives one electrode one name across files."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from foldwise.errors import FoldwiseError, did_you_mean
from foldwise.inputs.features import LeftOut
from foldwise.inputs.recipe import Recipe

_BRAIN_TYPES = ("eeg", "ecog", "seeg", "dbs")
# Most formats have no channel types, so MNE calls these EEG.
_OTHER_SIGNAL = re.compile(
    r"ecg|ekg|eog|emg|^(exg|erg|gsr|eda|ppg|resp|pleth?|pulse|spo2|sao2|temp(?!or)|photic|status|trig|marker"
    r"|event|acc|gyro|aux|misc|chin|snore|airflow|thor|abdo|counter|battery|time)"
    r"|^(loc|roc|hr|ibi|[hv]eo|dc\d+)\b",
    re.IGNORECASE,
)
# The electrodes nearest the eyes, in the 10-20 system and its extensions.
_FRONTAL = re.compile(r"(fp|af|afp|f)(z|\d+h?)|ft(9|10)|nz|[lr]?[is]o\d?")


def is_frontal(name: str) -> bool:
    """A bipolar channel counts by its first electrode."""
    return bool(_FRONTAL.fullmatch(re.split(r"[-: ]", channel_key(name))[0]))


def repeated_names(names: Sequence[str]) -> dict[str, list[int]]:
    """The places of the channels that share each name. MNE has numbered them: Cz-0, Cz-1."""
    alike: dict[str, list[int]] = {}
    for place, name in enumerate(names):
        base, _, number = name.rpartition("-")
        if number == str(len(alike.get(base, ()))):
            alike.setdefault(base, []).append(place)
    return {plain_name(base): places for base, places in alike.items() if base and len(places) > 1}


def plain_name(name: str) -> str:
    """'EEG Fp1', 'Fp1.' and 'Fp1-REF' are all 'Fp1'."""
    return re.sub(r"^EEG[ _:-]+|-REF$", "", name.strip(" .\0"), flags=re.IGNORECASE) or name


def channel_key(name: str) -> str:
    return plain_name(name).casefold()


def choose_channels(
    info: Any, recording: str, recipe: Recipe, unfit: Mapping[int, str]
) -> tuple[dict[int, str], list[LeftOut]]:
    """The index and plain name of each channel to use, and the rest with their reasons.

    `unfit` gives the reasons that only the file or its sidecar can tell.
    """
    asked = [channel_key(name) for name in recipe.channels or ()]
    present = [channel_key(name) for name in info.ch_names]
    for name in recipe.channels or ():
        if channel_key(name) not in present:
            offer = did_you_mean(name, map(plain_name, info.ch_names))
            raise FoldwiseError(f"'{recording}' has no channel '{name}'. {offer}")
    chosen, left_out = {}, []
    for index, (name, kind) in enumerate(zip(info.ch_names, info.get_channel_types(), strict=True)):
        key = present[index]
        if asked and key not in asked:
            reason = "not among the channels asked for"
        elif not asked and (kind not in _BRAIN_TYPES or _OTHER_SIGNAL.search(key)):
            reason = "not EEG"
        elif name in info["bads"]:
            reason = "marked as bad"
        elif present.index(key) < index:
            reason = "a second channel of the same name"
        else:
            reason = unfit.get(index, "")
        if reason:
            left_out.append(LeftOut("channel", recording, plain_name(name), reason))
        else:
            chosen[index] = plain_name(name)
    if asked:
        chosen = dict(sorted(chosen.items(), key=lambda item: asked.index(present[item[0]])))
    return chosen, left_out
