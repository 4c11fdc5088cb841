"""The file being edited: the original until the first save, and from then on the output."""

import io
from pathlib import Path

from segscore.documents import Change, Document, edit
from segscore.documents.edit_cache import EditCache
from segscore.documents.formats import detect_format
from segscore.errors import InputError
from segscore.files import atomic_write
from segscore.segments import Segment
from segscore_web.tag_descriptions import TagDescriptionIndex


class NoSegmentsError(InputError):
    pass


def get_default_output_path(file: Path) -> Path:
    if file.is_dir():
        directory = file if file.name not in ("", "..") else file.resolve()
        return directory.parent / f"{directory.name}.edited"
    return file.with_name(f"{file.stem}.edited{file.suffix}")


def _hash_target(segment: Segment) -> int:
    return hash((segment.target, segment.target_codes))


def _read_stat_signature(path: Path) -> tuple[int, ...] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


class WorkingFile:
    def __init__(
        self, original: Path, output: Path, source_lang: str = "", target_lang: str = ""
    ) -> None:
        self.original, self.output = original, output
        self._languages = source_lang, target_lang
        self.path = output if output.exists() else original
        self._mode = original.stat().st_mode & 0o666 | 0o200
        self._original_signature = _read_stat_signature(original)
        self._signature: tuple[int, ...] | None = None
        self._loaded_content = self._disk_content = b""
        self._edit_cache = EditCache(())
        self._original_target_hashes: dict[str, int] = {}
        self._member_names: set[str] = set()
        self.tag_index = TagDescriptionIndex(Document(b""), ())

    def _create_document(self, content: bytes, path: Path) -> Document:
        return Document(content, path.name, *self._languages)

    def open_and_validate(self) -> list[Segment]:
        if not (self.original.is_file() and self.path.is_file() and self.output.parent.is_dir()):
            raise InputError(f"cannot edit {self.original} into {self.output}: both must be files")
        segments = self.read_segments()
        document = self._create_document(self._loaded_content, self.path)
        if detect_format(document.get_stream()) not in ("xml", "po"):
            # Fail before any editing if the format cannot be written.
            edit(document, {}, io.BytesIO())
        originals = segments
        if self.path != self.original:
            originals = list(Document(self.original, "", *self._languages).segments())
            if [s.source for s in originals] != [s.source for s in segments]:
                raise InputError(
                    f"{self.output} exists and is not an edited copy of {self.original}: "
                    "move it, or name another file with -o"
                )
        self._original_target_hashes = {s.id: _hash_target(s) for s in originals}
        return segments

    def is_edited(self, segment: Segment) -> bool:
        """Whether the target of `segment` differs from the original file's at start-up."""
        return self._original_target_hashes.get(segment.id) != _hash_target(segment)

    def get_member_name(self, segment_id: str) -> str:
        """Return the package member that holds `segment_id`, or "" if there is only one."""
        return next((name for name in self._member_names if segment_id.startswith(f"{name}/")), "")

    def read_segments(self) -> list[Segment]:
        self._signature, content = _read_stat_signature(self.path), self.path.read_bytes()
        document = self._create_document(content, self.path)
        if not (segments := list(document.segments())):
            raise NoSegmentsError(f"{self.path}: there is no segment to edit")
        self._member_names = {stream.member for stream in document.iter_streams() if stream.member}
        self.tag_index = TagDescriptionIndex(document, [segment.id for segment in segments])
        self._loaded_content = self._disk_content = content
        self._edit_cache = EditCache(segments)
        return segments

    def poll_metadata_change(self) -> bool:
        """Return whether the file's metadata changed since the last call or read.

        It is a cheap test for whether `has_external_changes` is worth calling.
        """
        if self.output.exists():
            self.path = self.output
        before, self._signature = self._signature, _read_stat_signature(self.path)
        return before != self._signature

    def has_external_changes(self) -> bool:
        return self.path.exists() and self.path.read_bytes() != self._disk_content

    def poll_original_change(self) -> bool:
        """Return whether the original changed since the last call, if a copy is being edited."""
        before, self._original_signature = (
            self._original_signature,
            _read_stat_signature(self.original),
        )
        return self.path != self.original and self._original_signature not in (before, None)

    def _render_changes(self, changes: dict[str, Change]) -> io.BytesIO:
        content = io.BytesIO()
        document = self._create_document(self._loaded_content, self.output)
        edit(document, changes, content, cache=self._edit_cache)
        return content

    def find_unwritable_changes(self, changes: dict[str, Change]) -> dict[str, str]:
        """Map the id of each of `changes` that the format cannot store to its error. Bisects."""
        if not changes:
            return {}
        try:
            self._render_changes(changes)
        except InputError as error:
            if len(changes) == 1:
                return {id: str(error).split(f"segment {id}: ", 1)[-1] for id in changes}
            items, half = list(changes.items()), len(changes) // 2
            return self.find_unwritable_changes(dict(items[:half])) | self.find_unwritable_changes(
                dict(items[half:])
            )
        return {}

    def write_changes(self, changes: dict[str, Change]) -> None:
        content = self._render_changes(changes)
        # The output gets the original's permissions.
        with atomic_write(self.output, self._mode) as stream:
            stream.write(content.getbuffer())
            if self.output.exists() and self.output.read_bytes() != self._disk_content:
                raise InputError(f"{self.output} was changed by another program")
        self.path, self._disk_content = self.output, content.getvalue()
