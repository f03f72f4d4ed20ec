import errno
import json
import os
import signal
import subprocess
import sys

import pytest

import neuhh
from tests.commands import refusal, run, run_json, start, wait_until


def test_json_is_one_object_for_each_run_and_nothing_else(folder):
    line = "solve tai12a --instance grid60a --controller A --selector dqn --runs 2 --effort 500"
    rows = run_json(line)
    assert [(row["instance"], row["method"], row["seed"]) for row in rows] == [
        (instance, method, seed)
        for instance in ("tai12a", "grid60a")
        for method in ("A", "dqn")
        for seed in (1, 2)
    ]
    fields = "instance problem method seed cost best_known gap rounding seconds effort solution"
    assert " ".join(rows[0]) == fields
    assert rows[0]["cost"] == neuhh.read("tai12a").cost(rows[0]["solution"])
    assert rows[0]["gap"] == pytest.approx(100 * (rows[0]["cost"] / 224416 - 1))
    assert rows[-1]["best_known"] is rows[-1]["gap"] is None
    assert not list(folder.iterdir())


def test_a_controller_alone_meets_the_selectors_on_unseen_instances_of_its_kind(folder):
    rows = run_json("solve --controller A.pkl --effort 200")
    assert {row["method"] for row in rows} == {"A", "static", "dmab", "frrmab", "dqn"}
    assert {row["instance"] for row in rows} == {"tai50a", "tai80a", "tai100a"}


@pytest.mark.parametrize(
    ("family", "method"),
    [("grid", "qap"), ("solomon", "vrptw"), ("uniform", "tsp"), ("x", "cvrp")],
)
def test_the_default_method_of_each_problem(family, method):
    assert neuhh.solve(neuhh.generate(family, 12), effort=100).method == method


def test_a_tsp_far_larger_than_those_trained_on_gets_static():
    assert neuhh.solve(neuhh.generate("uniform", 20_001), effort=1).method == "static"


def test_a_specialist_far_from_home_says_so():
    assert "unlike what A was trained on" in run("solve tai60b --controller A --effort 9").stderr
    assert run("solve tai80a --controller A --effort 9").stderr == ""


def test_the_summary_has_a_row_for_each_method():
    table = run("solve tai20a --selector static --selector dmab --runs 3 --effort 99").stdout
    assert [line.split()[:3] for line in table.splitlines()[2:]] == [
        ["tai20a", "static", "3"],
        ["tai20a", "dmab", "3"],
    ]


def test_a_selector_constant_reaches_the_search():
    line = "solve tai30a --pool paper --selector dqn --effort 2000"
    (typed,), (plain,) = run_json(f"{line} --set dqn.epsilon=0.9"), run_json(line)
    called = neuhh.solve("tai30a", neuhh.DQN(epsilon=0.9), pool="paper", effort=2000)
    assert typed["solution"] == called.solution != plain["solution"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("solve tai61a", "did you mean tai60a"),
        ("solve missing.dat", "no such file"),
        ("solve .", "a folder"),
        ("solve", "name an instance"),
        ("solve tai12a --controller nobody", "no such file"),
        ("solve tai12a --controller A --pool paper", "strong pool"),
        ("solve tai12a --capacity 3", "--capacity does not apply"),
        ("solve tai12a --cut 13", "cannot be cut"),
        ("solve tai12a --time -1", "time must be above 0"),
        ("solve tai12a --runs 0", "runs must be"),
        ("solve tai12a --jobs 0", "jobs must be"),
        ("solve tai12a --out x.tour", ".sln or .csv"),
        ("solve tai12a --out no/x.sln", "folder does not exist"),
        ("solve tai12a tai15a --out x.sln", "one instance"),
        ("solve tai12a --set dmab.scale=1", "not among"),
        ("solve --flows f.csv", "both --flows and --distances"),
        ("train", "name an instance"),
        ("train tai12a --resume", "tai12a.checkpoint"),
        ("train tai12a --time 1 --generations 1", "not both"),
        ("generate cubes", "unknown family"),
        ("generate grid --size 1000000000", "from 1 to 5,000"),
        ("check tai12a", "one instance and one solution"),
    ],
)
def test_bad_input_gets_one_line(folder, line, cause):
    assert cause in refusal(line)
    assert not list(folder.iterdir())


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("solve tai12a --effort 9 --out kept.sln", "kept.sln"),
        ("solve tai12a --effort 9 --plot kept.png", "kept.png"),
        ("generate grid --size 4", "grid-4-1.dat"),
        ("train tai12a --generations 1 --population 4 --solve-time 0.001", "tai12a.pkl"),
    ],
)
def test_an_existing_file_is_kept_unless_forced(folder, line, name):
    (folder / name).write_text("mine")
    assert "--force" in refusal(line)
    assert (folder / name).read_text() == "mine"
    run(f"{line} --force")
    assert (folder / name).read_bytes() != b"mine"


def test_a_full_disk_keeps_the_old_file_and_still_prints_the_result(folder, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    run("solve tai12a --effort 9")  # loads the kernels first
    (folder / "best.sln").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    result = run("solve tai12a --effort 9 --out best.sln --force --json", status=1)
    assert result.stderr == "Error: best.sln: No space left on device\n"
    assert json.loads(result.stdout)["instance"] == "tai12a"
    assert [(path.name, path.read_text()) for path in folder.iterdir()] == [("best.sln", "old")]


def test_ctrl_c_delivers_the_best_so_far(folder):
    # The tiny instance ends by itself, which shows that the long run is next.
    run("generate tai-a --size 4")
    process = start("solve tai-a-4-1.dat tai60a --time 900 --jobs 1 --json --results saved")
    wait_until(lambda: list(folder.glob("saved/runs/*.json")))
    process.send_signal(signal.SIGINT)
    output, errors = process.communicate()
    assert (process.returncode, errors) == (130, "Interrupted.\n")
    _, cut_short = map(json.loads, output.splitlines())
    assert cut_short["cost"] == neuhh.read("tai60a").cost(cut_short["solution"])
    assert len(neuhh.load_results("saved").results) == 1


@pytest.mark.parametrize(
    "family", ["tai-a", "tai-b", "grid", "uniform", "drilling", "x", "solomon"]
)
def test_a_generated_file_is_the_generated_instance(folder, family):
    paths = run(f"generate {family} --size 12 --count 2 --seed 4 --out sets").stdout.split()
    result = neuhh.solve(paths[1], "static", effort=500)
    assert result.instance == f"{family}-12-5"
    assert neuhh.generate(family, 12, 5).cost(result.solution) == result.cost


def test_instances_lists_and_filters():
    assert len(run("instances").stdout.splitlines()) == 2 + 465 + 4
    (row,) = run("instances TAI60A").stdout.splitlines()[2:]
    assert row.split() == ["tai60a", "qap", "built", "in", "60", "7205962"]


def test_help_does_not_load_the_compiler():
    code = "import sys, neuhh.cli.main as m; m.main(['--help'], standalone_mode=False);"
    code += "sys.exit(bool({'numba', 'numpy'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], stdout=subprocess.DEVNULL).returncode == 0
