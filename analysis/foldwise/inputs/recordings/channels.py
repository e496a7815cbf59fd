"""Tells EEG from other signals, and gives one electrode one name across files."""

import re
from collections.abc import Mapping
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


def plain_name(name: str) -> str:
    """'EEG Fp1', 'Fp1.' and 'Fp1-REF' are all 'Fp1'."""
    return re.sub(r"^EEG[ _:-]+|-REF$", "", name.strip(" ."), flags=re.IGNORECASE) or name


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
