"""The columns of `WELL_HEADERS`, their types, and the other names that well lists give them."""

from typing import Literal

Type = Literal["text", "date", "number", "boolean"]

KEY = ("CHOSEN_ID", "DATASOURCE", "PROJECT_NAME")
AUDIT = ("__RECORD_SOURCE", "__UPDATED_AT", "__SOFT_DELETE", "__CREATED_AT")
REQUIRED = (*KEY, *AUDIT[:3])

API_COLUMNS = ("API14", "API12", "API10", "API")
"""`API` is onewell's own, for a column of any length. So are `UWI`, `DATUM` and the three North Sea ids."""

POSITIONS = {place: (f"{place}_LATITUDE", f"{place}_LONGITUDE") for place in ("SURFACE", "HEEL", "TOE")}
COORDINATES = frozenset(column for pair in POSITIONS.values() for column in pair)

_TEXT = """
WELL_NAME WELL_NUMBER API10 API12 API14 UWI CURRENT_OPERATOR STATUS COUNTRY STATE COUNTY BASIN PLAY SUBPLAY FIELD
ABSTRACT ALLOCATION_TYPE ARIES_ID BLOCK CHOSEN_KEY_ID COMPLETION_DESIGN CURRENT_OPERATOR_ALIAS CURRENT_OPERATOR_CODE
CURRENT_OPERATOR_TICKER DATA_SOURCE_CUSTOM_NAME DISTRICT DRILLINGINFO_ID ELEVATION_TYPE FIRST_FRAC_VENDOR
FIRST_TREATMENT_TYPE FLOW_PATH FLUID_TYPE GAS_GATHERER HOLE_DIRECTION IHS_ID INPT_ID LANDING_ZONE LEASE_NAME
LEASE_NUMBER NGL_GATHERER OIL_GATHERER PAD_NAME PARENT_CHILD_ANY_ZONE PARENT_CHILD_SAME_ZONE PHDWIN_ID
PREVIOUS_OPERATOR PREVIOUS_OPERATOR_ALIAS PREVIOUS_OPERATOR_CODE PREVIOUS_OPERATOR_TICKER PRIMARY_PRODUCT
PRMS_RESERVES_CATEGORY PRMS_RESERVES_SUB_CATEGORY PRMS_RESOURCES_CLASS PRODUCTION_METHOD PROPPANT_MESH_SIZE
PROPPANT_TYPE RANGE RECOVERY_METHOD REFRAC_FRAC_VENDOR REFRAC_TREATMENT_TYPE RIG RSEG_ID SECTION SPGCI_ID SURVEY
TARGET_FORMATION TGS_ID TOE_IN_LANDING_ZONE TOE_UP TOWNSHIP TYPE_CURVE_AREA WELL_TYPE API DATUM
NPDID NLOG_CODE NITG_NUMBER
"""
_DATES = """
PERMIT_DATE SPUD_DATE DRILL_START_DATE DRILL_END_DATE DATE_RIG_RELEASE COMPLETION_START_DATE COMPLETION_END_DATE
FIRST_PROD_DATE TIL GAS_ANALYSIS_DATE REFRAC_DATE
"""
_LENGTHS = """
MEASURED_DEPTH TRUE_VERTICAL_DEPTH GROUND_ELEVATION ELEVATION DISTANCE_FROM_BASE_OF_ZONE DISTANCE_FROM_TOP_OF_ZONE
FOOTAGE_IN_LANDING_ZONE FORMATION_THICKNESS_MEAN GROSS_PERFORATED_INTERVAL HORIZONTAL_SPACING HZ_WELL_SPACING_ANY_ZONE
HZ_WELL_SPACING_SAME_ZONE LANDING_ZONE_BASE LANDING_ZONE_TOP LATERAL_LENGTH LOWER_PERFORATION PERF_LATERAL_LENGTH
STAGE_SPACING THICKNESS TUBING_DEPTH UPPER_PERFORATION VERTICAL_SPACING VT_WELL_SPACING_ANY_ZONE
VT_WELL_SPACING_SAME_ZONE
"""
_OTHER_NUMBERS = """
SURFACE_LATITUDE SURFACE_LONGITUDE HEEL_LATITUDE HEEL_LONGITUDE TOE_LATITUDE TOE_LONGITUDE
ACRE_SPACING AZIMUTH BG BO BUBBLE_POINT_PRESS CASING_ID CHOKE_SIZE DEW_POINT_PRESS DRAINAGE_AREA FIRST_ADDITIVE_VOLUME
FIRST_CLUSTER_COUNT FIRST_FLUID_VOLUME FIRST_MAX_INJECTION_PRESSURE FIRST_MAX_INJECTION_RATE FIRST_PROP_WEIGHT
FIRST_STAGE_COUNT FIRST_TEST_FLOW_TBG_PRESS FIRST_TEST_GAS_VOL FIRST_TEST_GOR FIRST_TEST_OIL_VOL FIRST_TEST_WATER_VOL
FRACTURE_CONDUCTIVITY GAS_C1 GAS_C2 GAS_C3 GAS_CO2 GAS_H2 GAS_H2O GAS_H2S GAS_HE GAS_IC4 GAS_IC5 GAS_N2 GAS_NC10 GAS_NC4
GAS_NC5 GAS_NC6 GAS_NC7 GAS_NC8 GAS_NC9 GAS_O2 GAS_SPECIFIC_GRAVITY INITIAL_RESPRESS INITIAL_RESTEMP MATRIX_PERMEABILITY
NUM_TREATMENT_RECORDS OIL_API_GRAVITY OIL_SPECIFIC_GRAVITY PERCENT_IN_ZONE POROSITY REFRAC_ADDITIVE_VOLUME
REFRAC_CLUSTER_COUNT REFRAC_FLUID_VOLUME REFRAC_MAX_INJECTION_PRESSURE REFRAC_MAX_INJECTION_RATE REFRAC_PROP_WEIGHT
REFRAC_STAGE_COUNT RS SG SO SW TUBING_ID ZI
"""


def _typed(type: Type, *names: str) -> dict[str, Type]:
    return dict.fromkeys(" ".join(names).split(), type)


def _custom(label: str, count: int) -> str:
    return " ".join(f"CUSTOM_{label}_{number}" for number in range(count))


OPTIONAL: dict[str, Type] = {
    **_typed("text", _TEXT),
    **_typed("date", _DATES),
    **_typed("number", _LENGTHS, _OTHER_NUMBERS),
    **_typed("text", _custom("STRING", 35)),
    **_typed("date", _custom("DATE", 20)),
    **_typed("number", _custom("NUMBER", 20)),
    **_typed("boolean", _custom("BOOL", 5)),
}
LENGTHS = frozenset(_LENGTHS.split())
DATES = frozenset(name for name, type in OPTIONAL.items() if type == "date")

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
