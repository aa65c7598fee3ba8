"""Says what each small case of `benchmarks.reading` should give: some columns, and their values for each Wellbore."""

POSITION = "SURFACE_LATITUDE SURFACE_LONGITUDE"
CASES = {
    "api-no-such-county": ("API10 WELL_NAME", [",BURNET 1", ",BURNET 2"]),
    "api-suffix": ("API10", ["4104990001", "4250190002"]),
    "api-unpadded": ("API10", ["0500190001", "0402990002", "0500190003"]),
    "datum-is-elevation-1": (POSITION, ["39.8101,-103.9101", "39.8202,-103.9202", "39.8303,-103.9303"]),
    "datum-is-elevation-2": (POSITION, ["39.8404,-103.9404", "39.8505,-103.9505", "39.8606,-103.9606"]),
    "degrees-minutes": (POSITION, ["35.5,-119.5", "35.51,-119.51"]),
    "depth-in-metres": ("MEASURED_DEPTH", ["4921.26"]),
    "headers-with-units": (
        f"API10 CURRENT_OPERATOR {POSITION} TRUE_VERTICAL_DEPTH",
        ["4900590001,EXAMPLE CO,44.1,-105.2,6400"],
    ),
    "id-zero": (f"WELL_NAME {POSITION}", ["Cedar 3,35.1,-100.8", "Dogwood 4,32.1,-99.8"]),
    "mailing-state": (
        f"API10 WELL_NAME STATE {POSITION}",
        ["3711190001,TEASEL UNIT 1,PA,39.9,-79.1", "3711190002,SORREL 2,PA,39.95,-79.05"],
    ),
    "stray-quotes": (
        "API10 SURFACE_LATITUDE",
        ["3305390001,47.81", "3305390003,47.83", "3305390004,47.84", "3305390005,47.85"],
    ),
    "title-and-odd-headers": ("API10 WELL_NAME", ["2508390001,Sedge 1", "2508390002,Sedge 2"]),
    "two-files-and-a-total": ("WELL_NAME MEASURED_DEPTH", ["SEDGE 1,9000", "SEDGE 2,9100"]),
    "uwi-display-form": ("UWI STATUS", ["100103609920W500,STAN", "102103609920W502,STAN", "200A082C094P0700,STAN"]),
    "vendor-headers-1": (
        "API14 WELL_NUMBER WELL_TYPE SPUD_DATE CURRENT_OPERATOR",
        ["42461900010000,20H,OIL,2019-04-21,EXAMPLE RESOURCES"],
    ),
    "vendor-headers-2": (
        f"API14 CURRENT_OPERATOR STATUS {POSITION} TOE_LATITUDE MEASURED_DEPTH TRUE_VERTICAL_DEPTH SPUD_DATE",
        ["42329400010100,BETA,PRODUCING,32.1,-102.1,32.128,19800,9100,2018-02-10"],
    ),
    "vendor-headers-3": (
        f"API14 CURRENT_OPERATOR STATUS {POSITION} TOE_LATITUDE MEASURED_DEPTH COMPLETION_END_DATE",
        ["42329400010100,BETA,OIL PRODUCER,32.1,-102.1,32.128,19800,2018-05-01"],
    ),
    "well-log": ("WELL_NAME", []),
}
