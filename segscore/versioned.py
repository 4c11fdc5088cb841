"""Typed loading of JSON documents that state their format version."""

import json

import msgspec

from segscore.errors import ModelError, SegscoreError


def decode_versioned_json[T](
    content: bytes | str,
    schema: type[T],
    *,
    name: object,
    max_version: int,
    version_key: str = "format_version",
    error_type: type[SegscoreError] = ModelError,
    remedy: str = "",
) -> T:
    """Decode the JSON object in `content` as `schema`, after checking its format version.

        @dataclass(frozen=True)
        class Weights:
            seconds: tuple[float, ...]

        weights = decode_versioned_json(path.read_bytes(), Weights, name=path, max_version=1)

    `schema` is any type that msgspec converts to: a dataclass, a TypedDict or `dict[str, Any]`.
    Keys that it does not declare are ignored, so it need not declare `version_key`.

    Raises `error_type` if the version exceeds `max_version` ("written by a newer segscore"), or
    if `content` is not valid JSON for `schema` ("is damaged", followed by `remedy`). Both
    messages start with `name`: a path, or a phrase such as "the grader".
    """
    try:
        # Unlike msgspec's parser, json accepts what json.dumps writes: NaN and lone surrogates.
        document = msgspec.convert(json.loads(content), dict[str, object])
        version = document.get(version_key)
        if type(version) is not int:
            raise ValueError(f"`{version_key}` must be an integer")
        if version > max_version:
            raise error_type(
                f"{name} was written by a newer segscore (format version {version}, "
                f"supported up to {max_version}): upgrade to use it"
            )
        return msgspec.convert(document, schema)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        suffix = f": {remedy}" if remedy else ""
        raise error_type(f"{name} is damaged ({error}){suffix}") from error
