"""The job on two executors, against exact answers, a single run and Spark's own aggregates."""

import csv
import json
import os
import random
import sys
import unittest
from collections import Counter
from functools import cache

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark import TaskContext
from pyspark.sql import functions as F

import sketchlet_spark
from sketchlet_spark import Refused, sketch, sketch_csv

from .support import FOLDER, cluster, lines, rank_error, run, shown

ROWS = 120_000
# Enough for a level of the tree to be merged on the executors.
FILES = 8
AWKWARD = [
    "a\tb", "a\nb", "a\r\nb", "a\rb", "a b", "a,b", 'a"b', '"', "a\\", "a\\nb", "\n", " a", "a ",
    "#a", "-", "null", "é", "\ufeffa", "😀",
]  # fmt: skip
DATASKETCHES = ["--format", "datasketches"]
HLL_HEADER_LEN = 40


@cache
def visits():
    """The columns, which are also written to visits.parquet and visits.csv, in several files."""
    rng = random.Random(1)
    pages = AWKWARD + [f"/page/{rank}" for rank in range(20_000)]
    weights = [1 / rank for rank in range(1, len(pages) + 1)]
    users = [rng.choice([None, ""]) if rng.random() < 0.02 else f"u{rng.randrange(50_000)}"
             for _ in range(ROWS)]  # fmt: skip
    columns = {
        "user": AWKWARD + users[len(AWKWARD) :],
        "id": [rng.randrange(-40_000, 40_000) for _ in range(ROWS)],
        "page": rng.choices(pages, weights, k=ROWS),
        "latency.ms": [rng.lognormvariate(3, 1) for _ in range(ROWS)],
    }
    table = pa.table(columns)
    for suffix in ("parquet", "csv"):
        (FOLDER / f"visits.{suffix}").mkdir()
    for number in range(FILES):
        part = table.slice(number * ROWS // FILES, ROWS // FILES)
        pq.write_table(part, FOLDER / f"visits.parquet/{number}.parquet")
        with open(FOLDER / f"visits.csv/{number}.csv", "w", newline="", encoding="utf-8") as file:
            # Python's writer quotes only the line ends that it writes itself.
            writer = csv.writer(file, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
            writer.writerows([table.column_names, *zip(*part.to_pydict().values(), strict=True)])
    return columns


@cache
def frame():
    visits()
    # No two files are packed into one partition.
    cluster().conf.set("spark.sql.files.openCostInBytes", "128m")
    return cluster().read.parquet(str(FOLDER / "visits.parquet"))


def sketch_visits(suffix, *arguments, options):
    if suffix == "parquet":
        return sketch(frame(), *arguments, options=options)
    visits()
    return sketch_csv(cluster(), [str(FOLDER / "visits.csv")], *arguments, options=options)


def single_run(*arguments):
    visits()
    return run("sketchlet", *arguments, "--save", "-", *sorted(FOLDER.glob("visits.csv/*")))


def counts(answer):
    return {entry["key"]: entry["count"] for entry in answer["keys"]}


class Distinct(unittest.TestCase):
    def test_the_sketch_is_that_of_a_single_run(self):
        missing = sum(not user for user in visits()["user"])
        for suffix, options in [("csv", ["--seed", "7"]), ("parquet", ["--format", "redis"])]:
            with self.subTest(suffix):
                self.assertEqual(frame().rdd.getNumPartitions(), FILES)
                built = sketch_visits(suffix, "distinct", "user", options=options)
                self.assertEqual(built, (single_run("distinct", "-c", "user", *options), missing))

    def test_the_registers_are_those_of_sparks_aggregate(self):
        typed = (
            frame()
            .coalesce(2)
            .select(
                F.col("user").alias("string"),
                (F.col("id") * 2**33).alias("bigint"),
                F.col("id").cast("int").alias("int"),
                F.unhex(F.md5("page")).alias("binary"),
            )
        )
        theirs = typed.agg(*map(F.hll_sketch_agg, typed.columns)).first()
        for name, their_sketch in zip(typed.columns, theirs, strict=True):
            with self.subTest(name):
                ours = sketch(typed, "distinct", name, options=DATASKETCHES).saved
                self.assertEqual(len(ours), HLL_HEADER_LEN + 4096)
                self.assertEqual(ours[HLL_HEADER_LEN:], their_sketch[HLL_HEADER_LEN:])

    def test_hll_union_agg_merges_our_bytes_with_sparks(self):
        def ours(numbers):
            options = [*DATASKETCHES, "--key-type=int", "--save=-"]
            return run("sketchlet", "distinct", *options, given=lines(numbers))

        # Spark's sketch is a LIST, a SET and an array in turn, and one of ours is empty.
        cases = [(5, range(3, 50_000)), (200, range(0)), (30_000, range(20_000, 50_000))]
        sizes = cluster().createDataFrame(
            [(size, ours(more)) for size, more in cases], "n int, s binary"
        )
        theirs = sizes.select("n", F.explode(F.sequence(F.lit(0), F.col("n") - 1)).alias("id"))
        theirs = theirs.groupBy("n").agg(F.hll_sketch_agg("id").alias("s"))
        union = sizes.union(theirs).groupBy("n").agg(F.hll_union_agg("s").alias("s"))
        found = union.select("s", F.hll_sketch_estimate("s")).orderBy("n").collect()
        for (size, more), (merged, estimate) in zip(cases, found, strict=True):
            with self.subTest(size):
                exact = {*range(size), *more}
                read_back = run("sketchlet", "merge", "-", "--save=-", given=bytes(merged))
                self.assertEqual(read_back, ours(exact))
                # Three standard errors of 4,096 registers.
                self.assertAlmostEqual(estimate / len(exact), 1, delta=0.05)


class Top(unittest.TestCase):
    def test_counts_stay_within_their_bounds_and_awkward_keys_survive(self):
        exact = Counter(visits()["page"])
        for suffix in ("csv", "parquet"):
            with self.subTest(suffix):
                options = ["-k", "40", "--buckets", "80"]
                answer = shown(sketch_visits(suffix, "top", "page", options=options).saved)
                self.assertEqual(len(answer["keys"]), 40)
                self.assertLessEqual(set(AWKWARD), set(counts(answer)))
                for entry in answer["keys"]:
                    self.assertTrue(entry["lower"] <= exact[entry["key"]] <= entry["upper"], entry)
                unlisted = max(count for key, count in exact.items() if key not in counts(answer))
                self.assertLessEqual(unlisted, answer["others_upper"])

    def test_groups_weights_and_bytes_that_are_not_text(self):
        rows = [
            ("x", b"\xff\x00\n", 5),
            ("y\n", b"k", 2),
            ("x", b"\xff\x00\n", 4),
            ("x", b"k", None),
        ]
        table = cluster().createDataFrame(rows, "site string, key binary, n int")
        built = sketch(table, "top", "key", weight="n", by=["site"])
        x, y = shown(built.saved)["groups"]
        self.assertEqual([(e["key_bytes"], e["count"]) for e in x["keys"]], [([255, 0, 10], 9)])
        self.assertEqual(
            (x["group"], y["group"], counts(y), built.skipped), ("x", "y\n", {"k": 2}, 1)
        )

    def test_a_retried_task_counts_nothing_twice(self):
        attempts = FOLDER / "attempts"
        attempts.mkdir()

        def fail_once(batches):
            task = TaskContext.get()
            # The working folder is named after the executor.
            (attempts / f"{task.partitionId()}.{task.attemptNumber()}").write_text(os.getcwd())
            yield from batches
            if task.attemptNumber() == 0:
                raise RuntimeError("this attempt fails after its last row")

        # Batches are large enough that the command has read most rows by then.
        keys = cluster().range(0, 400_000, numPartitions=4).select((F.col("id") % 8).alias("key"))
        answer = shown(sketch(keys.mapInArrow(fail_once, keys.schema), "top", "key").saved)
        self.assertEqual(counts(answer), {str(key): 50_000 for key in range(8)})
        tried = {path.name: path.read_text() for path in attempts.iterdir()}
        self.assertEqual(
            set(tried), {f"{part}.{attempt}" for part in range(4) for attempt in (0, 1)}
        )
        self.assertEqual(len(set(tried.values())), 2, "both executors worked")


class Quantiles(unittest.TestCase):
    def test_ranks_stay_within_a_thousandth(self):
        ordered = sorted(visits()["latency.ms"])
        options = ["-q", "0.001,0.01,0.25,0.5,0.75,0.99,0.999"]
        for suffix in ("csv", "parquet"):
            with self.subTest(suffix):
                answer = shown(
                    sketch_visits(suffix, "quantiles", "latency.ms", options=options).saved
                )
                summary = answer["count"], answer["min"], answer["max"], len(answer["quantiles"])
                self.assertEqual(summary, (ROWS, ordered[0], ordered[-1], 7))
                for found in answer["quantiles"]:
                    self.assertLess(rank_error(ordered, found["q"], found["value"]), 0.001, found)


class Calls(unittest.TestCase):
    def test_no_rows_give_an_empty_sketch(self):
        self.assertEqual(shown(sketch(frame().limit(0), "distinct", "id").saved)["estimate"], 0)

    def test_wrong_calls_are_refused_before_any_task(self):
        table = frame().withColumn("list", F.array("id"))
        for cause, column, more in [
            ("no column 'name'", "name", {}),
            ("single values", "list", {}),
            ("--precision", "id", {"options": ["--precision", "40"]}),
            ("cannot find", "id", {"program": str(FOLDER / "absent")}),
        ]:
            with self.subTest(cause), self.assertRaisesRegex(Refused, cause):
                sketch(table, "distinct", column, **more)
        with self.assertRaisesRegex(Refused, "holds numbers"):
            sketch(table, "quantiles", "latency.ms", options=["--decimal=comma"])

    def test_bad_data_fails_the_job_with_the_commands_reason(self):
        words = cluster().range(0, 100_000, numPartitions=1).select(F.lit("soon").alias("ms"))
        with self.assertRaisesRegex(Refused, '^"soon" is not a number.*$'):
            sketch(words, "quantiles", "ms")

    def test_as_a_script(self):
        table, saved = FOLDER / "small.tsv", FOLDER / "small.sk"
        table.write_text('n\tword\n1\ta,b\n2\tc\n3\t"a,b"\n4\t\n')
        call = [sys.executable, sketchlet_spark.__file__, "top", table, "-c", "word", "--json"]
        call += [
            "--single-line",
            "--save",
            saved,
            "--master",
            "local[1]",
            "--",
            "-k",
            "1",
            "--seed=3",
        ]
        answer = json.loads(run(*call))
        self.assertEqual(counts(answer), {"a,b": 2})
        self.assertEqual(shown(saved.read_bytes(), "--seed=3"), answer)
