"""Fitting on real Dask worker processes."""

import os
import signal
import socket

import numpy as np
import pytest
from archives import rows, toy, write_records
from commands import run
from distributed import Client, LocalCluster
from drifting import draw_archive

from chronotopic.modeling import DTM
from chronotopic.modeling.errors import InputError
from chronotopic.modeling.models.core.e_step import Shard


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as connected:
        yield connected


@pytest.fixture(scope="module")
def local():
    X, years, _ = draw_archive(4, 4, 100, drift=0.05)
    return X, years, DTM(4, random_state=0).fit(X, years=years)


def fit_on(client, local, progress):
    X, years, expected = local
    model = DTM(4, random_state=0, scheduler=client.scheduler.address, progress=progress)
    model.fit(X, years=years)
    for name in "components_", "spread_", "gamma_":
        np.testing.assert_allclose(getattr(model, name), getattr(expected, name), rtol=1e-4)


def test_the_result_is_the_local_one_and_no_worker_holds_every_document(client, local):
    def documents_held(dask_worker):
        return sum(len(x.slices) for x in dask_worker.data.values() if isinstance(x, Shard))

    held = []

    def look(stage, done, total):
        if stage.startswith("Following"):
            held.append(list(client.run(documents_held).values()))

    fit_on(client, local, look)
    assert min(held[0]) > 0 and sum(held[0]) == 400
    assert np.max(held) < 400


def test_a_killed_worker_changes_nothing(client, local):
    victims = list(client.run(os.getpid).values())[:1]

    def kill(stage, done, total):
        if stage.startswith("Following") and victims:
            os.kill(victims.pop(), getattr(signal, "SIGKILL", signal.SIGTERM))

    fit_on(client, local, kill)
    assert not victims


def test_build_takes_a_scheduler(client, tmp_path):
    path, address = write_records(toy(), tmp_path / "toy.jsonl"), client.scheduler.address
    before = client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks)
    built = run("build", path, "--db", tmp_path / "a.db", "--topics", 2, "--scheduler", address)
    assert built.status == 0
    assert client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks) > before
    assert rows(tmp_path / "a.db", "SELECT count(*) FROM topics") == [(2,)]


def test_an_address_without_a_scheduler_is_named(monkeypatch):
    monkeypatch.setattr("chronotopic.modeling.compute.cluster._CONNECTING", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(InputError, match=f"No Dask scheduler answers at {address}"):
            DTM(2, scheduler=address).fit([[1, 2], [3, 0]])
