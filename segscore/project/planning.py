"""A project's settings as the options of quoting and routing."""

from segscore.memory import TranslationMemory
from segscore.planning.profiles import Profile, read_profile
from segscore.planning.quoting import QuoteOptions
from segscore.planning.routing import RouteOptions
from segscore.project.project import Project


def _read_profile(project: Project) -> Profile | None:
    return read_profile(project.settings.profile) if project.settings.profile else None


def build_quote_options(project: Project) -> QuoteOptions:
    settings = project.settings
    return QuoteOptions(
        rate=settings.rate,
        currency=settings.currency or "",
        profile=_read_profile(project),
        grid=settings.grid,
        words_per_hour=settings.words_per_hour,
        memory=TranslationMemory(settings.memories) if settings.memories else None,
    )


def build_route_options(project: Project) -> RouteOptions:
    settings = project.settings
    return RouteOptions(
        publish_risk=settings.publish_risk,
        senior_risk=settings.senior_risk,
        senior_share=settings.senior_share,
        senior_hours=settings.senior_hours,
        profile=_read_profile(project),
    )
