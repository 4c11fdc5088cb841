"""The ten statistics of Yuan's "Human Translation Quality Estimation", and a few more."""

from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from segscore.terms.candidates import MAX_WORDS, Floats, Integers, TermCandidates, sum_by_group

THESIS_STATISTICS = (
    *("ttf", "attf", "ttf_idf", "ridf", "c_value"),
    *("rake", "chi_square", "weirdness", "glossex", "termex"),
)
# Any word of a short job is more frequent there than in general language. So the word count
# that normalizes a frequency has a minimum: one for the first occurrence, one for the others.
_MIN_WORDS_FIRST, _MIN_WORDS_FURTHER = 50_000, 500
_FREQUENT_CANDIDATE_COUNT = 50
_PRIOR_COUNT = 3


def compute_statistics(candidates: TermCandidates) -> dict[str, Floats]:
    """Return each statistic's value for each of `candidates`, which must not be empty."""
    count = candidates.count.astype(float)
    passages = len(np.unique(candidates.passage))
    candidate_ids, _, occurrence_counts = _count_occurrences_by_group(
        candidates, candidates.passage
    )
    document_frequency = np.bincount(candidate_ids)
    idf = np.log2(passages / document_frequency)
    fractions = occurrence_counts / count[candidate_ids]
    consensus = sum_by_group(candidate_ids, -fractions * np.log2(fractions), len(candidates))

    further = (candidates.word_count - 1) / max(len(candidates.word), _MIN_WORDS_FURTHER)
    job_zipf = 9 + np.log10(1 / max(len(candidates.word), _MIN_WORDS_FIRST) + further)
    # A language with many forms of each word has lower frequencies throughout.
    word_weirdness = candidates.gather_word_values(
        job_zipf - candidates.zipf + candidates.general.common_word_zipf - 4
    )
    weirdness = np.nanmean(word_weirdness, axis=1)
    word_counts = candidates.gather_word_values(candidates.word_count)
    cohesion = count * np.log10(count + 1) / np.nanmean(word_counts, axis=1)
    in_longer, in_commonest = _compute_nesting_counts(candidates)
    zipfs = candidates.gather_word_values(candidates.zipf)
    lengths = np.array([len(word.encode()) for word in candidates.words])
    return {
        "ttf": count,
        "attf": count / document_frequency,
        "ttf_idf": count * idf,
        "ridf": idf + np.log2(-np.expm1(-count / passages)),
        "c_value": np.log2(candidates.size + 0.1) * (count - in_longer),
        "rake": _compute_rake(candidates),
        "chi_square": _compute_chi_square(candidates),
        # The logarithm of the geometric mean over the words.
        "weirdness": weirdness,
        "glossex": np.where(candidates.size == 1, 0.9, 0.2) * weirdness
        + np.where(candidates.size == 1, 0.1, 0.8) * cohesion,
        "termex": (weirdness + consensus + cohesion) / 3,
        "words": candidates.size.astype(float),
        "function_words": candidates.size - np.isfinite(zipfs).sum(axis=1),
        "word_bytes": np.nanmean(candidates.gather_word_values(lengths), axis=1),
        "least_weirdness": np.nanmin(word_weirdness, axis=1),
        "most_weirdness": np.nanmax(word_weirdness, axis=1),
        "rarest_zipf": np.nanmin(zipfs, axis=1),
        "commonest_zipf": np.nanmax(zipfs, axis=1),
        "cohesion": cohesion,
        "free_count": count - in_commonest,
        **_compute_context_features(candidates),
    }


def _count_occurrences_by_group(
    candidates: TermCandidates, token_groups: Integers
) -> tuple[Integers, Integers, Integers]:
    """Return the candidate id, group id and count of each pair that occurs."""
    group_count = token_groups[-1] + 1
    pairs = candidates.candidate * group_count + token_groups[candidates.token]
    distinct, occurrence_counts = np.unique(pairs, return_counts=True)
    return distinct // group_count, distinct % group_count, occurrence_counts


def _compute_nesting_counts(candidates: TermCandidates) -> tuple[Floats, Floats]:
    """Return the mean and maximum count of the longer candidates that contain each one."""
    total, container_counts, highest = np.zeros((3, len(candidates)))
    for start, end in combinations(range(MAX_WORDS + 1), 2):
        longer = np.flatnonzero((candidates.size >= end) & (candidates.size > end - start))
        inner = candidates.id_table[end - start - 1, candidates.first_token[longer] + start]
        inner, counts = inner[inner >= 0], candidates.count[longer[inner >= 0]]
        total += sum_by_group(inner, counts, len(candidates))
        container_counts += np.bincount(inner, minlength=len(candidates))
        np.maximum.at(highest, inner, counts.astype(float))
    return total / container_counts.clip(min=1), highest


def _find_phrase_boundaries(
    candidates: TermCandidates,
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """The tokens that open and that close a run of content words, which is RAKE's phrase."""
    content = candidates.is_content[candidates.word]
    opens = ~(candidates.joined & content & np.roll(content, 1))
    return opens, np.roll(opens, -1)


def _compute_rake(candidates: TermCandidates) -> Floats:
    phrase = np.cumsum(_find_phrase_boundaries(candidates)[0])
    degree = sum_by_group(candidates.word, np.bincount(phrase)[phrase], len(candidates.words))
    scores: Floats = np.nansum(
        candidates.gather_word_values(degree / candidates.word_count), axis=1
    )
    return scores


def _compute_chi_square(candidates: TermCandidates) -> Floats:
    """Return the chi-square of co-occurrence with frequent candidates, less its top term.

    From Matsuo and Ishizuka, with a text instead of a sentence.
    """
    candidate_ids, texts, _ = _count_occurrences_by_group(candidates, candidates.text)
    sizes = np.bincount(texts)
    cooccurrence_totals = sum_by_group(candidate_ids, sizes[texts], len(candidates))
    total, largest = np.zeros((2, len(candidates)))
    for frequent in np.argsort(-candidates.count, kind="stable")[:_FREQUENT_CANDIDATE_COUNT]:
        contains = np.zeros(len(sizes), bool)
        contains[texts[candidate_ids == frequent]] = True
        expected = cooccurrence_totals * cooccurrence_totals[frequent] / len(candidate_ids)
        part = (
            np.bincount(candidate_ids[contains[texts]], minlength=len(candidates)) - expected
        ) ** 2 / expected
        part[frequent] = 0
        total += part
        largest = np.maximum(largest, part)
    result: Floats = total - largest
    return result


def _compute_context_features(candidates: TermCandidates) -> dict[str, Floats]:
    """Approximate parts of speech by the contexts of each candidate and similar words."""
    opens, closes = _find_phrase_boundaries(candidates)
    first, last = (
        candidates.word[candidates.first_token],
        candidates.word[candidates.first_token + candidates.size - 1],
    )
    endings = np.unique([word[-2:] for word in candidates.words], return_inverse=True)[1]
    # A noun or an adjective often follows an article or a preposition, and a noun ends a clause.
    led, ends_clause = opens & candidates.joined, ~np.roll(candidates.joined, -1)
    values = {
        "opens_phrase": candidates.compute_means(opens[candidates.token]),
        "closes_phrase": candidates.compute_means(closes[candidates.last_token]),
        "is_phrase": candidates.compute_means(
            opens[candidates.token] & closes[candidates.last_token]
        ),
        "acronym": candidates.compute_means(candidates.is_acronym[candidates.token]),
        "name": candidates.compute_means(
            candidates.is_titled[candidates.token]
            * _score_capitalization(candidates)[candidates.last_token]
        ),
    }
    content = candidates.is_content[candidates.word]
    ending = endings[candidates.word[content]]
    for name, flags in {"led": led, "closes": closes, "ends_clause": ends_clause}.items():
        # A rare word is taken to behave like those with its ending, and a rare ending like all.
        base_rate = (flags[content].sum() + 1) / (content.sum() + 1)
        ending_rates = _compute_smoothed_rates(
            ending, flags[content], np.full(endings.max() + 1, base_rate)
        )
        word_rates = (
            _compute_smoothed_rates(candidates.word, flags, ending_rates[endings]) / base_rate
        )
        values[f"first_{name}"], values[f"last_{name}"] = word_rates[first], word_rates[last]
    return values


def _compute_smoothed_rates(groups: Integers, flags: NDArray[np.bool_], priors: Floats) -> Floats:
    sizes = np.bincount(groups, minlength=len(priors))
    return (sum_by_group(groups, flags, len(priors)) + _PRIOR_COUNT * priors) / (
        sizes + _PRIOR_COUNT
    )


def _score_capitalization(candidates: TermCandidates) -> Floats:
    """Return 1 for a name's capital, and 0.5 for one at a clause start or in a heading."""
    content = candidates.is_content[candidates.word]
    in_lower_case = sum_by_group(
        candidates.text, content & ~candidates.is_titled, len(candidates.texts)
    )
    in_prose = (in_lower_case > 0)[candidates.text]
    return np.asarray(candidates.is_titled * np.where(candidates.joined & in_prose, 1.0, 0.5))
