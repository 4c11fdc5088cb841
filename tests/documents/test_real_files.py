"""Files from real tools, with independently counted segments and the formats' own schemas."""

import csv
import io
from dataclasses import replace

import pytest
from documents.samples import (
    annotate_content,
    edit_content,
    read_members,
    read_segments,
    strip_annotations,
)
from lxml import etree

from segscore.documents import Change
from segscore.errors import InputError

SCHEMAS = ["xliff1.2/xliff-core-1.2-transitional.xsd", *(f"xliff2.{n}/all.xsd" for n in range(3))]


def read_listing(corpus_directory, name):
    with (corpus_directory / name).open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


@pytest.fixture
def corpus_directory(shared):
    return shared / "catfiles"


def test_counts_and_languages(corpus_directory):
    expected, actual = {}, {}
    for row in read_listing(corpus_directory, "EXPECTED.tsv"):
        segments = read_segments((corpus_directory / row["path"]).read_bytes())
        counted = [s for s in segments if s.source.strip() and s.target.strip()]
        languages = {(s.source_lang.lower(), s.target_lang.lower()) for s in segments}
        declared = (row["source_lang"].lower(), row["target_lang"].lower())
        actual[row["path"]] = sum(not s.do_not_translate for s in counted), declared in languages
        expected[row["path"]] = int(row["segments"]), True
    assert actual == expected


def filter_accepting_validators(validators, content):
    if not validators:
        return []
    try:
        tree = etree.parse(io.BytesIO(content))
    except etree.XMLSyntaxError:
        return []
    return [validator for validator in validators if validator.validate(tree)]


def build_strict_schema(corpus_directory):
    """Build the strict schema with ITS. It accepts only extensions whose schemas it imports."""
    imports = {
        "http://www.w3.org/2005/11/its": "xliff2.1/its.xsd",
        "urn:oasis:names:tc:xliff:document:1.2": "xliff1.2/xliff-core-1.2-strict.xsd",
    }
    schema = etree.Element("{http://www.w3.org/2001/XMLSchema}schema")
    for namespace, name in imports.items():
        location = (corpus_directory / "schemas" / name).resolve().as_uri()
        tag = schema.tag.removesuffix("schema") + "import"
        etree.SubElement(schema, tag, namespace=namespace, schemaLocation=location)
    return etree.XMLSchema(schema)


def test_writing_preserves_segments_and_schema_validity(corpus_directory):
    validators = [etree.XMLSchema(file=corpus_directory / "schemas" / name) for name in SCHEMAS]
    validators += [etree.DTD(corpus_directory / "schemas/tmx" / f"tmx{n}.dtd") for n in (11, 14)]
    strict = build_strict_schema(corpus_directory)
    written_count = valid_count = 0
    for row in read_listing(corpus_directory, "FILES.tsv"):
        path, original = row["path"], (corpus_directory / row["path"]).read_bytes()
        try:
            segments = read_segments(original)
        except InputError:
            assert row["why_not_in_EXPECTED"], path
            continue
        schemas = filter_accepting_validators(validators, original)
        annotated_content = annotate_content(original)
        assert read_segments(annotated_content) == segments, path
        assert read_members(strip_annotations(annotated_content)) == read_members(original), path
        assert filter_accepting_validators(schemas, annotated_content) == schemas, path
        assert filter_accepting_validators(
            filter_accepting_validators([strict], original), annotated_content
        ) == filter_accepting_validators([strict], original)

        expected = {
            s.id: replace(s, target=s.source + "!", target_codes=s.source_codes)
            for s in segments[:40]
        }
        changed = edit_content(
            original,
            {s.id: Change(s.target, s.target_codes, "translated") for s in expected.values()},
        )
        assert [(s.source, s.target, s.target_codes, s.state) for s in read_segments(changed)] == [
            (s.source, expected[s.id].target, s.source_codes, "translated")
            if s.id in expected
            else (s.source, s.target, s.target_codes, s.state)
            for s in segments
        ], path
        assert filter_accepting_validators(schemas, changed) == schemas, path
        written_count, valid_count = written_count + 1, valid_count + bool(schemas)
    assert written_count > 120
    assert valid_count > 60
