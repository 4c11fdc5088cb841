"""Writers for rankings, the system comparison, and the best candidates without their tags."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import BinaryIO

from segscore.ranking import Ranking, SystemComparison
from segscore.ranking.best import Replacement
from segscore_exporters import json_lines
from segscore_exporters.columns import write_columns
from segscore_exporters.csv_table import write_cells


@dataclass(frozen=True, slots=True)
class _CandidateRow:
    id: str
    source: str
    target: str
    source_lang: str
    target_lang: str
    system: str
    rank: int
    score: float


def _build_rows(ranking: Ranking) -> list[_CandidateRow]:
    """Return the candidates of `ranking` by rank. Within a tie, empty ones come last."""
    candidates = zip(
        ranking.ranks, ranking.candidates, ranking.systems, ranking.scores, strict=True
    )
    ranked = sorted(candidates, key=lambda each: (each[0], not each[1].strip(), each[1:]))
    return [
        _CandidateRow(
            ranking.id,
            ranking.source,
            target,
            ranking.source_lang,
            ranking.target_lang,
            system,
            rank,
            score,
        )
        for rank, target, system, score in ranked or [(1, "", "", 0.0)]
    ]


def _write_csv(rows: Iterable[_CandidateRow], out: BinaryIO) -> None:
    write_cells([_CandidateRow.__slots__], out)
    write_cells(([getattr(row, name) for name in row.__slots__] for row in rows), out)


def write_rankings(format: str, rankings: Sequence[Ranking], out: BinaryIO) -> None:
    if format == "jsonl":
        json_lines.write(rankings, out)
    elif format == "csv":
        _write_csv((row for ranking in rankings for row in _build_rows(ranking)), out)
    else:
        lines = []
        for ranking in (ranking for ranking in rankings if not ranking.skipped):
            lines.append((ranking.id, "", "", "source", ranking.source))
            lines += [
                ("", str(r.rank), f"{r.score:.0f}", r.system, r.target)
                for r in _build_rows(ranking)
            ]
        write_columns(("Segment", ">Rank", ">Score", "System", "Text"), lines, out)


def write_best_texts(format: str, rankings: Sequence[Ranking], out: BinaryIO) -> None:
    """One row for each segment, or with the format "table" one line."""
    rows = [_build_rows(ranking)[0] for ranking in rankings]
    if format == "jsonl":
        json_lines.write(rows, out)
    elif format == "csv":
        _write_csv(rows, out)
    else:
        lines = (row.target.replace("\r\n", " ").translate({10: " ", 13: " "}) for row in rows)
        out.writelines(f"{line}\n".encode(errors="replace") for line in lines)


def write_replacements(replacements: Sequence[Replacement], out: BinaryIO) -> None:
    lines = []
    for r in replacements:
        lines += [
            (r.id, "", "source", r.source),
            ("", f"{r.old_score:.0f}", "replaced", r.old_target),
            ("", f"{r.new_score:.0f}", r.system, r.new_target),
        ]
    if lines:
        write_columns(("Segment", ">Score", "From", "Text"), lines, out)


def write_system_comparison(comparison: SystemComparison, out: BinaryIO) -> None:
    if not comparison.duels:
        out.write(b"No segment has two translations that could be judged.\n")
        return
    system_rows = [
        (s.system, f"{s.segments:,}", f"{s.firsts:,}", f"{s.mean_rank:.2f}", f"{s.mean_score:.1f}")
        for s in comparison.standings
    ]
    write_columns(("System", ">Segments", ">First", ">Mean rank", ">Mean score"), system_rows, out)
    pairwise_rows = [
        (
            *(d.system, d.other, f"{d.wins:,}", f"{d.losses:,}", f"{d.ties:,}", f"{d.margin:+.0%}"),
            *(f"{d.low:+.0%} to {d.high:+.0%}", "yes" if d.significant else "no"),
        )
        for d in comparison.duels
    ]
    out.write(b"\n")
    headings = (
        "System",
        "Against",
        ">Wins",
        ">Losses",
        ">Ties",
        ">Margin",
        "95% interval",
        "Clear",
    )
    write_columns(headings, pairwise_rows, out)
    conclusion = (
        f"Best overall: {comparison.best}" if comparison.best else "No system is clearly the best."
    )
    out.write(b"\n")
    write_columns((conclusion,), (), out)
