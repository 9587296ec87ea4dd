import contextvars
import itertools
import logging
import socket
import struct
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from types import SimpleNamespace

import httpx
import numpy as np
import pytest
import uvicorn

from helpers import serving
from saddlescope import Scene, basins, cache, limits, paths, work
from saddlescope.optimize import swarm
from saddlescope.web import server


def post(client, route, **body):
    response = client.post(f"api/{route}", json=body)
    assert response.status_code == 200, response.text
    return response.json()


def test_the_shapes_of_replies(client):
    grid = post(client, "surface", f="log(x) + 2y", view=[-1, 1, 0, 4], size=3)
    assert grid.pop("test_loss") is None
    assert grid == {"x": [-1, 0, 1], "y": [0, 2, 4], "loss": [[None, None, 0], [None, None, 4], [None, None, 8]]}
    probe = post(client, "probe", f="x^2 - 3y^2", at=[1, 1])
    assert (probe["loss"], probe["gradient"], probe["hessian"], probe["eigenvalues"]) == (
        -2,
        [2, -6],
        [[2, 0], [0, -6]],
        [-6, 2],
    )
    assert np.abs(probe["eigenvectors"]).tolist() == [[0, 1], [1, 0]]
    (path,) = post(client, "paths", f="x^2/2", start=[1], steps=1, runs=[{"optimizer": "gd", "params": {"lr": 1}}])[
        "paths"
    ]
    assert [path[key] for key in ("x", "loss", "grad_norm", "verdict")] == [[1, 0], [0.5, 0], [1, 0], "minimum"]
    found = post(client, "critical-points", f="himmelblau")
    assert (len(found["points"]), found["curves"], found["flat"], found["undecided"], found["complete"]) == (
        9,
        [],
        [],
        [],
        True,
    )
    scene = post(client, "scene", link=post(client, "link", f="booth")["link"])
    assert post(client, "paths", **scene) == post(client, "paths", f="booth")
    assert client.post("api/table", content=b"a,b\n1,\n").json()["columns"] == [{"name": "a", "values": [1]}]
    catalog = client.get("api/catalog").json()
    assert [len(catalog[key]) for key in ("surfaces", "optimizers", "lessons")] == [40, 26, 17]


@pytest.mark.parametrize(
    ("route", "body", "field", "words"),
    [
        ("paths", {"f": "x", "stpes": 1}, "stpes", "stpes"),
        ("paths", {}, "f", "formula"),
        ("probe", {"f": "x"}, "at", "at"),
        ("paths", {"f": "x+" * 2000 + "x"}, "f", "4,000"),
        ("paths", {"f": "x", "steps": 1_000_001}, "steps", "1,000,000"),
        ("paths", {"f": "x", "runs": [{"optimizer": "gd"}] * 17}, "runs", "16"),
        ("surface", {"f": "x", "size": 1025}, "size", "1,024"),
        ("paths", {"f": "x", "steps": 1_000_000}, "steps", "2,000,000"),
        ("paths", {"f": "x", "view": [1, 1, 0, 1]}, "view", "below"),
        ("basins", {"f": "bowl", "size": 1024, "steps": 1_000_000}, None, "budget"),
        ("paths", {"f": "x", "start": ["a", 1]}, "start.0", "number"),
        ("paths", {"data": {"set": "line", "rows": 1_000_001}}, "data.rows", "1,000,000"),
        ("paths", {"data": {"set": "line"}, "steps": 1_000_000, "thin": 100}, None, "budget"),
        ("paths", {"data": {"x": [1], "y": [2]}, "loss": "cross_entropy"}, "loss", "row 1"),
        ("paths", {"f": "x", "runs": [{"optimizer": "gd", "schedule": "1/(t-3)"}]}, "runs.0.schedule", "step 3"),
    ],
)
def test_a_refusal_names_its_cause(client, route, body, field, words):
    response = client.post(f"api/{route}", json=body)
    assert (response.status_code, response.json()["error"]["field"]) == (422, field)
    assert words in response.json()["error"]["message"]


def test_bodies_are_bounded(client):
    assert "5,000,000 numbers" in client.post("api/paths", content=b'{"data": [' + b"1," * 5_100_000).text
    assert client.post("api/paths", content=b"{").status_code == 400
    assert client.post("api/paths", content=b'{"f": "x"' + b" " * (1 << 20) + b"}").status_code == 413
    assert client.post("api/table", content=(b"0" * (1 << 20) for _ in range(65))).status_code == 413


def test_what_would_exhaust_memory_is_refused_or_done_in_parts(client, monkeypatch):
    assert client.post("api/paths", content=b'{"data": [' + b"{}," * 1_000_000 + b"1]}").status_code == 413
    assert "limit" in client.post("api/table", content=b"1," * 1_000_000).json()["error"]["message"]
    whole = basins(Scene(f="hills"), size=40).cells
    monkeypatch.setattr(swarm, "MOST_STATE", 999)
    np.testing.assert_array_equal(basins(Scene(f="hills"), size=40).cells, whole)


def test_messages_follow_the_language(client):
    error = client.post("api/paths", json={"f": "x + sni(y)"}, headers={"Accept-Language": "zh-CN,en;q=0.5"}).json()[
        "error"
    ]
    assert (error["position"], "是不是想写 sin" in error["message"]) == (4, True)
    assert '<html lang="zh-Hans">' in client.get("?lang=zh").text
    assert '<html lang="en">' in client.get("?lang=en", headers={"Accept-Language": "zh"}).text


def test_rows_are_sent_once(client):
    assert client.post("api/paths", json={"data": {"sha256": "0" * 64}}).status_code == 409
    columns = {"x": [1, 2, 3], "y": [2, 5, 7]}
    digest = post(client, "describe", data=columns)["sha256"]
    assert post(client, "paths", data={"sha256": digest}) == post(client, "paths", data=columns)


def test_thinning_keeps_spikes_and_exact_values(client):
    scene = {"f": "0", "start": [0, 0], "steps": 300_000, "runs": [{"rule": "theta = where(t == 123457, 9, sin(t))"}]}
    (sent,), (whole,) = post(client, "paths", **scene, thin=500, around=200_000)["paths"], paths(Scene(**scene))
    assert len(sent["x"]) <= 900 and max(sent["x"]) == 9
    assert {0, 199_999, 200_000, 300_000} <= set(sent["steps"])
    assert sent["x"] == whole.x[sent["steps"]].tolist()


def test_the_page_and_its_files(client):
    for name in ("", "docs"):
        response = client.get(name)
        assert "default-src 'self'" in response.headers["content-security-policy"]
        assert "//" not in response.text.replace("http://www.w3.org", "")
    script = client.get(client.get("").text.split('<script type="module" src="')[1].split("js/")[0] + "plotly.min.js")
    assert (script.headers["content-encoding"], "immutable" in script.headers["cache-control"]) == ("gzip", True)
    assert client.get("static/old/plotly.min.js").status_code == 404
    assert "content-encoding" not in client.get("api/catalog").headers


def test_maps_never_block_paths_and_a_full_queue_says_so():
    with (
        serving(SADDLESCOPE_HEAVY_QUEUE="2") as (address, _),
        httpx.Client(base_url=address, timeout=30, trust_env=False) as client,
    ):
        endless = {"f": "rastrigin", "size": 64, "steps": 500_000, "runs": [{"optimizer": "adam"}]}
        with ThreadPoolExecutor(3) as pool:
            attempts = [pool.submit(client.post, "api/basins", json=endless, timeout=1.5) for _ in range(3)]
            refused = next(attempt.result() for attempt in as_completed(attempts))
            assert (refused.status_code, refused.headers["retry-after"]) == (503, "1")
            assert client.get("healthz").status_code == 200 and post(client, "paths", f="bowl")["paths"]
        while (response := client.post("api/basins", json={"f": "bowl", "size": 4})).status_code == 503:
            time.sleep(0.05)
        assert response.status_code == 200


class LeavesLater(threading.Event):
    """A client who goes once the work has looked for them a few times."""

    def __init__(self, patience):
        super().__init__()
        self.looks, self.patience = itertools.count(1), patience

    def is_set(self):
        return next(self.looks) > self.patience


WAVE = {"set": "wave", "rows": 400_000}
LONG_MODEL = "b" + "".join(f" + sin({k}w*x + b)/{k}" for k in range(1, 9))


@pytest.mark.parametrize(
    "task",
    [
        lambda: basins(Scene(f="bowl", steps=100_000), size=256),
        lambda: paths(Scene(f="ackley", steps=1_000_000, runs=[{"optimizer": "adam"}] * 16)),
        lambda: Scene(data=WAVE, model=LONG_MODEL),
    ],
    ids=["a map", "paths", "choosing defaults"],
)
def test_work_stops_part_way_when_its_client_goes(task):
    client = LeavesLater(patience=10)
    context = contextvars.copy_context()
    context.run(work.abandoned.set, client)
    with pytest.raises(work.Cancelled):
        context.run(task)
    assert 10 < next(client.looks) - 1 <= 10 + work.CORES  # each thread stops at its next look


def test_a_client_that_goes_frees_its_thread():
    with serving() as (address, _), httpx.Client(base_url=address, trust_env=False) as client:
        endless = {"f": "rastrigin", "size": 64, "steps": 500_000, "runs": [{"optimizer": "adam"}]}
        for _ in range(12):  # together they would hold both heavy threads for far longer than the timeout below
            with pytest.raises(httpx.ReadTimeout):
                client.post("api/basins", json=endless, timeout=0.3)
        assert client.post("api/basins", json={"f": "bowl", "size": 4}, timeout=3).status_code == 200


@pytest.mark.parametrize("absent", ["start", "runs"])
def test_choosing_a_default_is_counted_and_queued(absent, monkeypatch):
    said = {"data": WAVE, "model": f"{LONG_MODEL} + {len(absent)}", "start": (1, 1), "view": (0, 2, 0, 2), "runs": []}
    Scene(**said)
    without = {name: value for name, value in said.items() if name != absent}
    quick = contextvars.copy_context()
    quick.run(work.allowance.set, 1e6)
    assert quick.run(Scene, **said).start == (1, 1)
    with pytest.raises(work.Heavy):
        quick.run(Scene, **without)
    monkeypatch.setattr(limits.budget, "work", 1e6)
    with pytest.raises(ValueError, match="budget"):
        Scene(**without)


def test_the_cache_is_bounded_in_bytes():
    for i in range(200):
        cache.keep(("test", i), i, 1 << 20)
    assert (cache.recall(("test", 0)), cache.recall(("test", 199))) == (None, 199)


def test_a_taken_port_is_avoided_and_the_server_stops_cleanly():
    with socket.socket() as holder:
        with suppress(OSError):  # it is taken already
            holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            holder.bind(("127.0.0.1", 8000))
            holder.listen()
        with serving("--workers", "2") as (address, process):
            assert ":8000" not in address
            assert httpx.get(f"{address}healthz", trust_env=False, timeout=30).status_code == 200
        assert process.returncode == 0


@pytest.mark.parametrize("workers", [1, 2])
def test_windows_gets_winloop(workers, monkeypatch):
    configs, winloop = [], SimpleNamespace(new_event_loop=object())

    def runner(config, **_):
        configs.append(config)
        return SimpleNamespace(run=lambda *_: None)

    monkeypatch.setitem(sys.modules, "winloop", winloop)
    monkeypatch.setattr(server, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(server, "Multiprocess", runner)
    monkeypatch.setattr(uvicorn, "Server", runner)
    with server.listen("127.0.0.1", 0) as listener:
        server.serve(listener, workers, browser=False)
    assert [config.get_loop_factory() for config in configs] == [winloop.new_event_loop]


@pytest.mark.parametrize("workers", ["1", "2"])
def test_the_server_outlives_connections_that_are_reset(workers):
    abruptly = struct.pack("HH" if sys.platform == "win32" else "ii", 1, 0)
    with serving("--port", "0", "--workers", workers) as (address, _):
        for _ in range(2):  # the first ones are reset while the server starts, so before they are accepted
            for sent in (b"", b"GET /healthz HT", b"GET / HTTP/1.1\r\nHost: a\r\n\r\n") * 30:
                with socket.create_connection(("127.0.0.1", httpx.URL(address).port)) as phone:
                    phone.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, abruptly)
                    phone.sendall(sent)
            assert httpx.get(f"{address}healthz", trust_env=False, timeout=30).status_code == 200


def test_a_reply_that_winloop_could_not_send_is_not_logged_as_a_fault():
    def is_logged(error):
        return server._is_a_fault(logging.makeLogRecord({"exc_info": error and (type(error), error, None)}))

    errors = [RuntimeError("Cannot call write() when UVStream is closing"), RuntimeError("another"), None]
    assert list(map(is_logged, errors)) == [False, True, True]
