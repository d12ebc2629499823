"""local_cluster.py FOLDER: runs Spark's master, two workers and livy.py on loopback, until it is told to end.

What ends by itself is started again. FOLDER gets a log and a .pid file for each, and `address` once all is ready. With
MILLRACE_CLUSTER_OWNER, a process id, it also ends when that process has.
"""

import contextlib
import fcntl
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pyspark  # type: ignore[import-not-found]

FOLDER = Path(sys.argv[1]).resolve()
WORKERS = 2
# They only keep books, so they need to start quickly and not to run fast.
DAEMON_OPTIONS = (
    "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Dspark.master.rest.enabled=false -Dspark.ui.killEnabled=false"
)


def free_port() -> str:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return str(probe.getsockname()[1])


def commands() -> dict[str, list[str]]:
    port = free_port()
    master = f"spark://127.0.0.1:{port}"
    daemon = [str(Path(pyspark.__file__).parent / "bin/spark-class")]
    loopback = ["--host", "127.0.0.1", "--webui-port", "0"]
    cores = str(max(1, len(os.sched_getaffinity(0)) // WORKERS))
    found = {"master": [*daemon, "org.apache.spark.deploy.master.Master", *loopback, "--port", port]}
    for name in (f"worker-{number}" for number in range(1, WORKERS + 1)):
        sizes = ["--cores", cores, "--memory", "2g", "--work-dir", str(FOLDER / "work" / name)]
        found[name] = [*daemon, "org.apache.spark.deploy.worker.Worker", *loopback, *sizes, master]
    found["livy"] = [sys.executable, str(Path(__file__).with_name("livy.py")), master, free_port(), str(FOLDER)]
    return found


def launch(name: str, command: list[str]) -> subprocess.Popen[bytes]:
    variables = {
        "SPARK_HOME": str(Path(pyspark.__file__).parent),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_LOCAL_HOSTNAME": "127.0.0.1",
        "SPARK_LOCAL_DIRS": str(FOLDER / "work"),
        "SPARK_DAEMON_MEMORY": "256m",
        "SPARK_DAEMON_JAVA_OPTS": DAEMON_OPTIONS,
        "PYSPARK_PYTHON": sys.executable,
    }
    with (FOLDER / f"{name}.log").open("ab") as log:
        process = subprocess.Popen(
            command, stdout=log, stderr=log, cwd=FOLDER, env=os.environ | variables, process_group=0
        )
    (FOLDER / f"{name}.pid").write_text(str(process.pid))
    return process


def end(process: subprocess.Popen[bytes]) -> None:
    """With all that it has started."""
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def supervise() -> None:
    owner = Path("/proc", os.environ.get("MILLRACE_CLUSTER_OWNER", "self"))
    restarts_left = 20
    wanted = commands()
    running: dict[str, subprocess.Popen[bytes]] = {}
    try:
        for name, command in wanted.items():
            (FOLDER / f"{name}.log").unlink(missing_ok=True)
            running[name] = launch(name, command)
        while owner.exists() and restarts_left > 0:
            time.sleep(0.5)
            for name in [name for name, process in running.items() if process.poll() is not None]:
                print(name, "has ended, and is started again.", flush=True)
                end(running[name])
                running[name] = launch(name, wanted[name])
                restarts_left -= 1
    finally:
        for process in running.values():
            end(process)
        (FOLDER / "address").unlink(missing_ok=True)
        shutil.rmtree(FOLDER / "work", ignore_errors=True)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with (FOLDER / "lock").open("a") as lock:
        lock.truncate(0)
        print(os.getpid(), file=lock, flush=True)
        fcntl.flock(lock, fcntl.LOCK_EX)
        (FOLDER / "work").mkdir(exist_ok=True)
        supervise()
