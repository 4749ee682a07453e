"""The smoke tests that run in Python. They only report what they computed; the installer judges it.

Arguments: the live workers' addresses, a seed, and a folder in HDFS or "".
"""

import importlib.metadata
import importlib.util
import os
import platform
import random
import subprocess
import sys
import time
from collections import Counter
from typing import Any, List, Tuple

from pyspark.sql import SparkSession

SAMPLES = 2_000_000
ROWS = 1000


def report(*fields: object) -> None:
    print("ferry", *fields, sep="\t", flush=True)


def has(*modules: str) -> bool:
    return all(importlib.util.find_spec(module) for module in modules)


def await_executors(spark: Any, workers: List[str]) -> int:
    """Return the number of executors once every worker has one, so that each gets a task."""
    context = spark.sparkContext
    deadline = time.monotonic() + 180
    while True:
        hosts = Counter(info.host() for info in context._jsc.sc().statusTracker().getExecutorInfos())
        hosts -= Counter([context.getConf().get("spark.driver.host")])
        if (hosts and set(workers) <= set(hosts)) or time.monotonic() > deadline:
            break
        time.sleep(0.1)
    if not hosts:
        raise RuntimeError("no executor started: other jobs hold the cluster, or workers cannot reach this host")
    return sum(hosts.values())


def throw_darts(seed: int, samples: int) -> Tuple[str, str, int]:
    draw = random.Random(seed).random
    inside = sum(draw() ** 2 + draw() ** 2 < 1 for _ in range(samples))
    return this_worker(), interpreter(), inside


def this_worker() -> str:
    # Under YARN every executor inherits the application master's SPARK_ variables.
    return os.environ.get("NM_HOST") or os.environ["SPARK_LOCAL_IP"]


def interpreter() -> str:
    return f"{platform.python_version()} at {sys.executable}"


def pi(spark: Any, seed: int) -> None:
    parts = max(8, 2 * spark.sparkContext.defaultParallelism)
    each = SAMPLES // parts
    results = (
        spark.sparkContext.parallelize(range(parts), parts).map(lambda part: throw_darts(seed + part, each)).collect()
    )
    report("pi", sum(inside for _, _, inside in results), each * parts)
    for host, count in Counter(host for host, _, _ in results).items():
        report("tasks", host, count)
    report("interpreter", "the driver", interpreter())
    for host, version in sorted({(host, version) for host, version, _ in results}):
        report("interpreter", host, version)


def native_modules() -> List[str]:
    """Name the top-level packages of the installed wheels that hold compiled code."""
    names = set()
    for distribution in importlib.metadata.distributions():
        files = [file.parts for file in distribution.files or []]
        packages = {parts[0] for parts in files if parts[1:] == ("__init__.py",)}
        for parts in files:
            if parts[-1].endswith(".so") and parts[0] in packages:
                names.add(parts[0])
            elif len(parts) == 1 and parts[0].endswith(".so") and (".cpython-" in parts[0] or ".abi3." in parts[0]):
                names.add(parts[0].split(".")[0])
    return sorted(name for name in names if name.isidentifier() and not name.startswith("_"))


def import_all(modules: List[str]) -> Tuple[str, str]:
    """Import in a process of its own, since a wheel built for another machine may abort it."""
    program = "import importlib, sys\nfor name in sys.argv[1:]: print(name, flush=True); importlib.import_module(name)"
    result = subprocess.run([sys.executable, "-c", program, *modules], capture_output=True, text=True, check=False)
    problem = ""
    if result.returncode != 0:
        module = [line for line in result.stdout.splitlines() if line in modules][-1]
        cause = (result.stderr.strip().splitlines() or [f"exit status {result.returncode}"])[-1]
        problem = f"{module}: {cause} (page size {os.sysconf('SC_PAGE_SIZE')})"
    return this_worker(), problem


def imports(spark: Any, executors: int) -> None:
    modules = native_modules()
    if not modules:
        report("skip", "imports", "the bundle has no native wheel")
        return
    tasks = spark.sparkContext.parallelize(range(executors), executors)
    for host, problem in sorted(set(tasks.map(lambda _: import_all(modules)).collect())):
        report("imports", host, len(modules), problem)


def pandas_udf(spark: Any) -> None:
    if not has("pandas", "pyarrow"):
        report("skip", "pandas-udf", "the bundle lacks pandas or pyarrow")
        return
    import pyspark.pandas  # noqa: F401 (importing it is the test: it breaks on a numpy or pandas that is too new)
    from pyspark.sql import functions

    double = functions.pandas_udf(lambda column: column * 2, "long")
    report("pandas-udf", spark.range(0, ROWS, 1, 2).select(functions.sum(double("id"))).first()[0])


def mllib(spark: Any, folder: str) -> None:
    if not has("numpy") or not folder:
        report("skip", "mllib", "the bundle lacks numpy or Hadoop")
        return
    from pyspark.ml import Pipeline, PipelineModel
    from pyspark.ml.classification import DecisionTreeClassifier
    from pyspark.ml.feature import StringIndexer, VectorAssembler

    def rows(first: int) -> Any:
        return spark.range(first, first + ROWS, 1, 2).selectExpr(
            "concat('c', id % 3) as colour", "id % 10 as size", "double(id % 3 = 0 and id % 10 > 4) as label"
        )

    stages = [
        StringIndexer(inputCol="colour", outputCol="colour_index"),
        VectorAssembler(inputCols=["colour_index", "size"], outputCol="features"),
        DecisionTreeClassifier(maxDepth=2),
    ]
    try:
        Pipeline(stages=stages).fit(rows(0)).save(folder)
        scored = PipelineModel.load(folder).transform(rows(ROWS))
        report("mllib", scored.where("prediction = label").count())
    finally:
        path = spark._jvm.org.apache.hadoop.fs.Path(folder)
        path.getFileSystem(spark._jsc.hadoopConfiguration()).delete(path, True)


def main() -> None:
    workers, seed, folder = sys.argv[1:]
    os.environ["PYARROW_IGNORE_TIMEZONE"] = "1"
    spark = SparkSession.builder.appName("Ferry smoke test (Python)").getOrCreate()
    try:
        live = [worker for worker in workers.split(",") if worker]
        await_executors(spark, live)
        pi(spark, int(seed))
        imports(spark, await_executors(spark, live))  # more may have joined by now
        pandas_udf(spark)
        mllib(spark, folder)
    finally:
        spark.stop()


if __name__ == "__main__":
    # spark-submit sends Python's standard error to its own standard output, and the log is where a traceback belongs.
    sys.stderr = open(os.environ["FERRY_LOG"], "a", buffering=1)  # noqa: SIM115
    main()
