"""translate-toolkit's unit classes, on the elements that are streamed.

They supply a unit's standard data. Its text is read elsewhere, because their `source` and `target`
ignore segmentation, and include native codes and tracked deletions.
"""

# The inherited methods have no annotations.
# mypy: allow-untyped-calls

from typing import Any, Self

from translate.storage.lisa import LISAunit
from translate.storage.tmx import tmxunit
from translate.storage.xliff import ID_SEPARATOR, ID_SEPARATOR_SAFE, Xliff1Unit
from translate.storage.xliff2 import Xliff2Unit

from segscore.documents.flags import split_notes
from segscore.documents.xml.markup import Element
from segscore.segments import State


class _UnitData(LISAunit):
    namespace: Any

    @classmethod
    def wrap_element(cls, element: Element) -> Self:
        """Return the unit for `element`, in whichever version's namespace it is."""
        unit: Self = cls.createfromxmlElement(element)
        unit.namespace = element.tag.rpartition("}")[0][1:]
        return unit

    def has_notes(self) -> bool:
        """A fast test before `getnotes`, because most units have none."""
        return next(self.xmlelement.iter(self.namespaced("note")), None) is not None

    def list_notes(self) -> tuple[str, ...]:
        return split_notes(self.getnotes()) if self.has_notes() else ()


class Xliff1UnitData(Xliff1Unit, _UnitData):
    # With a nonstandard state that some tools write.
    statemap = Xliff1Unit.statemap | {
        "reviewed": Xliff1Unit.S_SIGNED_OFF,
    }

    def has_notes(self) -> bool:
        element = self.xmlelement
        is_plain = len(element) == 2 and element[1].tag.endswith("target")
        return not is_plain and super().has_notes()

    def get_unit_id(self) -> str:
        """Return the id as it is written, without the file name that `getid` prepends."""
        file_name, separator, unit_id = self.getid().partition(ID_SEPARATOR)
        return str(unit_id if separator else file_name).replace(ID_SEPARATOR, ID_SEPARATOR_SAFE)

    def get_segment_state(self, state_name: str, has_target: bool) -> State:
        """Unlike `get_state_n`, this keeps a signed-off state that lacks `approved`."""
        default = self.S_NEEDS_REVIEW if state_name.startswith("needs-") else None
        level = self.statemap.get(state_name, default)
        if level is not None and level > self.S_SIGNED_OFF:
            return "final"
        if level == self.S_SIGNED_OFF or self.isapproved():
            return "reviewed"
        if level is None:
            return ("draft" if has_target else "new") if state_name == "initial" else ""
        if level <= self.S_NEEDS_TRANSLATION:
            return "new"
        return "draft" if level < self.S_TRANSLATED else "translated"

    def list_alternatives(self) -> list[Element]:
        """List the `alt-trans` elements, removing any without a target: `getalttrans` needs one."""
        elements: list[Any] = list(self.xmlelement.iter(self.namespaced("alt-trans")))
        for element in elements:
            if element.find(self.namespaced("target")) is None:
                element.getparent().remove(element)
        return [alternative.xmlelement for alternative in self.getalttrans()]


class Xliff2UnitData(Xliff2Unit, _UnitData):
    def has_notes(self) -> bool:
        return next(self.getunitelement().iter(self.namespaced("note")), None) is not None

    def get_unit_id(self) -> str:
        """`getid` takes quadratic time in a unit of many segments without ids."""
        return str(self.getunitelement().get("id", ""))

    def get_segment_state(self, state_name: str, has_target: bool) -> State:
        level = self.statemap.get(state_name)
        if level == self.S_INITIAL:
            return "draft" if has_target else "new"
        if level == self.S_FINAL:
            return "final"
        return "" if level is None else "reviewed" if level == self.S_REVIEWED else "translated"

    def list_alternatives(self) -> list[Element]:
        """translate-toolkit does not read the translation candidates module."""
        return list(self.getunitelement().iterfind("{*}matches/{*}match"))


class TmxUnitData(tmxunit, _UnitData):
    # Otherwise `getid` returns the source text of a unit without `tuid`.
    source = ""

    def get_unit_id(self) -> str:
        return str(self.getid())

    def list_variants(self) -> list[Element]:
        return self.getlanguageNodes()  # type: ignore[no-any-return]


type XliffUnitData = Xliff1UnitData | Xliff2UnitData
