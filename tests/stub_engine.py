"""An engine with the real checks and score caps, and fixed values in place of the network."""

import re
from dataclasses import replace

from segscore import Highlight, ModelInfo
from segscore.checks import run_checks
from segscore.engine import Engine
from segscore.scoring.postprocessing.scores import build_unscored_result, rescore_result
from segscore.scoring.preprocessing.validation import build_skipped_result, is_scorable
from segscore.segments import as_segment


class StubEngine(Engine):
    """Highlights "Banane" as a major mistranslation, and then predicts 40 instead of `score`."""

    def __init__(self, score=90.0):
        self._score = score

    def _score_segment(self, segment, glossary):
        result = build_unscored_result(segment, "stub")
        if not is_scorable(segment):
            return build_skipped_result(segment, result)
        predicted = [
            Highlight("target", *m.span(), "major", "mistranslation", 0.9, "?", from_network=True)
            for m in re.finditer("Banane", segment.target)
        ]
        score, risk = (40.0, 0.9) if predicted else (self._score, 0.03)
        result = replace(result, base_score=score, base_risk=risk, hter=0.1, seconds=10.0)
        return rescore_result(result, [*run_checks(segment, glossary), *predicted])

    def stream(self, pairs, *, attention=False, glossary=None):
        return (self._score_segment(as_segment(pair), glossary) for pair in pairs)

    def embed(self, texts):
        raise AssertionError("the stub has no difficulty model")

    def info(self):
        return ModelInfo("stub", "stub", "stub", 0, "cpu", 256, ("de", "en"), "0")

    def get_small_model(self, name):
        return b""

    def close(self):
        pass
