"""Splink on DuckDB, doing the same work. Usage: python -m benchmarks.peer master IN OUT | look_up IN | names A B OUT"""

import statistics
import sys
import time

import duckdb
import splink.comparison_library as compare
from splink import DuckDBAPI, Linker, SettingsCreator, block_on

from benchmarks.inputs import FIELDS, SOURCES


def _linker(file: str) -> tuple[duckdb.DuckDBPyConnection, DuckDBAPI, Linker]:
    database = duckdb.connect()
    database.execute("CREATE TABLE wells AS SELECT id AS unique_id, data.* FROM read_json(?)", [file])
    settings = SettingsCreator(
        "dedupe_only",
        comparisons=[compare.ExactMatch("UWI").configure(m_probabilities=[0.99, 0.01], u_probabilities=[0.01, 0.99])],
        blocking_rules_to_generate_predictions=[block_on("UWI")],
    )
    api = DuckDBAPI(database)
    return database, api, Linker(api.register("wells"), settings, log_level="ERROR")


def master(file: str, out: str) -> None:
    database, _, linker = _linker(file)
    clusters = linker.clustering.cluster_pairwise_predictions_at_threshold(linker.inference.deterministic_link())
    best = "arg_min({}, rank) FILTER ({} IS NOT NULL)"
    values = ", ".join(f"{name} := {best.format(name, name)}" for name in FIELDS)
    lineage = ", ".join(f"{name} := {best.format('unique_id', name)}" for name in FIELDS)
    database.execute(f"""COPY (SELECT struct_pack({values}) AS data, struct_pack({lineage}) AS lineage
        FROM (SELECT *, list_position({list(SOURCES)}, Source) AS rank FROM {clusters.physical_name})
        GROUP BY cluster_id) TO '{out}' (FORMAT json)""")


def look_up(file: str) -> None:
    """Prints the median milliseconds to find one new record's matches."""
    database, api, linker = _linker(file)
    stored, times = api.register("wells"), []
    for number in range(21):
        database.execute(
            f"CREATE TABLE new{number} AS SELECT * REPLACE ('new' AS unique_id) FROM wells LIMIT 1 OFFSET {number * 97}"
        )
        start = time.perf_counter()
        found = linker.inference.predict_between(stored, api.register(f"new{number}"), warning_mode="never")
        if not database.execute(f"FROM {found.physical_name}").fetchall():
            raise SystemExit("Splink found no match")
        times.append(time.perf_counter() - start)
    print(1000 * statistics.median(times))


def names(first: str, second: str, out: str) -> None:
    """Trains on two lists with no identifier, and writes the predicted pairs that are best for both records."""
    database = duckdb.connect()
    for side, file in (("a", first), ("b", second)):
        database.execute(
            f"""CREATE TABLE {side} AS SELECT id AS unique_id, full_name, nullif(upper(operator), '') AS operator,
                nullif(trim(regexp_replace(full_name, '[^A-Z]+', ' ', 'g')), '') AS lease,
                nullif(regexp_replace(full_name, '[^0-9]', '', 'g'), '') AS digits,
                TRY_CAST(latitude AS DOUBLE) AS latitude, TRY_CAST(longitude AS DOUBLE) AS longitude
            FROM (SELECT *, upper(concat_ws(' ', name, number)) AS full_name FROM read_csv(?, all_varchar = true))""",
            [file],
        )
    near = block_on("round(latitude, 2)", "round(longitude, 2)")
    settings = SettingsCreator(
        "link_only",
        comparisons=[
            compare.JaroWinklerAtThresholds("lease", [0.9, 0.7]),
            compare.ExactMatch("digits"),
            compare.JaroWinklerAtThresholds("operator", [0.9]),
            compare.DistanceInKMAtThresholds("latitude", "longitude", [0.05, 0.2, 0.5, 5]),
        ],
        blocking_rules_to_generate_predictions=[near, block_on("lease"), block_on("digits", "round(latitude, 1)")],
    )
    api = DuckDBAPI(database)
    linker = Linker([api.register("a"), api.register("b")], settings, log_level="ERROR")
    linker.training.estimate_probability_two_random_records_match([block_on("lease", "digits")], recall=0.7)
    linker.training.estimate_u_using_random_sampling(max_pairs=1e6, seed=1)
    for rule in (near, block_on("lease", "digits")):
        linker.training.estimate_parameters_using_expectation_maximisation(rule)
    pairs = linker.inference.predict(threshold_match_probability=0.5)
    database.execute(f"""COPY (SELECT unique_id_l, unique_id_r FROM {pairs.physical_name}
        QUALIFY match_weight = greatest(
            max(match_weight) OVER (PARTITION BY unique_id_l), max(match_weight) OVER (PARTITION BY unique_id_r))
        ) TO '{out}' (HEADER false)""")


if __name__ == "__main__":
    {"master": master, "look_up": look_up, "names": names}[sys.argv[1]](*sys.argv[2:])
