"""Two questions that only recordings raise: would the waveform do better, and is it the eyes?"""

from dataclasses import dataclass, field, replace

from foldwise.auditing.case import Case
from foldwise.auditing.checks import no_signal
from foldwise.auditing.data.dataset import Dataset
from foldwise.auditing.design import ladder
from foldwise.auditing.design.effort import Effort
from foldwise.auditing.finding import Alternative, Finding, Names, Sentence, ends
from foldwise.evaluation.predictions import Predictions

# The waveform is a second try at finding a signal, so it must pass at half the usual level.
SECOND_LEVEL = no_signal.LEVEL / 2
# The share of the lead over guessing that the frontal channels must reach by themselves.
CARRIED = 0.9


@dataclass
class Further:
    """`case` is the one to report, which has the waveform as its features where only that shows a signal."""

    case: Case
    sentence: Sentence = field(default_factory=Sentence)
    advice: str = ""
    alternatives: list[Alternative] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def amend(self, finding: Finding) -> Finding:
        if finding.code != no_signal.CODE:
            return finding
        alternatives = (*finding.alternatives, *self.alternatives)
        advice = f"{finding.advice} {self.advice}".strip()
        return replace(
            finding, sentence=finding.sentence + self.sentence, advice=advice, alternatives=alternatives
        )


def look_further(case: Case) -> Further:
    further = Further(case)
    if case.data.signal is None:
        return further
    on_waveform = _try_waveform(further) if case.data.signal.waveform is not None else None
    if not _ask_about_eyes(further, further.case, is_reported=True) and on_waveform:
        _ask_about_eyes(further, on_waveform, is_reported=False)
    return further


def _try_waveform(further: Further) -> Case | None:
    """The case of the waveform, if it shows a signal and is not the one to report."""
    case = further.case
    data = case.data.on_waveform()
    other = Case(replace(case.bench.with_data(data), own=None, effort=Effort.for_data(data)))
    quick = _linear(other, data)
    has_signal = _beats_guessing(quick)
    is_silent = no_signal.examine(case).outcome == "problem"
    if is_silent and has_signal and case.bench.own is None and other.null.p_value <= SECOND_LEVEL:
        further.case = other
        further.sentence = Sentence(
            "These results use the waveform, which was tried because band power showed no signal."
        )
        words = Sentence("band power in place of the waveform")
        further.alternatives.append(Alternative("without", ("waveform",), words, case.interval))
        return None
    is_better = has_signal and quick.lead().estimate >= case.honest.lead().estimate + case.material
    if is_silent or is_better:
        further.sentence = Sentence(
            "With the waveform in place of band power, a linear model scores {waveform}.",
            {"waveform": quick.interval()},
        )
    if not is_better:
        return None
    words = Sentence("the waveform in place of band power, with a linear model")
    further.alternatives.append(Alternative("with", ("waveform",), words, quick.interval()))
    further.advice = "That is better. To audit the waveform in full, pass --waveform."
    return other


def _ask_about_eyes(further: Further, case: Case, *, is_reported: bool) -> bool:
    """Whether there is cause to warn."""
    data = case.data
    assert data.signal
    # Each channel has as many columns as any other, and they lie side by side.
    width = data.features.shape[1] // len(data.signal.channels)
    is_frontal = [channel in data.signal.frontal for channel in data.signal.channels for _ in range(width)]
    near = data.features.columns[is_frontal].tolist()
    rest = data.features.columns.drop(near).tolist()
    if not near or not _beats_guessing(whole := _linear(case, data)):
        return False
    whose = "the score" if is_reported else "the waveform's score"
    advice = (
        "Blinks and eye movements show most there, so the model may be reading the eyes and not the brain."
    )
    if not rest:
        further.notes.append(f"Warning: every channel is frontal. {advice}")
        return True
    alone = _linear(case, replace(data, features=data.features[near]))
    others = _linear(case, replace(data, features=data.features[rest]))
    if (
        alone.lead().estimate < CARRIED * whole.lead().estimate
        or others.lead().estimate > alone.lead().estimate - case.material / 2
    ):
        return False
    names = Names(data.signal.frontal).text()
    further.notes.append(
        f"Warning: the frontal channels ({names}) carry {whose}. A linear model gets "
        f"{alone.score():.3f} from them alone, and {others.score():.3f} from all the others. {advice} "
        "To find out, remove eye artefacts from the recordings and audit them again."
    )
    features = "" if is_reported else "the waveform "
    words = Sentence(f"{features}without the frontal channels, where eye movements show, with a linear model")
    further.alternatives.append(Alternative("without", data.signal.frontal, words, others.interval()))
    return True


def _linear(case: Case, data: Dataset) -> Predictions:
    """The quick model's predictions from these features, on the splits of the score to report."""
    bench = case.bench.with_data(replace(data, given=None))
    return replace(bench, own={"linear": ladder.linear_for_metric(data)[1]}).predict("linear")


def _beats_guessing(predictions: Predictions) -> bool:
    return (ends(predictions.lead()) or [0])[0] > 0
