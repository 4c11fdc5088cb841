"""The default, unsupervised termhood score of a candidate."""

import numpy as np

from segscore.terms.candidates import Floats


def compute_termhood(values: dict[str, Floats], language: str) -> Floats:
    """Return scores from 0 to 1, with a term threshold of 0.5, from log10 odds."""
    # A term's words are at least twenty times as frequent as in general language.
    log_odds = (values["weirdness"] + values["least_weirdness"]) / 2 - np.log10(20)
    # Words may co-occur by chance, so each further one needs three times the evidence: that the
    # whole recurs outside any one longer candidate, and that it stands as a phrase.
    unit = np.log10(np.maximum(values["free_count"] + values["is_phrase"], 0.1))
    unit -= 0.5 * (values["words"] - 1 + values["function_words"])
    log_odds += np.where(values["words"] > 1, unit, 0)
    # Most terms are noun phrases, so words that are used otherwise count against.
    for role in ("first_led", "last_closes", "last_ends_clause"):
        log_odds += np.log10(values[role].clip(0.1, 1))
    # A rare word of two or three letters is a variable or a unit, unless it is in capitals.
    is_symbol = (values["word_bytes"] < 4) & (values["rarest_zipf"] < 3.5)
    log_odds -= 2 * is_symbol * (1 - values["acronym"])
    if language not in ("de", "lb"):
        # Names are rare words too. German gives every noun a capital.
        log_odds -= 3 * values["name"] ** 3
    scores: Floats = 1 / (1 + 10**-log_odds)
    return scores
