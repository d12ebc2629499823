"""The lint of includes finds each kind of fault, and passes what is in order."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

LINT = Path(__file__).parents[2] / "installer" / "lint_includes.py"


def faults_of(includes: dict[str, str]) -> str:
    """Lints a checkout in which each file includes one header."""
    with tempfile.TemporaryDirectory() as root:
        for name, header in includes.items():
            (file := Path(root, name)).parent.mkdir(parents=True, exist_ok=True)
            file.write_text(f'#include "{header}"\n')
        result = subprocess.run([sys.executable, LINT, root], capture_output=True, text=True, check=False)
    assert (result.returncode == 0) == (result.stdout == ""), result
    return result.stdout


class LintIncludesTest(unittest.TestCase):
    def test_includes_that_point_down_pass(self) -> None:
        self.assertEqual(faults_of({"ui/runs/a.cpp": "runtime/load/b.h", "runtime/load/b.h": "model/c.h"}), "")

    def test_an_include_that_points_up_fails(self) -> None:
        self.assertIn("runtime/load is above runtime/query", faults_of({"runtime/query/a.h": "runtime/load/b.h"}))

    def test_a_feature_cannot_include_another(self) -> None:
        self.assertIn("features meet only", faults_of({"ui/runs/a.cpp": "ui/editor/b.h"}))

    def test_a_cycle_inside_a_layer_fails(self) -> None:
        cycle = {"model/a/x.h": "model/b/x.h", "model/b/x.h": "model/c/x.h", "model/c/y.cpp": "model/a/x.h"}
        self.assertIn("closes the cycle", faults_of(cycle))

    def test_a_relative_path_cannot_hide_one(self) -> None:
        self.assertIn("not a path from the top", faults_of({"model/a/x.h": "../../ui/shell/y.h"}))

    def test_a_file_outside_the_layers_fails(self) -> None:
        self.assertIn("is in no layer", faults_of({"runtime/other/a.cpp": "model/b.h"}))


if __name__ == "__main__":
    unittest.main()
