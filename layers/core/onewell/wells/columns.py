"""Groups the columns of `WELL_HEADERS` by their role."""

from onewell.wells.attribute_definition import ValueType
from onewell.wells.catalogue import CATALOGUE

KEY = ("CHOSEN_ID", "DATASOURCE", "PROJECT_NAME")
AUDIT = ("__RECORD_SOURCE", "__UPDATED_AT", "__SOFT_DELETE", "__CREATED_AT")
REQUIRED = (*KEY, *AUDIT[:3])

API_COLUMNS = ("API14", "API12", "API10", "API")
"""`API` is onewell's own, for a column of any length."""

POSITIONS = {place: (f"{place}_LATITUDE", f"{place}_LONGITUDE") for place in ("SURFACE", "HEEL", "TOE")}
COORDINATES = frozenset(column for pair in POSITIONS.values() for column in pair)

OPTIONAL: dict[str, ValueType] = {column: attribute.type for column, attribute in CATALOGUE.items()}
LENGTHS = frozenset(column for column, attribute in CATALOGUE.items() if attribute.unit == "ft")
DATES = frozenset(column for column, type in OPTIONAL.items() if type == "date")

SPELLINGS: dict[str, list[str]] = {
    column: spellings.split()
    for column, spellings in {
        "API": "apinumber apino apinum apinbr apiwellnumber apiwellno wellapi wellapinumber apiuwi uwiapi apiid",
        "API10": "apinumber10 apino10",
        "API12": "apinumber12 apino12",
        "API14": "apinumber14 apino14",
        "UWI": "uniquewellidentifier uniquewellid welluwi",
        "NPDID": "wlbnpdidwellbore npdidwellbore",
        "NLOG_CODE": "boreholecode boorgatcode",
        "NITG_NUMBER": "nitgnummer nitgnr nitg",
        "WELL_NAME": "currentwellname wellnm wlbwellborename wellborename boreholename boorgatnaam name well "
        "facilityname",
        "WELL_NUMBER": "wellno wellnum wellnbr number",
        "CURRENT_OPERATOR": "currentoperatorname operator operatorname company companyname coname",
        "STATUS": "wellstatus currentstatus",
        "COUNTRY": "countryname",
        "STATE": "statename stateprovince province",
        "COUNTY": "countyname countyparish parish",
        "BASIN": "basinname",
        "PLAY": "playname",
        "FIELD": "fieldname regfield",
        "LEASE_NAME": "lease",
        "PAD_NAME": "pad wellpad",
        "SECTION": "sec",
        "TOWNSHIP": "twp",
        "RANGE": "rng rge",
        "HOLE_DIRECTION": "slant trajectory drilltype wellboreprofile",
        "SPUD_DATE": "spud datespud datespudded dtspud",
        "PERMIT_DATE": "datepermit datepermitted dtapd",
        "COMPLETION_END_DATE": "completiondate compdate datecomp datecompleted dtcmp",
        "FIRST_PROD_DATE": "firstproductiondate firstproduction",
        "MEASURED_DEPTH": "md totaldepth td dtd welldepth depthwell measureddepthft totaldepthft tdft mdft",
        "TRUE_VERTICAL_DEPTH": "tvd tvdft trueverticaldepthft",
        "GROUND_ELEVATION": "groundlevel elevgl glelevation groundelevationft",
        "SURFACE_LATITUDE": "surfacelat surflat shllatitude shllat surfaceholelatitude latitude lat laty latdd "
        "wlbnsdecdeg northing",
        "SURFACE_LONGITUDE": "surfacelong surfacelon surflong surflon shllongitude shllong shllon "
        "surfaceholelongitude longitude long lon lng longx lonx longdd londd wlbewdecdeg wlbewdesdeg easting",
        "TOE_LATITUDE": "bottomholelatitude bottomlatitude bhllatitude bhlatitude bhllat bhlat",
        "TOE_LONGITUDE": "bottomholelongitude bottomlongitude bhllongitude bhlongitude bhllong bhllon bhlong bhlon",
        "DATUM": "projection geodeticdatum horizontaldatum crs wlbgeodeticdatum",
    }.items()
}
"""Without case, spaces or punctuation, and best first: a file may have both `Operator` and `Company`."""
