import errno
import os
import random
import signal
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

import neuhh
from neuhh.policies.controller.network import Link
from neuhh.study.jobs import Workers
from neuhh.training import evolution
from neuhh.training.genome import Genome, mean_links
from neuhh.training.racing import Track, per_cent_above, race, trials
from neuhh.training.settings import Settings
from neuhh.training.validation import Margin, validate
from neuhh.training.wiring import Wiring
from tests.commands import refusal, run, start, wait_until

QUICK = "train tai30b tai30a --population 8 --solve-time 0.004 --run-time 0.001"
QUICKLY = {"population": 8, "solve_time": 0.004, "run_time": 0.001}
ONLY_RESTARTS = {"restart.weight": 50.0, "restart.length": 0.0, "restart.tolerance": 1.0}


@pytest.fixture(scope="module")
def untrained():
    return replace(neuhh.train("tai12a", generations=1, **QUICKLY), links=[], ranges={})


def test_workers_and_resuming_do_not_change_the_controller(folder):
    run(f"{QUICK} --generations 4 --jobs 1 --out one.pkl")
    run(f"{QUICK} --generations 4 --jobs 2 --out two.pkl")
    run(f"{QUICK} --generations 2 --out resumed.pkl")
    run(f"{QUICK} --generations 4 --out resumed.pkl --resume")
    run(f"{QUICK} --generations 4 --out other.pkl --seed 2")
    one, two, resumed, other = (
        (folder / f"{name}.pkl").read_bytes() for name in ("one", "two", "resumed", "other")
    )
    assert one == two == resumed != other
    assert (folder / "one.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_training_resumes_to_the_same_controller(folder, stop):
    process = start(f"{QUICK} --generations 1000 --out killed.pkl")
    wait_until((folder / "killed.checkpoint").exists)
    process.send_signal(stop)
    process.communicate()
    assert process.returncode == (130 if stop == signal.SIGINT else -stop)
    assert "--resume" in refusal(f"{QUICK} --out killed.pkl")
    run(f"{QUICK} --generations 1 --out killed.pkl --resume")
    resumed = neuhh.load_controller("killed.pkl")
    done = resumed.training["generations"]
    assert resumed.links == neuhh.train(["tai30b", "tai30a"], generations=done, **QUICKLY).links


def test_a_full_disk_leaves_the_last_checkpoint_whole(folder, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    run(f"{QUICK} --generations 1")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        assert "No space left" in run(f"{QUICK} --generations 2 --resume", status=1).stderr
    assert {path: path.read_bytes() for path in folder.iterdir()} == before
    assert "after 2 generations" in run(f"{QUICK} --generations 2 --resume").stdout


def test_resuming_another_training_is_refused(folder):
    run(f"{QUICK} --generations 1")
    assert "seed 1, not 2" in refusal(f"{QUICK} --seed 2 --resume")
    assert "instance data" in refusal(f"{QUICK} --cut 20 --resume")
    assert "exists" in refusal(QUICK)


def test_training_learns_to_undo_a_bad_table(untrained):
    feeble_kicks = {"kick.weight": 1.0, "kick.intensity": 0.2, "kick.length": 0.3}
    bad = replace(untrained, table={name: (v, v, 0.0) for name, v in feeble_kicks.items()})
    trained = neuhh.train("tai50b", init=bad, generations=8, solve_time=0.003, run_time=0.002)
    runs = neuhh.compare("tai50b", [bad, trained], effort=3e3, runs=30)
    before, after = np.reshape([each.gap for each in runs], (2, 30)).mean(axis=1)
    assert after < 0.7 * before


def test_init_keeps_the_network_and_inputs_limits_new_links(untrained):
    links = [Link("rank", "hidden.90", 0.3), Link("hidden.90", "kick.length", 0.2)]
    wiring = Wiring({"one": 1.0, "rank": 0.0}, {}, ["kick.length"], {}, {})
    first = evolution.networks(evolution.first_generation(wiring, 4, links, seed=1), wiring)[0]
    assert first == [Link("rank", "hidden.1", 0.3), Link("hidden.1", "kick.length", 0.2)]
    constant = neuhh.train("tai30b", generations=2, inputs=["one"], **QUICKLY)
    assert not {link.source for link in constant.links} & {*constant.inputs} - {"one"}


def test_a_timed_training_ends_and_leaves_the_global_generator_alone():
    random.seed(7)
    state = random.getstate()
    controller = neuhh.train("tai20a", time=0.5, pool="paper", **QUICKLY)
    assert random.getstate() == state
    assert "static" in controller.training["verdict"]
    assert neuhh.solve("tai20a", controller, effort=100).usage.keys() >= {"guided_insert"}


def test_draws_from_the_global_generator_during_breeding_change_nothing(monkeypatch):
    undisturbed, mutate = neuhh.train("tai30b", generations=3, **QUICKLY), Genome.mutate

    def mutate_while_another_thread_draws(genome, config):
        random.random()
        mutate(genome, config)

    monkeypatch.setattr(Genome, "mutate", mutate_while_another_thread_draws)
    assert neuhh.train("tai30b", generations=3, **QUICKLY) == undisturbed


@pytest.mark.parametrize("size", [4, 100])
def test_evolution_keeps_its_size_and_a_sound_state_under_wild_fitness(size):
    wiring = Wiring(dict.fromkeys("abcdef", 1.0), {"a": 0.03}, list("uvwxyz"), {}, {})
    state, rng = evolution.first_generation(wiring, size, [], seed=3), np.random.default_rng(3)
    species = set()
    for _ in range(12):
        state = evolution.next_generation(state, wiring, rng.pareto(0.3, size).tolist(), seed=3)
        evolution.check_state(state, wiring, size)
        species.add(len(state["species"]))
    assert (max(species) > 1) == (size > 64)


def test_a_race_ranks_a_bad_policy_last_and_drops_it():
    policies = [neuhh.Static(ONLY_RESTARTS), *(neuhh.Static() for _ in range(3))]
    with Workers([neuhh.read("tai60b")], jobs=1) as workers:
        track = Track(workers, "strong")
        standings = race(track, policies, neuhh.Static(ONLY_RESTARTS), trials(1, [0.01], 0, 1))
    assert standings.order == [1, 2, 3, 0]
    assert standings.leader < 0
    assert track.seconds_run == pytest.approx(0.01 * (4 + 3 + 2 + 3 * 3))


def test_heats_rank_fairly_although_their_instances_differ_in_scale():
    policies = [neuhh.Static(ONLY_RESTARTS if at in (0, 1) else {}) for at in range(12)]
    with Workers([neuhh.read("tai60b"), neuhh.read("tai60a")], jobs=1) as workers:
        track = Track(workers, "strong")
        order = race(track, policies, neuhh.Static(), trials(2, [0.01], 0, 1), heats=2).order
    assert sorted(order) == list(range(12))
    assert set(order[-2:]) == {0, 1}


def test_a_knob_moves_its_settings_as_one_and_keeps_a_starting_controller():
    wiring = Wiring({"one": 1.0}, {"one": 0.1}, list("abc"), {"b": None}, {}, [(0.25, ["a", "b"])])
    genomes = evolution.networks(evolution.first_generation(wiring, 40, [], seed=1), wiring)
    weights = [{link.target: link.weight for link in wiring.to_controller(g)} for g in genomes[1:]]
    assert all(each.get("a") == each.get("b") for each in weights)
    narrow, usual = (np.std([each.get(name, 0) for each in weights]) for name in "ac")
    assert 0.1 < narrow / usual < 0.5
    start = [Link("one", "a", 0.5), Link("one", "b", -0.25), Link("time", "b", 0.125)]
    assert sorted(wiring.to_controller(wiring.to_genome(start))) == start


def test_a_finalist_worse_than_the_start_is_vetoed_and_a_tie_passes(untrained):
    worse = replace(untrained, table={name: (v, v, 0) for name, v in ONLY_RESTARTS.items()})
    tie = replace(untrained, name="tie")
    settings = Settings(1, "strong", 8, solve_time=0.01, run_time=0.01, inputs=None)
    with Workers([neuhh.read("tai60b")]) as workers:
        track = Track(workers, "strong")
        champion, verdict = validate(track, [worse], untrained, settings, 1, 0.2)
        assert champion is untrained
        assert "Every finalist was worse" in verdict
        champion, verdict = validate(track, [worse, tie], untrained, settings, 1, 0.2)
        assert champion is tie
        assert "ties with static" in verdict


def test_the_verdict_claims_only_what_the_interval_shows():
    assert "beats static" in Margin(np.array([-1.0, -1.2, -0.8])).describe(2)
    assert "-1.497% to -0.503%" in Margin(np.array([-1.0, -1.2, -0.8])).describe(2)
    assert "cannot be told from" in Margin(np.array([-1.0, -2.0, 0.5])).describe(2)


def test_margins_are_right_for_zero_and_negative_costs():
    costs, baseline = np.array([0.0, 5.0, -110.0]), np.array([0.0, 0.0, -100.0])
    assert per_cent_above(costs, baseline).tolist() == [0, 100, -10]


def test_trials_cover_the_instances_with_seeds_that_users_do_not_type():
    batch = list(islice(trials(3, [1.0], 2, 1, 0), 4))
    assert [trial.instance for trial in batch] == [2, 0, 1, 2]
    assert min(trial.seed for trial in batch) >= 2**32


def test_the_mean_network_counts_a_missing_link_as_zero():
    networks = [[Link("one", "a", 0.4)], [Link("one", "a", 0.2), Link("time", "b", -0.2)]]
    assert mean_links(networks) == [("one", "a", pytest.approx(0.3)), ("time", "b", -0.1)]
