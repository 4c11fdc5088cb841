"""A parallel corpus, and the tables that features build from it."""

import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TypedDict

from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from segscore.errors import InputError, ModelError
from segscore.files import atomic_write
from segscore.results import Side
from segscore.segments import Segment
from segscore.versioned import decode_versioned_json
from segscore_models.features import ngrams
from segscore_models.features.ngrams import Arrays
from segscore_models.features.pairs import EngineSource, Pairs, get_language_pair

FORMAT_VERSION = 1


class _CorpusMetadata(TypedDict):
    languages: tuple[str, str]


class Corpus:
    """Human translations and, for features that contrast the two, machine translations.

    `monolingual` maps "source" or "target" to further sentences for that side's word n-gram model.
    """

    def __init__(
        self,
        human: Sequence[Segment],
        machine: Sequence[Segment] = (),
        engine: EngineSource = None,
        monolingual: Mapping[Side, Sequence[str]] | None = None,
    ) -> None:
        self.monolingual = monolingual or {}
        self.languages = get_language_pair(human) if human else ("", "")
        self.tables: dict[str, Arrays] = {}
        self._human = Pairs(human, self, engine) if human else None
        self._machine = Pairs(machine, self, engine) if machine else None

    @property
    def human(self) -> Pairs:
        if not self._human:
            raise InputError("the corpus has no segments")
        return self._human

    @property
    def machine(self) -> Pairs:
        if not self._machine:
            raise InputError("these features need machine translations: name them with --mt-corpus")
        return self._machine

    def get_table(self, name: str, build: Callable[[], Arrays]) -> Arrays:
        """Return the table `name`, calling `build` on first use."""
        if name not in self.tables:
            self.tables[name] = build()
        return self.tables[name]

    def get_language_model(
        self, name: str, sentences: Callable[[], ngrams.Sentences]
    ) -> ngrams.LanguageModel:
        return ngrams.LanguageModel(
            self.get_table(name, lambda: ngrams.fit_language_model(sentences()))
        )

    def write(self, path: Path) -> None:
        """Write the tables that have been built to `path`."""
        arrays = {f"{t}/{a}": x for t, table in self.tables.items() for a, x in table.items()}
        metadata = {"format_version": FORMAT_VERSION, "languages": self.languages}
        with atomic_write(path) as file:
            file.write(save(arrays, {"corpus": json.dumps(metadata)}))

    @classmethod
    def read(cls, path: Path) -> Corpus:
        corpus = cls(())
        try:
            with safe_open(path, "np") as file:
                corpus.languages = decode_versioned_json(
                    file.metadata()["corpus"],
                    _CorpusMetadata,
                    name=path,
                    max_version=FORMAT_VERSION,
                )["languages"]
                for name in file.keys():  # noqa: SIM118
                    table, _, array = name.rpartition("/")
                    corpus.tables.setdefault(table, {})[array] = file.get_tensor(name)
        except (SafetensorError, OSError, ValueError, KeyError, TypeError) as error:
            raise ModelError(f"{path} is missing or damaged: {error}") from error
        return corpus
