"""Defines every well attribute once. Reading, the shipped mappings and rules, and the export all follow from this.

The columns are those of `WELL_HEADERS` and a few of onewell's own, in the order of an export.
"""

from dataclasses import replace
from functools import partial

from onewell.wells.attribute_definition import Attribute, Osdu, ValueType

_text = partial(Attribute, type="text")
_date = partial(Attribute, type="date")
_length = partial(Attribute, type="number", unit="ft")
_place = partial(Attribute, level="both")
_latitude = partial(Attribute, type="number", unit="degrees", plausible=(-90, 90))
_longitude = partial(Attribute, type="number", unit="degrees", plausible=(-180, 180))

_SURFACE, _BOTTOM = Osdu("SpatialLocation"), Osdu("GeographicBottomHoleLocation")
_AT_SURFACE = "surface top head location coordinate geometry actual base calculated site drill reported"
_AT_BOTTOM = "location coordinate actual"
_OF_API = "number id uwi label full unformatted dash digits"
_OF_DEPTH = "total true bottom final actual driller drill logger kelly reported"


def _plain(type: ValueType, columns: str, unit: str = "") -> list[Attribute]:
    """Define attributes that a list gives only under their own names."""
    return [Attribute(column, type, unit=unit) for column in columns.split()]


def _custom(type: ValueType, label: str, count: int) -> list[Attribute]:
    return [Attribute(f"CUSTOM_{label}_{number}", type) for number in range(count)]


def _vendor_id(column: str, vendor: str) -> Attribute:
    return Attribute(column, osdu=Osdu("NameAliases", vendor))


def _event(column: str, code: str, headers: str = "", qualifiers: str = "") -> Attribute:
    return Attribute(column, "date", headers, qualifiers, osdu=Osdu("FacilityEvents", code))


# fmt: off
_TEXTS = [
    _text("WELL_NAME", level="both", osdu=Osdu("FacilityName"), merge="latest", qualifiers="full legal common short",
          headers="wellbore name, well name, name number, well lease name, facility name, well label, well title, "
                  "wellbore title, name, well, wellbore?, uwi name?, site name?, well regulatory number?, label?, "
                  "title?, well name*, wellbore name*, lease well number?, completion name?, property name?, "
                  "site?"),
    _text("WELL_NUMBER", level="both", osdu=Osdu("FacilityName"), merge="latest",
          headers="well number, number, wellbore number, farm number, original well number, org well number, "
                  "well name?, well?"),
    _text("API10", headers="api 10", qualifiers=_OF_API, level="well", osdu=Osdu("NameAliases", "UniqueIdentifier")),
    _text("API12", headers="api 12", qualifiers=_OF_API, osdu=Osdu("NameAliases", "UniqueIdentifier")),
    _text("API14", headers="api 14", qualifiers=_OF_API, osdu=Osdu("NameAliases", "RegulatoryIdentifier")),
    _text("UWI", headers="uwi, unique well id", qualifiers="number id label full unformatted", level="both",
          osdu=Osdu("NameAliases", "UWI")),
    _text("CURRENT_OPERATOR", level="both", osdu=Osdu("CurrentOperatorID"), merge="latest", qualifiers="company co",
          headers="current operator, operator*, licensee*, current owner, company, co, last operator, operator owner, "
                  "drill operator, permit holder, licence holder, owner?, comp?, holder*, "
                  "reported operator, total depth operator?, org?, name?"),
    _text("STATUS", level="both", osdu=Osdu("FacilityStates"), merge="latest",
          qualifiers="final last facility regulatory",
          headers="current status, well status, status*, status code, status mode, status type, production status?, "
                  "mode?, state?, state type?, operator status?, licence status?, completion status?, symbol?, "
                  "mode code?, condition?"),
    _place("COUNTRY", headers="country, country code", osdu=Osdu("GeoContexts", "Country")),
    _place("STATE", osdu=Osdu("GeoContexts", "State"), qualifiers="surface location",
           headers="state, state abbreviation, state code?"),
    _place("COUNTY", headers="county*, co?", qualifiers="surface location", osdu=Osdu("GeoContexts", "County")),
    _place("BASIN", headers="basin", qualifiers="geologic", osdu=Osdu("GeoContexts", "Basin")),
    _place("PLAY", headers="play", osdu=Osdu("GeoContexts", "Play")),
    _text("SUBPLAY"),
    _place("FIELD", osdu=Osdu("GeoContexts", "Field"), headers="field, field pool, field area",
           qualifiers="regulatory production assigned target oil gas geothermal reported"),
    *_plain("text", "ABSTRACT ALLOCATION_TYPE BLOCK CHOSEN_KEY_ID COMPLETION_DESIGN CURRENT_OPERATOR_ALIAS"),
    _text("CURRENT_OPERATOR_CODE", headers="operator number, operator code, operator id", merge="latest"),
    *_plain("text", """CURRENT_OPERATOR_TICKER DATA_SOURCE_CUSTOM_NAME DISTRICT ELEVATION_TYPE FIRST_FRAC_VENDOR
            FIRST_TREATMENT_TYPE FLOW_PATH FLUID_TYPE GAS_GATHERER"""),
    _text("HOLE_DIRECTION", osdu=Osdu("TrajectoryTypeID"), qualifiers="type code",
          headers="trajectory*, wellbore direction, drill type, direction status?, direction?, drill direction?, "
                  "wellbore?, direction horizontal?"),
    _vendor_id("IHS_ID", "IHS"),
    _vendor_id("DRILLINGINFO_ID", "DrillingInfo"),
    _vendor_id("INPT_ID", "INPT"),
    _vendor_id("ARIES_ID", "ARIES"),
    _vendor_id("PHDWIN_ID", "PHDWin"),
    _text("LANDING_ZONE"),
    _text("LEASE_NAME", headers="lease, lease unit, farm, farm lease, original farm, org farm", level="well"),
    _text("LEASE_NUMBER", headers="lease number", level="well"),
    *_plain("text", "NGL_GATHERER OIL_GATHERER"),
    _text("PAD_NAME", headers="pad", level="well"),
    *_plain("text", "PARENT_CHILD_ANY_ZONE PARENT_CHILD_SAME_ZONE"),
    _text("PREVIOUS_OPERATOR", qualifiers="company co",
          headers="former operator, original operator, org operator, original company, original co"),
    *_plain("text", """PREVIOUS_OPERATOR_ALIAS PREVIOUS_OPERATOR_CODE PREVIOUS_OPERATOR_TICKER PRIMARY_PRODUCT
            PRMS_RESERVES_CATEGORY PRMS_RESERVES_SUB_CATEGORY PRMS_RESOURCES_CLASS PRODUCTION_METHOD
            PROPPANT_MESH_SIZE PROPPANT_TYPE"""),
    _text("RANGE", headers="range*", qualifiers="number surface head legal", level="well"),
    *_plain("text", "RECOVERY_METHOD REFRAC_FRAC_VENDOR REFRAC_TREATMENT_TYPE RIG RSEG_ID"),
    _text("SECTION", headers="section, township section?", qualifiers="number surface head legal", level="well"),
    *_plain("text", "SPGCI_ID SURVEY"),
    _text("TARGET_FORMATION", headers="target formation", osdu=Osdu("TargetFormation")),
    *_plain("text", "TGS_ID TOE_IN_LANDING_ZONE TOE_UP"),
    _text("TOWNSHIP", headers="township", qualifiers="number surface head legal", level="well"),
    _text("TYPE_CURVE_AREA"),
    _text("WELL_TYPE", merge="latest",
          headers="well type, wellbore type, well type code, production type, current type?, type?, purpose?"),
    _text("API", headers="api*", qualifiers=_OF_API),
    _text("DATUM", qualifiers="surface top location coordinate code",
          headers="horizontal datum, crs, coordinate system, datum*, latitude longitude datum, proj?"),
    _text("NPDID", headers="npdid wellbore"),
    _text("NLOG_CODE", headers="wellbore code?"),
    _text("NITG_NUMBER", headers="nitg", qualifiers="number", level="well"),
    _text("FORMER_WELL_NAME", level="both", qualifiers="number",
          headers="former name, original name, alternative name, alternative well"),
    _text("LICENCE_NUMBER", level="well", qualifiers="drill",
          headers="licence number, licence, authorisation number, permit number, permit id, permit?, "
                  "permit to drill?"),
]
_DATES = [
    _event("PERMIT_DATE", "Permit", "permit, licence, apd, authorisation, issue date", "issue approval original first"),
    replace(_event("SPUD_DATE", "Spud", "spud*, wellbore entry, drill start*, construction start, start?, drill?",
                   "original first actual"), level="both"),
    _event("DRILL_START_DATE", "DrillingStart"),
    _event("DRILL_END_DATE", "DrillingEnd", "drill end, final drill, total depth date, drill completion", "reached"),
    _date("DATE_RIG_RELEASE", headers="rig release"),
    _event("COMPLETION_START_DATE", "CompletionStart", "completion start"),
    _event("COMPLETION_END_DATE", "CompletionEnd", "completion end, completion, comp, last completion",
           "original first"),
    _event("FIRST_PROD_DATE", "FirstProduction", "first production, production start, on production, "
           "original production, first oil, first gas"),
    _event("TIL", "TurnInLine"),
    *_plain("date", "GAS_ANALYSIS_DATE REFRAC_DATE"),
    _date("PLUG_DATE", headers="plug abandon, plug, abandon, surface abandon", qualifiers="final completion"),
    _date("STATUS_DATE", headers="status", qualifiers="effective", merge="latest"),
]
_LENGTHS = [
    _length("MEASURED_DEPTH", plausible=(1, 55_000), osdu=Osdu("VerticalMeasurements", "TD MD"), qualifiers=_OF_DEPTH,
            level="both",
            headers="total measured depth, measured depth, total depth, maximum measured depth, driller depth!, "
                    "measured vertical depth, drill depth!, final depth!, end depth!, end measured depth, depth!, "
                    "api depth!, bond depth, log total depth!, completion total depth!"),
    _length("TRUE_VERTICAL_DEPTH", plausible=(1, 40_300), osdu=Osdu("VerticalMeasurements", "TD TVD"),
            headers="total vertical depth, vertical depth, maximum vertical depth, true vertical",
            qualifiers=_OF_DEPTH),
    _length("GROUND_ELEVATION", plausible=(-1_500, 18_000), osdu=Osdu("VerticalMeasurements", "GL ELEV"),
            headers="ground elevation, ground, surface elevation", level="well",
            qualifiers="level above sea land surface"),
    _length("ELEVATION", plausible=(-1_500, 18_000), qualifiers="level above sea",
            headers="elevation, kelly elevation, reference elevation, datum elevation, depth datum elevation, kelly"),
    *_plain("number", """DISTANCE_FROM_BASE_OF_ZONE DISTANCE_FROM_TOP_OF_ZONE FOOTAGE_IN_LANDING_ZONE
            FORMATION_THICKNESS_MEAN GROSS_PERFORATED_INTERVAL HORIZONTAL_SPACING HZ_WELL_SPACING_ANY_ZONE
            HZ_WELL_SPACING_SAME_ZONE LANDING_ZONE_BASE LANDING_ZONE_TOP""", "ft"),
    _length("LATERAL_LENGTH", headers="lateral length, horizontal length, latitude length", plausible=(1, 40_000)),
    *_plain("number", """LOWER_PERFORATION PERF_LATERAL_LENGTH STAGE_SPACING THICKNESS TUBING_DEPTH UPPER_PERFORATION
            VERTICAL_SPACING VT_WELL_SPACING_ANY_ZONE VT_WELL_SPACING_SAME_ZONE""", "ft"),
]
_NUMBERS = [
    _latitude("SURFACE_LATITUDE", level="both", osdu=_SURFACE, qualifiers=_AT_SURFACE,
              headers="surface latitude*, latitude*, ns degrees, ns utm, northing, y?"),
    _longitude("SURFACE_LONGITUDE", level="both", osdu=_SURFACE, qualifiers=_AT_SURFACE,
               headers="surface longitude*, longitude*, ew degrees, ew utm, easting, x?"),
    _latitude("HEEL_LATITUDE", headers="heel latitude"),
    _longitude("HEEL_LONGITUDE", headers="heel longitude"),
    _latitude("TOE_LATITUDE", osdu=_BOTTOM, qualifiers=_AT_BOTTOM, headers="bottom latitude*, bottom y?"),
    _longitude("TOE_LONGITUDE", osdu=_BOTTOM, qualifiers=_AT_BOTTOM, headers="bottom longitude*, bottom x?"),
    *_plain("number", """ACRE_SPACING AZIMUTH BG BO BUBBLE_POINT_PRESS CASING_ID CHOKE_SIZE DEW_POINT_PRESS
            DRAINAGE_AREA FIRST_ADDITIVE_VOLUME FIRST_CLUSTER_COUNT FIRST_FLUID_VOLUME FIRST_MAX_INJECTION_PRESSURE
            FIRST_MAX_INJECTION_RATE FIRST_PROP_WEIGHT FIRST_STAGE_COUNT FIRST_TEST_FLOW_TBG_PRESS FIRST_TEST_GAS_VOL
            FIRST_TEST_GOR FIRST_TEST_OIL_VOL FIRST_TEST_WATER_VOL FRACTURE_CONDUCTIVITY GAS_C1 GAS_C2 GAS_C3 GAS_CO2
            GAS_H2 GAS_H2O GAS_H2S GAS_HE GAS_IC4 GAS_IC5 GAS_N2 GAS_NC10 GAS_NC4 GAS_NC5 GAS_NC6 GAS_NC7 GAS_NC8
            GAS_NC9 GAS_O2 GAS_SPECIFIC_GRAVITY INITIAL_RESPRESS INITIAL_RESTEMP MATRIX_PERMEABILITY
            NUM_TREATMENT_RECORDS OIL_API_GRAVITY OIL_SPECIFIC_GRAVITY PERCENT_IN_ZONE POROSITY REFRAC_ADDITIVE_VOLUME
            REFRAC_CLUSTER_COUNT REFRAC_FLUID_VOLUME REFRAC_MAX_INJECTION_PRESSURE REFRAC_MAX_INJECTION_RATE
            REFRAC_PROP_WEIGHT REFRAC_STAGE_COUNT RS SG SO SW TUBING_ID ZI"""),
]
# fmt: on
_CUSTOM = [
    *_custom("text", "STRING", 35),
    *_custom("date", "DATE", 20),
    *_custom("number", "NUMBER", 20),
    *_custom("boolean", "BOOL", 5),
]

CATALOGUE = {attribute.column: attribute for attribute in (*_TEXTS, *_DATES, *_LENGTHS, *_NUMBERS, *_CUSTOM)}


def mapped_to(path: str) -> dict[str, str]:
    """Return the columns that go to an OSDU property, each with the code that marks its element."""
    return {column: each.osdu.code for column, each in CATALOGUE.items() if each.osdu and each.osdu.path == path}
