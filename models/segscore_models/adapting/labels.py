"""Training labels derived from post-edits and from the base model's predictions."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from random import Random
from statistics import fmean

from sacrebleu.metrics.ter import TER

from segscore.scoring.inference.predictions import SegmentOutput
from segscore.scoring.inference.runner import InferenceRunner
from segscore.scoring.postprocessing.calibration import sigmoid
from segscore.words import find_word_ranges
from segscore_models.adapting.post_edits import PostEdit
from segscore_models.data.example import ErrorSpan, Example
from segscore_models.synthetic.aligned_pair import AlignedPair, SegmentedSentence
from segscore_models.synthetic.aligner import align_examples
from segscore_models.synthetic.corruption import make_clean_example
from segscore_models.synthetic.injection import ErrorInjector
from segscore_models.training.loss import SYNTHETIC_GROUP

# `Loss` uses an anchor group's labels unscaled, and learns a scale for every other group.
POST_EDIT_GROUP = f"{SYNTHETIC_GROUP}/post-edits"
# The quality lost per unit of HTER above the base model's prediction. Some edits are stylistic.
QUALITY_PER_HTER = 0.5
_MAJOR_ERROR_WEIGHTS = dict.fromkeys(
    (
        *("omission", "addition", "negation", "antonym", "number", "entity", "wrong_word"),
        *("untranslated", "word_order"),
    ),
    3,
) | {"unrelated": 1}
_TER = TER(case_sensitive=True)


def label_post_edit(edit: PostEdit) -> Example:
    """Label `edit` with its HTER and with the words that were changed or moved.

    A moved phrase counts as one edit in the HTER.
    """
    ranges = find_word_ranges(edit.machine, edit.target_lang)
    before = [edit.machine[slice(*word)] for word in ranges]
    after = [edit.edited[slice(*word)] for word in find_word_ranges(edit.edited, edit.target_lang)]
    blocks = SequenceMatcher(None, before, after, autojunk=False).get_matching_blocks()
    kept = {i for block in blocks for i in range(block.a, block.a + block.size)}
    rate = _TER.sentence_score(" ".join(before), [" ".join(after)]).score if before != after else 0
    return Example(
        POST_EDIT_GROUP,
        edit.source,
        edit.machine,
        edit.source_lang,
        edit.target_lang,
        hter=min(rate / 100, 1.0),
        target_spans=tuple(ErrorSpan(*word) for i, word in enumerate(ranges) if i not in kept),
        target_words=tuple(ranges),
    )


def _build_unaligned_pair(example: Example) -> AlignedPair:
    languages = example.source_lang, example.target_lang
    source, target = map(SegmentedSentence.from_text, example.texts, languages, strict=True)
    return AlignedPair(source, target, frozenset())


def build_contrastive_pairs(
    edits: Sequence[PostEdit], base_runner: InferenceRunner, random: Random
) -> list[tuple[Example, Example]]:
    """Pair each of `edits`, as a clean example, with a copy that has a major error."""
    clean = [
        Example(POST_EDIT_GROUP, e.source, e.edited, e.source_lang, e.target_lang) for e in edits
    ]
    aligned = {
        (pair.source.text, pair.target.text): pair for pair in align_examples(clean, base_runner)
    }
    # A pair that does not align can still get the errors that need no word links.
    pairs = [aligned.get(example.texts) or _build_unaligned_pair(example) for example in clean]
    injector = ErrorInjector(pairs, random, base_runner.embed_word)
    return [
        (make_clean_example(p), corrupted)
        for p in pairs
        if (corrupted := injector.inject_any_error(p, _MAJOR_ERROR_WEIGHTS))
    ]


def add_base_predictions(
    examples: Sequence[Example], base_runner: InferenceRunner
) -> list[Example]:
    """Label `examples` with the quality and risk that `base_runner` predicts.

    Post-edits have no severity labels. Quality is adjusted by the HTER residual.
    """
    predictions = base_runner.predict([example.texts for example in examples])
    predicted = [
        (example, [sigmoid(logit) for logit in prediction.windows[0][0]])
        for example, prediction in zip(examples, predictions, strict=True)
        if prediction
    ]
    residuals = {
        example: (example.hter or 0) - outputs[SegmentOutput.HTER]
        for example, outputs in predicted
        if example.group == POST_EDIT_GROUP
    }
    # Subtract the mean residual, so that a customer's edit rate does not shift the quality scale.
    mean_residual = fmean(residuals.values())
    relabelled = []
    for example, outputs in predicted:
        shift = QUALITY_PER_HTER * (residuals.get(example, mean_residual) - mean_residual)
        quality = min(max(outputs[SegmentOutput.QUALITY] - shift, 0.0), 1.0)
        relabelled.append(replace(example, quality=quality, has_major=outputs[SegmentOutput.RISK]))
    return relabelled
