"""The 17 baseline features of QuEst, as section 6.3.3 of Yuan's thesis lists them."""

from segscore_models.features import frequencies, surface
from segscore_models.features.compose import Feature, apply_to_source, apply_to_target, of_both

QUEST: tuple[Feature, ...] = (
    of_both(surface.count_tokens),
    apply_to_source(surface.compute_token_length),
    of_both(frequencies.compute_log_probability),
    apply_to_target(surface.compute_tokens_per_type),
    apply_to_source(frequencies.count_translations),
    apply_to_source(frequencies.compute_quartile_fractions),
    apply_to_source(frequencies.compute_seen_word_fraction),
    of_both(surface.count_punctuation),
)
