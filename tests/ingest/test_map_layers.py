"""Shapefiles, GeoJSON and GeoPackages give their columns, and their points in WGS 84."""

import json
import random

import pytest

from onewell.core.errors import Invalid
from onewell.ingest.readers.neighbours import without_neighbours, zipped_shapefiles
from onewell.ingest.readers.table import UnclearTable
from tests.support.files import geopackage, read, shapefile_set, workbook, zipped

HEADER = ["API", "WELL_NAME"]
ROWS = [["3305390001", "Peña 1"], ["3305390002", "B 2"]]
DEGREES = (-103.25, 47.75)
# On a UTM zone's central meridian, the northing is 0.9996 of the way from the equator: 4,984,944.4 m at 45 degrees.
UTM_13, AT_45_NORTH = (500_000, 4_982_950.4), (-105, 45)


def features(points, header=HEADER):
    shapes = [point and {"type": "Point", "coordinates": point} for point in points]
    values = [dict(zip(header, row, strict=True)) for row in ROWS]
    return [{"type": "Feature", "properties": a, "geometry": b} for a, b in zip(values, shapes, strict=True)]


def geojson(points, epsg):
    crs = {"type": "name", "properties": {"name": f"urn:ogc:def:crs:EPSG::{epsg}" if epsg else "site grid"}}
    named = {} if epsg == 4326 else {"crs": crs}
    return json.dumps({**named, "features": features(points), "type": "FeatureCollection"}, indent=1).encode()


def esri(points, epsg):
    shapes = [point and dict(zip("xy", point, strict=True)) for point in points]
    listed = [{"attributes": a["properties"], "geometry": b} for a, b in zip(features(points), shapes, strict=True)]
    return json.dumps({"displayFieldName": "", "spatialReference": {"wkid": epsg}, "features": listed}).encode()


LAYERS = {
    "shapefile": lambda points, epsg: zipped(shapefile_set(HEADER, ROWS, points, epsg)),
    "GeoPackage": lambda points, epsg: geopackage(epsg, wells=(HEADER, ROWS, points)),
    "GeoJSON": geojson,
    "Esri JSON": esri,
}
each_format = pytest.mark.parametrize("layer", LAYERS.values(), ids=LAYERS)


@each_format
def test_a_layer_loads_with_its_columns_and_positions(platform, layer):
    report = platform.load(layer([DEGREES, None], 4326), "download", source="s")

    assert (report["new"], report["rejected"], report["warnings"]) == (2, 0, [])
    wells = {row["WELL_NAME"]: (row.get("SURFACE_LONGITUDE"), row.get("SURFACE_LATITUDE")) for row in platform.rows()}
    assert wells == {"Peña 1": DEGREES, "B 2": (None, None)}


def test_a_column_of_datums_is_not_applied_to_the_points(platform):
    platform.load(zipped(shapefile_set(["API", "DATUM"], [["3305390001", "NAD27"]], [DEGREES])))

    assert [(row["SURFACE_LONGITUDE"], row["SURFACE_LATITUDE"]) for row in platform.rows()] == [DEGREES]


@each_format
@pytest.mark.parametrize(
    ("epsg", "point", "expected"),
    [(32613, UTM_13, AT_45_NORTH), (26913, UTM_13, AT_45_NORTH), (3857, (-11_131_949.08, 5_621_521.49), (-100, 45))],
)
def test_points_are_converted_by_the_files_own_coordinate_system(layer, epsg, point, expected):
    *_, latitude, longitude = read(layer([point, None], epsg)).rows[0]

    assert (float(longitude), float(latitude)) == pytest.approx(expected, abs=2e-5)


@each_format
def test_an_old_datum_is_shifted(layer):
    *_, longitude = read(layer([DEGREES, None], 4267)).rows[0]

    assert -103.2507 < float(longitude) < -103.2503  # In North Dakota, NAD27 is some 35 m off.


@each_format
@pytest.mark.parametrize(
    ("epsg", "point", "reason"),
    [
        (None, DEGREES, "is unknown"),
        (26913, DEGREES, "outside its"),
        (4326, UTM_13, "outside its"),
        (4230, DEGREES, "outside its"),
    ],
)
def test_a_point_that_cannot_be_placed_is_left_out_and_named(layer, epsg, point, reason):
    table = read(layer([point, None], epsg))

    assert table.rows == [[*row, None, None] for row in ROWS]
    assert "the shape of row 1 was passed over" in table.remarks
    assert reason in table.remarks


def test_a_line_gives_no_position():
    line = [DEGREES, (-103.25, 47.8)]
    lines = [{**each, "geometry": {"type": "LineString", "coordinates": line}} for each in features([None] * 2)]

    for content in zipped(shapefile_set(HEADER, ROWS, [line] * 2)), "\n".join(map(json.dumps, lines)):
        table = read(content)
        assert (table.rows[0], "not one point" in table.remarks) == ([*ROWS[0], None, None], True)


def test_a_layers_own_latitude_keeps_its_name():
    table = read("\n".join(map(json.dumps, features([DEGREES, None], ["API", "Latitude"]))))

    assert table.header == ["API", "Latitude", "GEOMETRY_LATITUDE", "GEOMETRY_LONGITUDE"]


def test_more_digits_than_a_double_holds_and_nan_are_read_as_their_writers_meant():
    values = '{"API": 3305390001, "TD": NaN, "X": -103.250000000000001}'
    point = '{"type": "Point", "coordinates": [-103.250000000000001, 47.75]}'

    table = read(f'{{"features": [{{"properties": {values}, "geometry": {point}}}]}}')

    assert table.rows == [["3305390001", None, "-103.25", "47.75", "-103.25"]]
    assert read(f"[{values}]").rows == [["3305390001", None, "-103.25"]]


def test_esri_dates_are_dates_and_a_short_download_is_named():
    listed = [{"attributes": {"SPUD": time}} for time in (-315_619_200_000, None)]
    fields = [{"name": "SPUD", "type": "esriFieldTypeDate"}]

    table = read(json.dumps({"fields": fields, "features": listed, "exceededTransferLimit": True}))

    assert ([row[0] for row in table.rows], "more features" in table.remarks) == (["1960-01-01", None], True)


def test_surface_and_bottom_hole_layers_are_for_the_user_to_choose_from():
    bottom = ([*HEADER, "TD"], [[*row, 9000] for row in ROWS], [AT_45_NORTH] * 2)
    content = geopackage(surface=(HEADER, ROWS, [DEGREES] * 2), bottom=bottom)

    with pytest.raises(UnclearTable, match="'bottom', 'surface' could each"):
        read(content)
    assert read(content, sheet="surface").rows[0][2:] == ["47.75", "-103.25"]


def test_a_view_in_a_geopackage_is_never_run():
    endless = """CREATE VIEW v AS WITH RECURSIVE n(API) AS (SELECT 1 UNION ALL SELECT API FROM n) SELECT API FROM n;
        INSERT INTO gpkg_contents VALUES ('v', 'attributes')"""

    table = read(geopackage(then=endless, wells=(HEADER, ROWS, [DEGREES] * 2)))

    assert (len(table.rows), "'v' was passed over: it is a view" in table.remarks) == (2, True)


@pytest.mark.parametrize(("encoding", "cpg"), [("utf-8", ""), ("cp1252", ""), ("cp850", "850"), ("latin-1", "88591")])
def test_a_dbase_table_is_read_in_its_encoding(encoding, cpg):
    dbf = shapefile_set(HEADER, ROWS, [None] * 2, encoding=encoding)["wells.dbf"]

    assert read(zipped({"wells.dbf": dbf, "wells.cpg": cpg}) if cpg else dbf).rows == ROWS


@pytest.mark.parametrize("missing", ["", "wells.shx"])
def test_a_deleted_record_does_not_shift_the_points(missing):
    files = shapefile_set(HEADER, ROWS, [AT_45_NORTH, DEGREES])
    files["wells.dbf"] = files["wells.dbf"].replace(b" 3305390001", b"*3305390001")

    table = read(zipped({name.upper(): content for name, content in files.items() if name != missing}))

    assert (table.rows, "marked as deleted" in table.remarks) == ([[*ROWS[1], "47.75", "-103.25"]], True)


def test_a_shapefile_that_is_not_whole_is_refused():
    files, shorter = shapefile_set(HEADER, ROWS, [DEGREES] * 2), shapefile_set(HEADER, ROWS[:1], [DEGREES])

    with pytest.raises(Invalid, match=r"without its \.dbf"):
        read(files["wells.shp"], "wells.shp")
    with pytest.raises(Invalid, match=r"2 shapes, but the \.dbf has 1"):
        read(zipped({**files, "wells.dbf": shorter["wells.dbf"]}))


def test_a_shapefile_on_disk_travels_as_one_file(tmp_path):
    for name, content in {**shapefile_set(HEADER, ROWS, [DEGREES] * 2), "wells.shp.xml": b"", "wells.csv": b""}.items():
        (tmp_path / name).write_bytes(content)

    named = without_neighbours(sorted(tmp_path.glob("wells.*")))

    with zipped_shapefiles(named) as (other, sent):
        assert (other, sent.name) == (tmp_path / "wells.csv", "wells.shp")
        assert read(sent.read_bytes(), sent.name).rows[0] == [*ROWS[0], "47.75", "-103.25"]


def test_the_command_sends_a_shapefiles_other_files_to_a_server(onewell):
    for name, content in (files := shapefile_set(HEADER, ROWS, [DEGREES] * 2)).items():
        (onewell.folder / name).write_bytes(content)

    assert "2 new" in onewell("load", "wells.shp")
    with onewell.serving() as url:
        remote = {"ONEWELL_URL": url, "ONEWELL_KEY": onewell("key", "create", "--role", "editor").strip()}
        assert "2 unchanged" in onewell("load", *files, **remote)
    assert onewell("export").count("47.75,-103.25") == 2


def test_a_zipped_shapefile_and_a_geopackage_load_from_the_landing_bucket(stack):
    stack.drop("a/wells.zip", zipped(shapefile_set(HEADER, ROWS[:1], [UTM_13], 32613)))
    stack.drop("b/wells.gpkg", geopackage(wells=(HEADER, ROWS[1:], [DEGREES])))
    stack.settle()

    assert sorted(row["SURFACE_LONGITUDE"] for row in stack.rows()) == [-105, -103.25]


SOUND = {
    **{name: lambda layer=layer: {"": layer([UTM_13, None], 32613)} for name, layer in LAYERS.items()},
    "each file of a shapefile": lambda: shapefile_set(HEADER, ROWS, [DEGREES, None]),
    "workbook in an archive": lambda: {"a.xlsx": workbook(wells=[HEADER, *ROWS])},
    "CSV": lambda: {"": b'Title\n\nAPI,"Well Name",TD\n1,"A\nB",3\n2,C,4\n\nRig,Crew\n1,2\n2 rows\n'},
}


@pytest.mark.filterwarnings("ignore:::shapefile")
@pytest.mark.parametrize("kind", SOUND)
def test_a_damaged_file_is_read_or_refused_and_never_a_crash(kind):
    sound, chance, refused = SOUND[kind](), random.Random(1), 0
    for _ in range(60):
        content = bytearray(sound[name := chance.choice(list(sound))])
        for _ in range(chance.randint(1, 4)):
            content[chance.randrange(len(content))] = chance.choice(b'\0\1\xff\x7f",\n\r09e[')
        files = {**sound, name: bytes(content[: chance.choice([None, None, chance.randrange(len(content))])])}
        try:
            read(files.get("") if "" in files else zipped(files))
        except Invalid:
            refused += 1
    assert refused
