"""livy.py MASTER PORT FOLDER: serves the part of Livy's REST API that Millrace uses, since Livy is not packaged.

As in Livy, a session runs its PySpark statements one at a time. Unlike there, all sessions share one driver, so that
they start at once. The server ends when that driver does. It runs any code that it is sent, so it answers only this
user, and no web page.
"""

import ast
import io
import itertools
import json
import os
import re
import sys
import threading
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from pyspark.sql import SparkSession  # type: ignore[import-not-found]

Json = dict[str, Any]

MASTER, PORT, FOLDER = sys.argv[1], int(sys.argv[2]), Path(sys.argv[3])
WORKERS = 2


class Session:
    numbers = itertools.count()

    def __init__(self) -> None:
        self.id = next(self.numbers)
        self.names: Json = {"spark": spark.newSession(), "sc": spark.sparkContext}
        self.statements: list[Json] = []
        self.thread = ThreadPoolExecutor(1)
        self.adding = threading.Lock()

    def describe(self) -> Json:
        is_busy = any(each["state"] != "available" for each in self.statements[-1:])
        return {"id": self.id, "kind": "pyspark", "state": "busy" if is_busy else "idle", "log": []}

    def add(self, request: Json) -> Json:
        with self.adding:
            statement = {"id": len(self.statements), "state": "waiting", "output": None}
            self.statements.append(statement)
            self.thread.submit(self.run, statement, request)
        return statement

    def run(self, statement: Json, request: Json) -> None:
        statement["state"] = "running"
        printed = io.StringIO()
        self.names["print"] = partial(print, file=printed)
        try:
            code = ast.parse(request["code"])
            last = code.body.pop() if code.body and isinstance(code.body[-1], ast.Expr) else None
            exec(compile(code, "<statement>", "exec"), self.names)
            if isinstance(last, ast.Expr):
                value = eval(compile(ast.Expression(last.value), "<statement>", "eval"), self.names)
                printed.write("" if value is None else repr(value))
            output: Json = {"status": "ok", "data": {"text/plain": printed.getvalue().rstrip()}}
        except Exception as error:
            output = {
                "status": "error",
                "ename": type(error).__name__,
                "evalue": str(error),
                "traceback": traceback.format_exception(error),
            }
        statement.update(output=output, state="available")


sessions: dict[int, Session] = {}


def answer(method: str, path: str, request: Json) -> Json | None:
    if path == "/sessions" and method == "POST":
        created = Session()
        return sessions.setdefault(created.id, created).describe()
    if path == "/sessions":
        return {"from": 0, "total": len(sessions), "sessions": [each.describe() for each in list(sessions.values())]}
    found = re.fullmatch(r"/sessions/(\d+)(/statements(?:/(\d+))?)?", path)
    session = sessions.get(int(found[1])) if found else None
    if not found or not session:
        return None
    if method == "DELETE":
        sessions.pop(session.id).thread.shutdown(wait=False, cancel_futures=True)
        return {"msg": "deleted"}
    if found[3]:
        return next(iter(session.statements[int(found[3]) :]), None)
    return session.add(request) if found[2] and method == "POST" else session.describe()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def setup(self) -> None:
        super().setup()
        ends = [f"0100007F:{self.client_address[1]:04X}", f"0100007F:{PORT:04X}"]
        sockets = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
        self.is_own_user = any(each[1:3] == ends and int(each[7]) == os.getuid() for each in sockets)

    def serve(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        host = self.headers.get("Host", "").split(":")[0]
        is_trusted = self.is_own_user and "Origin" not in self.headers and host in ("127.0.0.1", "localhost")
        found = answer(self.command, self.path, json.loads(body or "{}")) if is_trusted else None
        text = json.dumps(found).encode()
        self.send_response(403 if not is_trusted else 404 if found is None else 201 if self.command == "POST" else 200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text)

    do_GET = do_POST = do_DELETE = serve  # noqa: N815

    def log_message(self, *_: Any, **__: Any) -> None:
        pass


(FOLDER / "address").unlink(missing_ok=True)
spark = (
    SparkSession.builder.master(MASTER)
    .appName("Millrace")
    .config(
        map={
            "spark.driver.host": "127.0.0.1",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.driver.extraJavaOptions": "-XX:+UseSerialGC",
            "spark.executor.extraJavaOptions": "-XX:+UseSerialGC",
            "spark.executor.memory": "2g",
            "spark.ui.port": 0,
            "spark.ui.killEnabled": False,
            "spark.ui.showConsoleProgress": False,
            "spark.sql.shuffle.partitions": 4 * WORKERS,
            "spark.sql.warehouse.dir": str(FOLDER / "work" / "warehouse"),
        }
    )
    .getOrCreate()
)
driver = spark.sparkContext._gateway.proc
(FOLDER / "driver.pid").write_text(str(driver.pid))
# The driver counts among them.
while spark.sparkContext._jsc.sc().getExecutorMemoryStatus().size() <= WORKERS:
    time.sleep(0.2)

server = ThreadingHTTPServer(("127.0.0.1", PORT), Handler)
threading.Thread(target=server.serve_forever, daemon=True).start()
(FOLDER / "address").write_text(f"http://127.0.0.1:{PORT}\n")
driver.wait()
(FOLDER / "address").unlink(missing_ok=True)
os._exit(1)
