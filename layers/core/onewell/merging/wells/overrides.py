"""Turns an override of a column or of an OSDU attribute into statements, so that it reaches both."""

from collections.abc import Sequence

from onewell.core.json import Json, is_empty
from onewell.core.paths import parse_path
from onewell.merging.override import Override
from onewell.merging.wells.comparing import values_agree
from onewell.merging.wells.statements import EXTENSIONS, Statement, osdu_forms
from onewell.wells.facts import Fact, fact_of, facts_under, has_osdu_form
from onewell.wells.osdu_forms import columns_of, form_of
from onewell.wells.statuses import STANDARD_STATUS, regulator_of, standard_status


def column_of(override: Override) -> str | None:
    """Return the column that an override names, if it names one."""
    path = parse_path(override.attribute)
    return str(path[2]) if len(path) == 3 and path[1] == EXTENSIONS else None


def facts_of(override: Override, entity: str) -> list[Fact]:
    """List the facts that an override sets. An array of aliases is more than the identifiers in it, and sets none."""
    if column := column_of(override):
        return [fact_of(column)]
    property = str(parse_path(override.attribute)[1])
    if property == "NameAliases":
        return []
    return facts_under(property, entity) or facts_under(property, "Wellbore")


class Overrider:
    """Applies the overrides of one golden record."""

    def __init__(self, overridden: Json, entity: str, partition: str) -> None:
        """`overridden` is the record's `data` with the overrides of OSDU attributes in place."""
        self._forms, self._entity, self._partition = osdu_forms(overridden), entity, partition

    def statement(
        self, override: Override, fact: Fact, before: Statement | None, given: Sequence[Statement], golden: Json
    ) -> Statement:
        """Work out a fact after an override, from what it was before and the golden columns that are settled."""
        if column := column_of(override):
            return self._of_column(override, column, fact, before, given, golden)
        if not fact.osdu or fact.osdu not in self._forms:
            return Statement(override, {}, None)
        form = self._forms[fact.osdu][0]
        same = next((each for each in given if each.form == form), None)
        return Statement(override, same.columns if same else columns_of(fact, form), form)

    def _of_column(
        self,
        override: Override,
        column: str,
        fact: Fact,
        before: Statement | None,
        given: Sequence[Statement],
        golden: Json,
    ) -> Statement:
        value = override.value
        if is_empty(value):
            return Statement(override, {}, None)
        columns = {**(before.columns if before and column != "STATUS" else {}), column: value}
        alike = [each for each in given if values_agree(fact, value, each.columns.get(column))]
        if column == "STATUS":
            known = (each.columns.get(STANDARD_STATUS) for each in alike)
            if standard := next(filter(None, known), None) or standard_status(str(value), regulator_of(golden)):
                columns[STANDARD_STATUS] = standard
        if not has_osdu_form(fact, self._entity):
            return Statement(override, columns, None)
        form = form_of(fact, columns, override.reference, self._partition)
        return Statement(override, columns, form or next((each.form for each in alike), None))
