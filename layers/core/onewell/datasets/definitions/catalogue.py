"""The sample catalogue. Its times and counts show the shape of a definition, and are not the exchange's."""

from onewell.core.json import Json

_SAMPLE_FIELDS = {"source": "common", "description": "A sample definition, with invented times and counts."}
_EXPECTED = {"*": 82, "Month": 59, "Quarter": 19, "Year": 4}

SAMPLES: dict[str, Json] = {
    "ICE.NDEX": {
        **_SAMPLE_FIELDS,
        "name": "ICE Endex (sample)",
        "calendar": "BUSINESS",
        "timezone": "Europe/London",
        "time": "19:00 EU1",
        "late": "22:00 EU1",
    },
    **{
        f"ICE.NDEX.{product}": {
            **_SAMPLE_FIELDS,
            "name": f"ICE Endex {product} (sample)",
            "expected": _EXPECTED,
            "qualityGroup": "default",
        }
        for product in ("BEB", "BEP", "DDA", "GAB", "NLB")
    },
}
