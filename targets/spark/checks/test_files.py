"""Over CSV files, the job gives the command's answer or the command's refusal."""

import gzip
import os
import subprocess
import sys
import unittest

import sketchlet_spark
from sketchlet_spark import Refused, sketch, sketch_csv

from .support import FOLDER, cluster, lines, run, shown


def written(name, content):
    path = FOLDER / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content)
    return path


def top(path, **more):
    return shown(sketch_csv(cluster(), [str(path)], "top", "key", **more).saved)


def single_run(*arguments):
    return shown(run("sketchlet", "top", "-c", "key", "--save=-", *arguments))


def script(*arguments, **environment):
    call = [sys.executable, sketchlet_spark.__file__, *arguments]
    return subprocess.run(call, capture_output=True, text=True, env=os.environ | environment)


class Files(unittest.TestCase):
    def test_the_answer_is_the_commands(self):
        files = {
            "latin.csv": b"key,n\n\xe9,1\n\xe8,1\n\xff,1\n",
            "spaces.csv": b'n, Key \n1, a \n2,a\nn, Key \n3," a"',
            "windows.csv": b'\xef\xbb\xbfTitle\r\nn;key\r\n2;"a\r\nb"\r\n\r\n',
            "little.csv": "\ufeffkey\tn\n上\t1\n".encode("utf-16-le"),
            "big.csv.gz": gzip.compress("\ufeffn,key\n1,上\n".encode("utf-16-be")),
            "empty.csv": b"",
        }
        paths = [written(f"odd/{name}", content) for name, content in files.items()]
        answer = top(FOLDER / "odd")
        self.assertEqual(answer, single_run(*paths))
        self.assertEqual([entry["count"] for entry in answer["keys"]], [2, 2, 1, 1, 1, 1, 1])

    def test_the_refusal_is_the_commands(self):
        for rows, cause in [(b"a,1,2\n", "this row has 3"), (b'"a"b,1\n', "closing quote")]:
            path = written("bad.csv", b"key,n\nz,1\n" + rows)
            with self.subTest(cause), self.assertRaises(Refused) as raised:
                top(path)
            self.assertRegex(str(raised.exception), f"^\\S+bad.csv: line 3: .*{cause}.*$")

    def test_a_large_file_is_split_only_where_that_changes_nothing(self):
        size = "spark.sql.files.maxPartitionBytes"
        cluster().conf.set(size, "2k")
        self.addCleanup(cluster().conf.unset, size)
        rows = lines(f"{number},k{number % 3}" for number in range(600))
        for head, single_line in [(b"", True), (b"Title\n", True), (b"", False)]:
            with self.subTest(head=head, single_line=single_line):
                path = written("long.csv", head + b"n,key\n" + rows)
                self.assertEqual(top(path, single_line=single_line), single_run(path))
        with self.assertRaisesRegex(Refused, "then byte 2048: .*this row has 3"):
            top(written("long.csv", b"n,key\n" + rows + b"1,2,3\n"), single_line=True)
        with self.assertRaisesRegex(Refused, "leave out --single-line"):
            top(written("long.csv", "n,key\n\ufeffkey,n\n".encode() + rows), single_line=True)
        self.assertEqual(cluster().conf.get(size), "2k")

    def test_sparks_own_failure_is_one_line(self):
        cut = written("cut.csv.gz", gzip.compress(b"key\n" + lines(range(9000)))[:-99])
        for path in (cut, FOLDER / "absent.csv"):
            with self.subTest(path.name), self.assertRaises(Refused) as raised:
                top(path)
            self.assertRegex(str(raised.exception), f"^.*{path.name}.*$")

    def test_spark_connect_is_refused_by_name(self):
        stand_in = type("DataFrame", (), {"__module__": "pyspark.sql.connect.dataframe"})
        with self.assertRaisesRegex(Refused, "Spark Connect"):
            sketch(stand_in(), "top", "key")
        done = script("top", "any.csv", "-c", "key", SPARK_REMOTE="local")
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stderr, "^sketchlet_spark: Spark Connect .*$")

    def test_names_must_say_the_format(self):
        self.assertIn("pass --input-format", script("top", "folder", "-c", "key").stderr)
