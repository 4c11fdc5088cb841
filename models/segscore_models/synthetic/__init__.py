"""Synthetic training data: errors injected into clean translations, labelled by rule.

Errors are injected in both directions, in sentences and in short strings cut from them along
LaBSE's word alignment. Words change on the English side, which makes an error whatever the other
language is, or on the other side through a lexicon drawn from that alignment. Each corrupted pair
is trained beside its clean one. `errors.ERROR_RULES` lists the kinds, and `fuzzy_matches` adds
unedited memory matches.
"""
