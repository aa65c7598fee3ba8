import csv
import io
import json

from python_calamine import CalamineWorkbook

from onewell.api.routes import wells
from onewell.cli.demo.sample_wells import write_samples
from onewell.reporting.export_formats import FORMATS

AWKWARD = (
    "API,Name,Number,Operator,Elevation\n0512337509,=SUM(A1),-5,'=already quoted,-12.5\n0512337510,'TIS,1-12,@home,\n"
)
OWN = ("STANDARD_OPERATOR", "MASTER_ID", "CHOSEN_ID", "LEAD_", "__")


def values(text):
    rows = csv.DictReader(io.StringIO(text))
    return sorted([each for each in sorted(row.items()) if each[1] and not each[0].startswith(OWN)] for row in rows)


def test_the_export_is_a_well_headers_file_that_loads_to_the_same_wells(onewell):
    onewell("load", *write_samples(onewell.folder, 20), onewell.write("awkward.csv", AWKWARD))
    golden = onewell("export")
    onewell.write("golden.csv", golden)

    [report] = json.loads(onewell("load", "golden.csv", "--json", ONEWELL_DATA="next"))["files"]

    assert (report["format"], report["new"], report["warnings"]) == ("WELL_HEADERS", 22, [])
    assert values(onewell("export", ONEWELL_DATA="next")) == values(golden)
    first = next(csv.DictReader(io.StringIO(golden)))
    assert [first[name] for name in ("WELL_NAME", "WELL_NUMBER", "ELEVATION")] == ["'=SUM(A1)", "'-5", "-12.5"]
    assert (first["CHOSEN_ID"], first["LEAD_DATASOURCE"]) == (first["MASTER_ID"], "awkward")


def test_the_command_offers_every_format_in_the_table(onewell):
    assert "|".join(FORMATS) in onewell("export", "--help")


def test_in_a_workbook_text_is_text_and_numbers_are_numbers(onewell):
    onewell("load", onewell.write("awkward.csv", AWKWARD))

    with onewell.start("export", "--format", "xlsx") as export:
        content = export.stdout.buffer.read()
    header, *rows = (
        CalamineWorkbook.from_filelike(io.BytesIO(content)).get_sheet_by_index(0, load_merged_cells=False).to_python()
    )

    picked = [[row[header.index(name)] for name in ("API10", "WELL_NAME", "WELL_NUMBER", "ELEVATION")] for row in rows]
    assert picked == [["0512337509", "=SUM(A1)", "-5", -12.5], ["0512337510", "'TIS", "1-12", ""]]


def test_pages_of_csv_join_into_one_file_and_pass_over_what_the_caller_may_not_read(platform, monkeypatch):
    monkeypatch.setattr(wells, "_EXPORT_PAGE", 1)
    others = ["data.others@main.onewell.local"]
    platform.apply({"source": "secret", "acl": {"viewers": others, "owners": others}})
    platform.load("API\n" + "".join(f"33053000{number}\n" for number in range(10, 30)), source="secret")
    platform.load(AWKWARD, "awkward.csv")

    key, pages = platform.key("viewer"), [{"cursor": "", "text": ""}]
    while pages[-1]["cursor"] is not None:
        pages.append(
            platform.http("GET", f"/api/wells/v1/export?format=csv&cursor={pages[-1]['cursor']}", key=key).body
        )

    text = "".join(page["text"] for page in pages)
    assert sorted(row["API10"] for row in csv.DictReader(io.StringIO(text))) == ["0512337509", "0512337510"]
    assert len(pages) > 4
    assert platform.load(text, "golden.csv")["new"] == 2
