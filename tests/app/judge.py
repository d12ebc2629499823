"""Reads Millrace's tables with the deltalake package, which shares no code with Millrace.

judge.py table FOLDER [COLUMN LEAST]   print a table's types and rows, those from LEAST up if given, as JSON
judge.py counts COLUMN FOLDER...       print a line for each table: how many rows have each value of a column
judge.py file PATH                     print each value of a Parquet file, read without its table
judge.py append FOLDER FIRST LAST      append those numbers as the column n, with a column of their parity as text
judge.py flights WORKSPACE              compare the Flights sample's tables with a computation in Polars

A FOLDER may be an address in object storage, which the package finds by the AWS_* and AZURE_* variables.
"""

import json
import os
import sys
from pathlib import Path

import polars as pl
from deltalake import DeltaTable, write_deltalake
from polars.testing import assert_frame_equal


def print_table(folder: str, column: str = "", least: str = "") -> None:
    table = DeltaTable(folder)
    rows = table.to_pyarrow_table(filters=[(column, ">=", json.loads(least))] if column else None).to_pylist()
    types = {field["name"]: field["type"] for field in json.loads(table.schema().to_json())["fields"]}
    texts = [{name: None if value is None else str(value) for name, value in row.items()} for row in rows]
    print(json.dumps({"version": table.version(), "types": types, "rows": sorted(texts, key=str)}))


def print_counts(column: str, *folders: str) -> None:
    for folder in folders:
        counts = pl.DataFrame(DeltaTable(folder).to_pyarrow_table())[column].value_counts().sort(column)
        print(" ".join(f"{value}:{count}" for value, count in counts.rows()))


def append(folder: str, first: str, last: str) -> None:
    rows = pl.DataFrame({"n": range(int(first), int(last) + 1)}).with_columns(parity=(pl.col("n") % 2).cast(str))
    write_deltalake(folder, rows.to_arrow(), mode="append")


def check_flights(workspace: str) -> None:
    root = Path(workspace)
    flights = pl.read_parquet(root / "data/flights-3m.parquet", glob=False)
    airports = pl.read_csv(root / "data/airports.csv", glob=False, infer_schema=False)
    expected = {
        "late_flights": flights.filter(pl.col("delay") > 15).with_columns(
            pl.col("date").dt.replace_time_zone("UTC"), route=pl.col("origin") + "-" + pl.col("destination")
        ),
        "DelayByState": flights.join(airports, left_on="origin", right_on="iata", how="left")
        .group_by("state", month=pl.col("date").dt.month())
        .agg(flights=pl.len(), mean_delay=pl.col("delay").mean()),
    }
    for name, frame in expected.items():
        actual = pl.DataFrame(DeltaTable(root / "Lake.Lakehouse/Tables" / name).to_pyarrow_table())
        assert_frame_equal(actual, frame, check_row_order=False, check_dtypes=False, rel_tol=1e-9, abs_tol=0)
        print(name, actual.height)


if __name__ == "__main__":
    if sys.argv[1] == "table":
        print_table(*sys.argv[2:])
    elif sys.argv[1] == "counts":
        print_counts(*sys.argv[2:])
    elif sys.argv[1] == "append":
        append(*sys.argv[2:])
    elif sys.argv[1] == "file":
        print(*(value for row in pl.read_parquet(sys.argv[2], glob=False).rows() for value in row))
    else:
        check_flights(sys.argv[2])
    # deltalake's threads can abort the interpreter while it shuts down.
    sys.stdout.flush()
    os._exit(0)
