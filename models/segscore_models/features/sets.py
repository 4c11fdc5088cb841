"""The feature sets by name, and the meaning of their columns.

A row may be a sentence or a short document. A feature of one side starts with `source_` or
`target_`. `ratio_` is log10 of the target's magnitude over the source's, and `distance_` is the
city-block distance between the sides over a family. Tags, relations, phrases, roles, word classes
and connectives are counted per ten words. A dependency relation has a column only if the
language's parser can output it.

Columns:
    tokens, types, tokens_per_type, type_token_ratio, token_length, punctuation, sentences,
    sentence_length
        Size and variety.
    log_probability, perplexity, tag_*, seen_words, unknown_words
        Under the corpus's language models.
    rare_*, common_*
        The fraction of n-grams in the corpus's lowest and highest frequency quartile.
    translations, weighted_translations
        Translations per word above probability 0.2; above 0.01, divided by the word's frequency.
    pos_*, words_*, dep_*, phrase_*, role_*, tree_depth, dependency_length
        Syntax.
    connective_*, argument_variety, pronouns_per_*, content_repetition, lexical_tightness
        Cohesion.
    adjacent_*, semantic_cohesion
        Coherence between a row's sentences; 0 for a single sentence.
    word_alignment_*, phrase_alignment_*, translation_log_probability, lexicon_coverage
        How much of the pair the corpus's translation tables explain.
    embedding_N, embedding_similarity
        100 principal components of a side's sentence vector; the cosine of the two sides.
    terms
        The fraction of words in terms.
    pseudo_reference_N_*, back_translation_N_*
        TF-IDF and embedding cosines, Levenshtein, Sørensen, Jaccard, BLEU, NIST, RIBES and WER,
        for each such column of the input table.
    projected_FORM_* (18)
        For source dependencies projected onto target words, roots or suffixes: the fraction seen
        in the corpus, and how typical they are of machine or human translation, by quartile.
    sequence_KIND_* (21)
        Perplexity under a model of the machine corpus and of the human one, and their ratio.
    network_*
        The network's score, risk and HTER, and summaries of its word errors and similarities.

Tables built from the corpus:
    Language models: trigrams of lower-cased words or tags, with interpolated Kneser-Ney smoothing.
    Lexicons: IBM model 1 in both directions, five iterations.
    Word alignment: mutually likeliest words, with a preference for the diagonal.
    Phrase table: phrases of up to three words that agree with that alignment.
    Stop words: punctuation and the 100 most frequent words.
    Embedding space: each language's centre, and principal components, from about 400 segments.

Differences from the papers:
    Stanford's 37 dependency relations: spaCy's labels, mapped onto at most 31 of Universal
        Dependencies 1.
    Constituency parser: a word heads a phrase of its class unless it is a compound part,
        auxiliary, determiner, negation or degree adverb. Clauses come from clausal relations.
    The parse's probability: tree depth and mean dependency length.
    Semantic role labellers: a verb's subject or agent is `arg0`; its object, passive subject or
        complement clause `arg1`; its indirect object or predicate `arg2`; its modifiers `other`.
    The thesis's lexicon of connectives: our own lists for English, Chinese, German, Spanish and
        French. Other languages get only coordinators and subordinators.
    Bilingual word embeddings, and LSA: the encoder's sentence vectors.
    The trained term classifier: runs of content words with one that is rare in general language.
    Corpora of millions of sentences: the given corpus, which also supplies the weights of NIST and
        TF-IDF, up to trigrams.
    RIBES aligns repeated words in order, instead of by context.
    UPC's roots and suffixes: Snowball stems and what follows them. Without a stemmer, the suffix
        is the last character.
"""

from collections.abc import Sequence

from segscore.errors import InputError
from segscore_models.features import (
    agreement,
    alignment,
    cohesion,
    embeddings,
    frequencies,
    network,
    surface,
    syntax,
    upc,
)
from segscore_models.features.compose import (
    Feature,
    apply_to_target,
    compare_by_distance,
    compare_by_log_ratio,
    of_both,
)
from segscore_models.features.quest import QUEST

_COUNTS = (
    surface.count_tokens,
    surface.count_types,
    syntax.count_word_classes,
    syntax.count_sentences,
)
_STRUCTURE = (syntax.count_dependencies, syntax.count_phrases, syntax.count_roles)
_COHESION = (cohesion.measure_referential_cohesion, cohesion.count_connectives)
_DISTANCES = (
    compare_by_distance("size", surface.count_tokens, surface.count_types),
    compare_by_distance("word_classes", syntax.count_word_classes),
    compare_by_distance("pos", syntax.count_parts_of_speech),
    compare_by_distance("dependencies", syntax.count_dependencies),
    compare_by_distance("phrases", syntax.count_phrases),
    compare_by_distance("roles", syntax.count_roles),
)
_TWO_SIDED_FEATURES = (
    *(*_COUNTS, surface.compute_type_token_ratio, syntax.count_parts_of_speech, *_STRUCTURE),
    *(*_COHESION, cohesion.measure_coherence),
)
_LANGUAGE_MODEL_FEATURES = (
    frequencies.compute_log_probability,
    frequencies.compute_perplexity,
    frequencies.count_unknown_words,
    frequencies.score_tag_sequences,
)

MONOLINGUAL = (
    *map(of_both, _TWO_SIDED_FEATURES),
    apply_to_target(syntax.measure_tree_shape),
    apply_to_target(cohesion.measure_lexical_tightness),
)
BILINGUAL = (
    *map(compare_by_log_ratio, (*_TWO_SIDED_FEATURES, *_LANGUAGE_MODEL_FEATURES)),
    *_DISTANCES,
    compare_by_distance("sentences", syntax.count_sentences),
    compare_by_distance("cohesion", *_COHESION),
    compare_by_distance("coherence", cohesion.measure_coherence),
    alignment.score_word_alignment,
    alignment.score_phrase_alignment,
    embeddings.compare_embeddings,
    of_both(surface.compute_term_density),
    agreement.compare_pseudo_references,
    agreement.compare_back_translations,
)
LANGUAGE_MODELS = tuple(map(of_both, _LANGUAGE_MODEL_FEATURES))
MOBIL_CORE = (
    *map(of_both, (syntax.count_parts_of_speech, *_STRUCTURE, *_COUNTS)),
    *map(compare_by_log_ratio, (*_COUNTS, *_STRUCTURE)),
    *_DISTANCES,
    *map(apply_to_target, (*_LANGUAGE_MODEL_FEATURES, cohesion.measure_lexical_tightness)),
    alignment.compute_translation_probability,
    alignment.compute_lexicon_coverage,
)
EMBEDDINGS = (of_both(embeddings.project_embeddings),)

FEATURE_SETS: dict[str, tuple[Feature, ...]] = {
    "quest": QUEST,
    "upc": (*QUEST, upc.score_projected_dependencies, upc.score_sequences),
    "mobil": (*MOBIL_CORE, *EMBEDDINGS),
    "mobil-core": MOBIL_CORE,
    "embeddings": EMBEDDINGS,
    "yuan": (*MONOLINGUAL, *BILINGUAL, *LANGUAGE_MODELS),
    "monolingual": MONOLINGUAL,
    "bilingual": BILINGUAL,
    "language-models": LANGUAGE_MODELS,
    "network": (network.extract_network_features,),
}
# The sets whose values depend on the model.
MODEL_DEPENDENT_SETS = FEATURE_SETS.keys() - {"quest", "upc", "mobil-core", "language-models"}


def select_feature_sets(names: Sequence[str]) -> tuple[Feature, ...]:
    if unknown := [name for name in names if name not in FEATURE_SETS]:
        raise InputError(
            f"no feature set is called {unknown[0]}: choose from {', '.join(FEATURE_SETS)}"
        )
    return tuple(feature for name in names for feature in FEATURE_SETS[name])
