"""What Millrace runs in the driver of a Livy session. It needs Spark 3.5 or later, with pandas and pyarrow.

A session runs one statement at a time, so each job has a thread, and Millrace asks about it in short statements.

A job has `sql`, the `views` that this reads, the `kernels` that it calls, and the files that it `expects` to see. With
an `output` its rows are written as Parquet, and its outcome counts the `files` and the `rows`. Otherwise its one value
is the outcome's `line`. Any other outcome is a `refusal`, a `badRow` or a `failure`.
"""

import base64
import contextlib
import functools
import glob
import hashlib
import json
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
import types
import urllib.request
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from pyspark import AccumulatorParam, InheritableThread, SparkFiles  # type: ignore[import-not-found]
from pyspark.errors import AnalysisException  # type: ignore[import-not-found]
from pyspark.sql import Observation, functions  # type: ignore[import-not-found]

Json = dict[str, Any]

SECONDS_WITHOUT_CLIENT = 60
MOST_TASKS = 2000
SMALL_BYTES = 10_000_000
WITHOUT_PROXY = urllib.request.build_opener(urllib.request.ProxyHandler({}))
SETTINGS = {
    "spark.sql.ansi.enabled": "true",
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.timestampType": "TIMESTAMP_LTZ",
    # Otherwise the workers compile each job's code anew, and start a Python for it.
    "spark.sql.artifact.isolation.enabled": "false",
    "spark.sql.variable.substitute": "false",
    "spark.sql.constraintPropagation.enabled": "false",
    "spark.sql.files.ignoreCorruptFiles": "false",
    "spark.sql.files.ignoreMissingFiles": "false",
    "spark.sql.legacy.parquet.nanosAsLong": "true",
    "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS",
    "spark.sql.parquet.datetimeRebaseModeInRead": "CORRECTED",
    "spark.sql.parquet.datetimeRebaseModeInWrite": "CORRECTED",
    "spark.sql.parquet.int96RebaseModeInRead": "CORRECTED",
}


def refusal(reason: str) -> RuntimeError:
    """It reaches the driver only as text in a stack trace."""
    return RuntimeError("MILLRACE-REFUSAL:" + reason.encode().hex())


def ask_worker(request: Json, rows: str, warnings: Any) -> tuple[Json, str]:
    """Runs on a worker. Each Python process keeps its `millrace worker`, which ends with it."""
    settings = request["worker"]
    program = settings["program"]
    if "archive" in settings:
        program = next(iter(glob.glob(glob.escape(SparkFiles.get(settings["archive"])) + "/*/bin/millrace")), program)
    running = vars(sys.modules.setdefault("millrace_workers", types.ModuleType("millrace_workers")))
    key = program + " " + settings["zone"]
    # It is taken out meanwhile, so that one whose task is cut off is not asked again.
    process = running.pop(key, None)
    if process is None or process.poll() is not None:
        try:
            environment = {**os.environ, "TZ": settings["zone"]}
            process = subprocess.Popen(
                [program, "worker"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment
            )
        except OSError as error:
            raise refusal(f"The workers cannot run Millrace at '{program}': {error.strerror}.") from None
    assert process.stdin and process.stdout
    process.stdin.write(f"{json.dumps(request)}\n{rows}\n".encode())
    process.stdin.flush()
    head, lines = process.stdout.readline(), process.stdout.readline()
    if not lines.endswith(b"\n"):
        raise RuntimeError(f"Millrace ended on a worker, with the status {process.wait()}.")
    running[key] = process
    answer = json.loads(head)
    if "refusal" in answer:
        raise refusal(answer["refusal"])
    if answer["warnings"]:
        warnings.add(set(answer["warnings"]))
    return answer, lines[:-1].decode()


def compute(request: Json, lines: Any, warnings: Any) -> Any:
    """Takes and gives a pandas series."""
    return type(lines)(ask_worker(request, "|".join(lines), warnings)[1].split("|") if len(lines) else [], dtype=object)


def read_files(view: Json, settings: Json, batches: Iterator[Any], warnings: Any) -> Iterator[tuple[int, str, Json]]:
    """Runs on a worker. Each row of `batches` is the position of a file, which Millrace reads into a folder."""
    scratch = os.environ.get("SPARK_LOCAL_DIRS", "").split(",")[0] or None
    for index in (index for batch in batches for index in batch.column(0).to_pylist()):
        with tempfile.TemporaryDirectory(prefix="millrace-", dir=scratch) as folder:
            request = {**view.get("request", {}), **view["files"][index], "folder": folder, "worker": settings}
            yield index, folder, ask_worker(request, "", warnings)[0]


def read_text(view: Json, settings: Json, batches: Iterator[Any], warnings: Any) -> Iterator[Any]:
    import pyarrow as pa  # type: ignore[import-untyped]
    import pyarrow.parquet as pq  # type: ignore[import-untyped]

    plain = {
        "BOOLEAN": pa.bool_(),
        "BIGINT": pa.int64(),
        "DOUBLE": pa.float64(),
        "DATE": pa.date32(),
        "STRING": pa.string(),
        "BINARY": pa.binary(),
    }

    def column(batch: Any, position: Any, name: str) -> Any:
        kind = plain[name] if name in plain else pa.decimal128(38, int(name[len("DECIMAL(38,") : -1]))
        is_empty = position is None or batch.column(position).null_count == len(batch)
        return pa.nulls(len(batch), kind) if is_empty else batch.column(position).cast(kind)

    names = [f"p{i}" for i in range(len(view["columns"]))] + ["file_index", "row_index"]
    for index, _, copy in read_files(view, settings, batches, warnings):
        for batch in (batch for path in copy["files"] for batch in pq.ParquetFile(path).iter_batches(32768)):
            columns = [column(batch, copy["columns"][i][part], kind) for i, part, kind in view["columns"]]
            places = [pa.repeat(pa.scalar(index, pa.int64()), len(batch)), column(batch, copy["order"], "BIGINT")]
            yield pa.RecordBatch.from_arrays(columns + places, names)


def read_lines(view: Json, settings: Json, batches: Iterator[Any], warnings: Any) -> Iterator[Any]:
    import pyarrow as pa

    for index, folder, _ in read_files(view, settings, batches, warnings):
        with open(folder + "/lines", encoding="ascii") as file:
            first = 0
            while lines := [line[:-1] for line in file.readlines(SMALL_BYTES)]:
                places = [pa.array([index] * len(lines)), pa.array(range(first, first + len(lines)))]
                yield pa.RecordBatch.from_arrays([pa.array(lines), *places], ["line", "file_index", "row_index"])
                first += len(lines)


class Texts(AccumulatorParam):  # type: ignore[misc]
    def zero(self, value: set[str]) -> set[str]:
        return set()

    def addInPlace(self, first: set[str], second: set[str]) -> set[str]:  # noqa: N802
        return first | second if len(first) < 20 else first


def outcome_of(error: Exception) -> Json:
    text = str(error)
    if found := re.search("MILLRACE-REFUSAL:([0-9a-f]+)", text):
        return {"refusal": bytes.fromhex(found[1]).decode()}
    if isinstance(error, (AnalysisException, ImportError)):
        return {"refusal": "Spark does not take the job: " + text.splitlines()[0][:300]}
    if "MILLRACE-BAD-ROW" in text:
        return {"badRow": True}
    causes = [
        line.strip()
        for line in text.splitlines()
        if re.match(r"(: |Caused by: |\[)?[\w.]*(Exception|Error|\w\])", line)
    ]
    return {"failure": (causes[-1] if causes else text.strip().split("\n")[0]).removeprefix("Caused by: ")[:600]}


def milliseconds(stamp: str) -> float:
    return datetime.strptime(stamp.replace("GMT", "+0000"), "%Y-%m-%dT%H:%M:%S.%f%z").timestamp() * 1000


class Job:
    def __init__(self, spark: Any, spec: Json, schemas: dict[str, Any]) -> None:
        self.spec = spec
        self.schemas = schemas
        self.spark = spark
        self.context = spark.sparkContext
        # Each name and each call is a round trip to Java.
        self.new_path = getattr(self.context._jvm, "org.apache.hadoop.fs.Path")
        self.hadoop_settings = self.context._jsc.hadoopConfiguration()
        self.warnings = self.context.accumulator(set(), Texts())
        self.outcome: Json = {}
        self.asked_at = time.monotonic()
        self.is_cancelled = False
        self.ended_stages: set[int] = set()
        self.followed_at = time.monotonic()
        self.thread = InheritableThread(target=self.run, daemon=True)
        self.thread.start()
        threading.Thread(target=self.watch, daemon=True).start()

    def path(self, address: str) -> tuple[Any, Any]:
        path = self.new_path(address)
        system = path.getFileSystem(self.hadoop_settings)
        # The raw one moves no files of checksums along.
        return system.getRawFileSystem() if address.startswith("file:") else system, path

    def unseen(self) -> Json:
        output = [{"address": self.spec["output"]["marker"]}] if "output" in self.spec else []
        for each in self.spec["expects"] + output:
            address, why = each["address"], ""
            try:
                system, path = self.path(address)
                status = system.getFileStatus(path)
                if each.get("size") in (None, status.getLen()) and each.get("modified") in (
                    None,
                    status.getModificationTime() // 1000,
                ):
                    continue
                why = " It has another file there."
            except Exception as error:
                why = "" if "FileNotFound" in str(error) else " " + outcome_of(error).get("failure", "")
            if each in output:
                is_staged = "/.millrace/staging/" in address
                place = (
                    "this machine's staging folder. Turn staging off, and give each column a type"
                    if is_staged
                    else f"'{self.spec['output']['folder']}'"
                )
                return {"refusal": f"The cluster does not see {place}.{why}"}
            return {"unseen": address, "refusal": f"The cluster does not see '{address}'.{why}"}
        return {}

    def parquet(self, session: Any, view: Json) -> Any:
        reader = session.read.option("recursiveFileLookup", "true")
        if view["columns"]:
            reader = reader.schema(", ".join(f"{quoted(name)} {kind}" for name, kind in view["columns"]))
        elif schema := self.schemas.get(os.path.basename(view["files"][0])):
            reader = reader.schema(schema)
        rows = reader.parquet(*(re.sub(r"([*?\[\]{}\\])", r"\\\1", file) for file in view["files"]))
        if len(rows.inputFiles()) != len(view["files"]):
            raise refusal("Spark passes over one of the Parquet files, because of its name.")
        names = [name for name, _ in view["columns"]] or rows.columns
        # Spark's own column gives way to those of the files.
        own = "_metadata"
        while own in (name if self.spec["caseSensitive"] else name.lower() for name in names):
            own = "_" + own
        return rows.selectExpr(
            *(f"{quoted(name)} AS p{i}" for i, name in enumerate(names)),
            f"url_decode(replace({own}.file_path, '+', '%2B')) AS decoded_path",
            *(f"{own}.{name} AS {name}" for name in ("file_name", "row_index")),
        )

    def view(self, session: Any, view: Json) -> Any:
        if view["kind"] == "parquet":
            return self.parquet(session, view)
        if view["kind"] == "lines":
            lines = functions.split(functions.lit(view["lines"]), r"\|")
            return session.range(0, 1, 1, 1).select(functions.posexplode(lines).alias("place", "line"))
        count, settings, warnings = len(view["files"]), self.spec["worker"], self.warnings
        if view["kind"] == "text":
            read, columns = read_text, [f"p{i} {kind}" for i, (_, _, kind) in enumerate(view["columns"])]
        else:
            read, columns = read_lines, ["line STRING"]
        # A task for each file, unless they are so small that starting one would take longer.
        tasks = min(count, max(self.context.defaultParallelism, self.spec["textBytes"] // (3 * SMALL_BYTES)))
        return session.range(0, count, 1, max(tasks, 1)).mapInArrow(
            lambda batches: read(view, settings, batches, warnings),
            ", ".join([*columns, "file_index BIGINT", "row_index BIGINT"]),
        )

    def rows(self) -> Any:
        session = self.spark.newSession()
        for name, value in SETTINGS.items():
            session.conf.set(name, value)
        session.conf.set("spark.sql.caseSensitive", self.spec["caseSensitive"])
        # Otherwise Spark starts a task for each file, only to ask for its size.
        listing_tasks = 4 * self.context.defaultParallelism
        session.conf.set("spark.sql.sources.parallelPartitionDiscovery.parallelism", listing_tasks)
        if self.spec["textBytes"] > SMALL_BYTES:
            # Spark takes the rows of text files for as few as the files, until it has read them.
            session.conf.set("spark.sql.autoBroadcastJoinThreshold", -1)
            session.conf.set("spark.sql.adaptive.autoBroadcastJoinThreshold", SMALL_BYTES)
        for view in self.spec["views"]:
            self.view(session, view).createOrReplaceTempView(view["name"])
        for name, kernel in self.spec["kernels"].items():
            session.udf.register(name, kernel_function({**kernel, "worker": self.spec["worker"]}, self.warnings))
        return session.sql(self.spec["sql"])

    def perform(self) -> Json:
        rows = self.rows()
        if "output" not in self.spec:
            return {"line": next((row[0] for row in rows.collect()), "")}
        counted = Observation()
        rows = rows.toDF(*self.spec["names"]).observe(counted, functions.count(functions.lit(1)).alias("rows"))
        if self.is_cancelled:
            return {"failure": "The job was cancelled."}
        rows.write.options(**self.spec.get("options", {})).parquet(self.spec["output"]["work"])
        self.schemas[os.path.basename(self.file(0))] = rows.schema
        return {"rows": counted.get["rows"]}

    def run(self) -> None:
        self.context.setJobGroup(self.spec["id"], "Millrace", interruptOnCancel=True)
        try:
            outcome = self.unseen() or self.perform()
        except Exception as error:
            outcome = outcome_of(error)
        self.outcome = {**outcome, "warnings": sorted(self.warnings.value)}

    def watch(self) -> None:
        while self.thread.is_alive():
            self.thread.join(1)
            if time.monotonic() - self.asked_at > SECONDS_WITHOUT_CLIENT:
                self.cancel()

    def cancel(self) -> None:
        self.is_cancelled = True
        # Again and again, since it may be between two of Spark's jobs.
        for _ in range(100):
            self.context.cancelJobGroup(self.spec["id"])
            self.thread.join(0.1)
            if not self.thread.is_alive():
                break
        self.outcome = {"failure": "The job was cancelled."}
        self.remove_work()

    def remove_work(self) -> None:
        if "output" in self.spec:
            system, work = self.path(self.spec["output"]["work"])
            system.delete(work, True)

    def file(self, number: int) -> str:
        output = self.spec["output"]
        return f"{output['folder']}/{output['prefix']}{number}.parquet"

    def move_files(self) -> None:
        """Only while Millrace asks, so that no file turns up in a table's folder after it has gone."""
        system, work = self.path(self.spec["output"]["work"])
        parts = [each.getPath() for each in system.listStatus(work) if each.getPath().getName().startswith("part-")]
        for number, part in enumerate(parts):
            if not system.rename(part, self.path(self.file(number))[1]):
                raise OSError(f"It cannot move {part.toString()}.")
        self.outcome["files"] = len(parts)
        self.remove_work()

    def stages(self, is_last: bool) -> list[Json]:
        """Those that may have changed. A driver without its web pages tells of none."""
        if not is_last and time.monotonic() - self.followed_at < 1:
            return []
        self.followed_at = time.monotonic()
        tracker = self.context.statusTracker()
        jobs = tracker.getJobIdsForGroup(self.spec["id"])
        for _ in range(100 if is_last else 0):
            if all(info is None or info.status != "RUNNING" for info in map(tracker.getJobInfo, jobs)):
                break
            time.sleep(0.01)
        numbers = {number for info in map(tracker.getJobInfo, jobs) if info for number in info.stageIds}
        found = []
        with contextlib.suppress(OSError, ValueError):
            for number in sorted(numbers - self.ended_stages):
                attempts = self.monitor(f"stages/{number}?details=false")
                found += [
                    self.stage(each) for each in attempts if "submissionTime" in each and each["status"] != "SKIPPED"
                ]
                if all(each["status"] in ("COMPLETE", "SKIPPED") and each["numActiveTasks"] == 0 for each in attempts):
                    self.ended_stages.add(number)
        return found

    def stage(self, stage: Json) -> Json:
        tasks = []
        for task in self.monitor(f"stages/{stage['stageId']}/{stage['attemptId']}/taskList?length={MOST_TASKS}"):
            start = milliseconds(task["launchTime"])
            tasks.append(
                {
                    "index": task["index"],
                    "worker": f"{task['executorId']} on {task['host']}",
                    "startMs": start,
                    "endMs": None if task["status"] == "RUNNING" else start + task.get("duration", 0),
                    "failed": task["status"] == "FAILED",
                }
            )
        return {
            "id": stage["stageId"],
            "attempt": stage["attemptId"],
            "tasks": stage["numTasks"],
            "tasksDone": stage["numCompleteTasks"],
            "startMs": milliseconds(stage["submissionTime"]),
            "endMs": milliseconds(stage["completionTime"]) if "completionTime" in stage else None,
            "list": tasks,
        }

    @functools.cached_property
    def monitor_address(self) -> str:
        return f"{self.context.uiWebUrl}/api/v1/applications/{self.context.applicationId}"

    def monitor(self, path: str) -> Any:
        with WITHOUT_PROXY.open(f"{self.monitor_address}/{path}", timeout=5) as answer:
            return json.load(answer)

    def news(self) -> Json:
        self.asked_at = time.monotonic()
        has_ended = not self.thread.is_alive()
        if has_ended and "rows" in self.outcome and "files" not in self.outcome:
            try:
                self.move_files()
            except Exception as error:
                self.outcome = outcome_of(error)
        return {
            "stages": self.stages(has_ended),
            "outcome": self.outcome if has_ended else {},
            "nowMs": time.time() * 1000,
        }


def quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def kernel_function(request: Json, warnings: Any) -> Any:
    # If it counted as deterministic, Spark would call it again for each use of its result.
    return functions.pandas_udf(lambda lines: compute(request, lines, warnings), "string").asNondeterministic()


class Driver:
    def __init__(self, spark: Any) -> None:
        self.spark = spark
        self.jobs: dict[str, Job] = {}
        self.archives: set[str] = set()
        # Of what the jobs have written, by the name of its first file. Spark would run a job to find it.
        self.schemas: dict[str, Any] = {}

    def call(self, method: str, argument: str) -> None:
        print(json.dumps(getattr(self, method)(json.loads(base64.b64decode(argument)))))

    def with_program(self, settings: Json) -> Json:
        """Spark brings a tarball to each worker, and unpacks it there."""
        program = settings["program"]
        if not program.endswith((".tar.gz", ".tgz")):
            return settings
        name = "millrace-" + hashlib.sha256(program.encode()).hexdigest()[:12]
        if name not in self.archives:
            self.spark.sparkContext.addArchive(f"{program}#{name}")
            self.archives.add(name)
        return {**settings, "archive": name}

    def describe(self, settings: Json) -> Json:
        context, problem = self.spark.sparkContext, ""
        try:
            request = {"worker": self.with_program(settings)}
            self.spark.range(0, 1, 1, 1).select(kernel_function(request, None)(functions.lit(""))).collect()
        except Exception as error:
            problem = next(iter(outcome_of(error).values()))
        return {"version": self.spark.version, "cores": context.defaultParallelism, "problem": problem}

    def start(self, spec: Json) -> Json:
        if spec["kernels"] or spec["textBytes"]:
            spec["worker"] = self.with_program(spec["worker"])
        self.jobs[spec["id"]] = Job(self.spark, spec, self.schemas)
        return {}

    def poll(self, named: Json) -> Json:
        return self.jobs[named["id"]].news()

    def cancel(self, named: Json) -> Json:
        job = self.jobs.get(named["id"])
        if job is None:
            return {}
        job.cancel()
        return job.news()
