"""The check to name in Weblate's CHECK_LIST."""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from django.conf import settings
from django.core.cache import cache
from django.db import transaction
from django.utils.safestring import mark_safe
from weblate.checks.base import BatchCheckMixin, TargetCheck

from segscore_weblate.description import render_description
from segscore_weblate.options import CheckOptions, ScoreUnavailableError
from segscore_weblate.scores import get_results
from segscore_weblate.segments import WeblateSegment, build_segment

# Weblate loads its checks while it is still defining its models.
if TYPE_CHECKING:
    from weblate.checks.models import Check
    from weblate.trans.models import Component, Unit

UNITS_PER_BATCH = 500


class _PluralForms(TargetCheck):
    """Reuses Weblate's pairing of plural forms, which only `check_single` exposes."""

    def check_single(self, source: str, target: str, unit: "Unit") -> WeblateSegment:
        translation = unit.translation
        languages = translation.component.source_language.code, translation.language.code
        return build_segment(source, target, *languages, xml="xml-text" in unit.all_flags)


def _build_segments(unit: "Unit") -> list[WeblateSegment]:
    sources, targets = unit.get_source_plurals(), unit.get_target_plurals()
    return list(_PluralForms().check_target_generator(sources, targets, unit))


class SegscoreCheck(BatchCheckMixin, TargetCheck):
    check_id = "segscore"
    name = "Estimated quality"
    description = "The translation has a low quality score, or a probable major error."
    always_display = True
    # Weblate would put the description's HTML into a tooltip.
    skip_suggestions = True

    def check_target_unit(self, sources: list[str], targets: list[str], unit: "Unit") -> bool:
        component = unit.translation.component
        if component.batch_checks:
            self.handle_batch(unit, component)
            return self._should_keep_flag(unit)
        try:
            return any(self._find_weak_units([unit], in_background=False))
        except ScoreUnavailableError:
            self._schedule_retry(component)
            return self._should_keep_flag(unit)

    def check_component(self, component: "Component") -> Iterator["Unit"]:
        if component.is_glossary:
            return
        for translation in component.translation_set.exclude(language=component.source_language):
            units = translation.unit_set.prefetch_all_checks().iterator(UNITS_PER_BATCH)
            eligible_units = (u for u in units if not (self.ignore_state(u) or self.should_skip(u)))
            while batch := list(islice(eligible_units, UNITS_PER_BATCH)):
                yield from self._find_weak_units(batch, in_background=True)

    def perform_batch(self, component: "Component") -> None:
        try:
            super().perform_batch(component)
        except ScoreUnavailableError:
            self._schedule_retry(component)

    def should_display(self, unit: "Unit") -> bool:
        is_translation = not (unit.is_source or unit.translation.component.is_glossary)
        return is_translation and bool(super().should_display(unit))

    def get_description(self, check_obj: "Check") -> str:
        segments = _build_segments(check_obj.unit)
        try:
            results = get_results(segments, CheckOptions.from_settings(settings), cache)
        except ScoreUnavailableError as error:
            return f"No score for now: {error}."
        html: str = mark_safe(render_description(segments, results))
        return html

    def _find_weak_units(self, units: list["Unit"], *, in_background: bool) -> Iterator["Unit"]:
        options = CheckOptions.from_settings(settings)
        forms = [(unit, segment) for unit in units for segment in _build_segments(unit)]
        results = get_results(
            [segment for _, segment in forms], options, cache, in_background=in_background
        )
        scored_forms = zip(forms, results, strict=True)
        yield from {u.pk: u for (u, _), r in scored_forms if r.is_weak(options.threshold)}.values()

    def _should_keep_flag(self, unit: "Unit") -> bool:
        """Without a new result, `unit` keeps its flag and dismissal while its target is
        unchanged.
        """
        unchanged: bool = unit.old_unit["target"] == unit.target
        return unchanged and self.check_id in unit.all_checks_names

    def _schedule_retry(self, component: "Component") -> None:
        # Without a task queue the task would run, fail and call this again at once.
        if not settings.CELERY_TASK_ALWAYS_EAGER:
            transaction.on_commit(partial(self._schedule_batch, component.pk))

    def _schedule_batch(self, component_id: int) -> None:
        from weblate.checks.tasks import finalize_component_checks

        try:
            seconds = CheckOptions.from_settings(settings).retry_seconds
        except ScoreUnavailableError:
            seconds = CheckOptions.retry_seconds
        # One pending task per component. The key expires first, so the task can schedule a retry.
        if cache.add(f"segscore:catch-up:{component_id}", True, seconds):
            finalize_component_checks.apply_async(
                (component_id, [], [self.check_id]), {"batch_mode": False}, countdown=seconds + 1
            )
