"""parquet_files.py FOLDER: writes Parquet files with pyarrow, which shares no code with Millrace.

Each has one column, c, and is named after its case in parquet_test.cpp.
"""

import math
import sys
from datetime import date, datetime, time
from decimal import Decimal
from pathlib import Path
from typing import Any

import pyarrow as pa  # type: ignore[import-untyped]
import pyarrow.parquet as pq  # type: ignore[import-untyped]

FOLDER = Path(sys.argv[1])


def write(name: str, values: list[Any], kind: Any, **options: Any) -> None:
    pq.write_table(pa.table({"c": pa.array(values, kind)}), FOLDER / f"{name}.parquet", **options)


def decimals(*texts: str) -> list[Decimal | None]:
    return [*map(Decimal, texts), None]


write("wide", decimals("1.5", "-1.5", "123456789012345678901234567890.12"), pa.decimal256(50, 2))
write("widest", decimals("1.5", "-12345.000000001", "0", "-0.25", "1000"), pa.decimal256(76, 38))
write("tooWide", decimals("-2.56", "1" * 40), pa.decimal256(50, 2))
write("fourPlaces", decimals("1234567890123456789012345678901234.5678"), pa.decimal128(38, 4))
write("unsigned", [2**64 - 1], pa.uint64())
write("half", [1.5, -65504.0], pa.float16())
write("uuid", [bytes(range(128, 144))], pa.uuid())
write("int96", [datetime(1, 1, 1), datetime(9999, 12, 31)], pa.timestamp("us"), use_deprecated_int96_timestamps=True)
write("nanoseconds", [1700000000123456789, -1], pa.timestamp("ns"))
write("local", [datetime(2024, 3, 31, 2, 30)], pa.timestamp("us"))
write("farDate", [0, 2**31 - 1], pa.date32())
write("timeNanoseconds", [3723123456700, None], pa.time64("ns"))
write("seconds", [93600, -90, None], pa.duration("s"))
write("durationNanoseconds", [1500], pa.duration("ns"))
write("longDuration", [1, 2**62], pa.duration("s"))
write("durations", [[1500, None], [], None], pa.list_(pa.duration("ms")))
write("map", [[(1, date(2024, 1, 2)), (2, None)], []], pa.map_(pa.int32(), pa.date32()))
write("splitBytes", [1, 2, 3], pa.int32(), use_dictionary=False, use_byte_stream_split=True)
write("checksums", [math.sqrt(n) for n in range(1000)], pa.float64(), compression="none", write_page_checksum=True)

members = {
    "a": (date(2024, 1, 2), pa.date32()),
    "A": (Decimal("1234567890123456789.0123456789"), pa.decimal128(38, 10)),
    'x "y", z)': ([math.nan, -math.inf, 0.1], pa.list_(pa.float64())),
    "bytes": (b"\0\xff", pa.binary()),
    "clock": (time(1, 2, 3), pa.time64("ns")),
    "at": (datetime(2024, 1, 2, 3, 4, 5, 6), pa.timestamp("us", "UTC")),
    "wide": (Decimal("-1.5"), pa.decimal256(76, 38)),
    "whole": (2**63 - 1, pa.int64()),
    "text": ("2024-01-02", pa.string()),
    "nothing": (None, pa.null()),
}
record = {name: value for name, (value, _) in members.items()}
write("struct", [record, None], pa.struct([(name, kind) for name, (_, kind) in members.items()]))
