"""The manual's Spark snippets, run as they are written."""

import os
import subprocess
import unittest
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from snippets import snippets

import sketchlet_spark

from .support import FOLDER, cluster, lines, run, shown

PAGE = "docs/interchange.md"
HERE = FOLDER / "manual"


def only(language, holding):
    (snippet,) = [snippet for snippet in snippets(PAGE, language) if holding in snippet]
    return snippet


def setUpModule():
    (HERE / "logs").mkdir(parents=True)
    (HERE / "sketches").mkdir()
    (HERE / "logs/monday.csv").write_text("page,bytes\n/a,5\n/b,7\n/a,4\n")
    (HERE / "sketchlet_spark.py").symlink_to(sketchlet_spark.__file__)
    visits = {"user": ["ann", "bo", "ann"], "user_id": [1, 2, 1]}
    pq.write_table(pa.table(visits), HERE / "visits.parquet")
    pq.write_table(pa.table({"ms": [12], "route": ["/"]}), HERE / "requests.parquet")


def visits():
    return cluster().read.parquet(str(HERE / "visits.parquet"))


class Manual(unittest.TestCase):
    def test_the_query_joins_a_saved_file_with_a_table(self):
        options = ["--format=datasketches", "--key-type=int", "--save", HERE / "sketches/edge.hll"]
        run("sketchlet", "distinct", *options, given=lines(range(2, 15)))
        visits().createOrReplaceTempView("visits")
        query = only("sql", "binaryFile").replace("`sketches`", f"`{HERE / 'sketches'}`")
        self.assertEqual(cluster().sql(query).first()[0], 14)

    def test_the_program(self):
        names = {"visits": visits()}
        exec(only("python", "sketchlet_spark"), names)
        self.assertEqual((shown(names["saved"])["estimate"], names["skipped"]), (2, 0))

    def test_the_command_lines(self):
        script = only("sh", "spark-submit").replace("spark://HOST:7077", "local")
        path = f"{Path(os.environ['SPARK_HOME'], 'bin')}:{os.environ['PATH']}"
        printed = subprocess.check_output(
            ["bash", "-ec", script], cwd=HERE, env={**os.environ, "PATH": path}, text=True
        )
        distinct, *top, quantiles = printed.splitlines()
        self.assertEqual((distinct, top), ("2", ["9\t/a", "7\t/b"]))
        self.assertIn('{"q":0.99,"value":12.0}', quantiles)
        self.assertEqual(shown((HERE / "users.sk").read_bytes())["estimate"], 2)
