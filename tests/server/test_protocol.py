"""The wire as another language's client sees it, and what a broken one may send."""

import re
import uuid
from pathlib import Path

import msgpack
import psutil
import pytest
import zmq
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from lawseeker.server.operations import OPERATIONS
from lawseeker_client import LawseekerError
from lawseeker_client.keys import OWN_KEY_FILE, Key
from lawseeker_client.protocol import MAX_MESSAGE_BYTES, MAX_WAITING

fuzz = settings(deadline=None, derandomize=True, database=None, suppress_health_check=list(HealthCheck))


@pytest.fixture
def connect(daemon):
    key, context = Key.read(daemon.keys / OWN_KEY_FILE), zmq.Context()
    sockets = []

    def connected(kind=zmq.DEALER, **options):
        socket = context.socket(kind)
        sockets.append(socket)
        curve = {
            "curve_serverkey": key.server_key,
            "curve_publickey": key.public_key,
            "curve_secretkey": key.secret_key,
        }
        for option, value in {**{name: text.encode() for name, text in curve.items()}, **options}.items():
            setattr(socket, option, value)
        socket.rcvtimeo = 200_000
        socket.connect(daemon.address)
        return socket

    yield connected
    context.destroy(linger=0)


def request(op, id=None, **args):
    return msgpack.packb({"version": 1, "id": id or uuid.uuid4().hex, "op": op, "args": args})


def exchange(socket, body):
    socket.send(body)
    return msgpack.unpackb(socket.recv())


@pytest.mark.parametrize(("kind", "options"), [(zmq.DEALER, {}), (zmq.REQ, {}), (zmq.REQ, {"req_correlate": 1})])
def test_each_kind_of_socket_is_answered(connect, kind, options):
    reply = exchange(connect(kind, **options), request("ping", "hello"))
    assert reply == {"version": 1, "id": "hello", "result": {"working": False}}


def test_a_request_sent_again_acts_once(connect, client, name):
    study = client.create_study(name, {"x": (0, 1)}, round_steps=1, budget=2)
    for body in request("tell", study=name, point={"x": 1}, value=2), request("ask", study=name):
        impatient = connect()
        impatient.send(body)
        assert exchange(impatient, body)["result"] == exchange(connect(), body)["result"]
    assert [trial.state for trial in study.trials()] == ["labelled", "pending"]


def test_an_id_used_for_another_request_is_refused(connect, client, name):
    client.create_study(name, {"x": (0, 1)}, round_steps=1)
    first, second = (exchange(connect(), request("tell", name, study=name, point={"x": 1}, value=y)) for y in (2, 3))
    assert "result" in first and second["error"]["code"] == "conflict"


@pytest.mark.parametrize(
    ("body", "code", "cause"),
    [
        (b"", "bad_request", "msgpack map"),
        (b'{"op": "ping"}', "bad_request", "msgpack map"),
        (msgpack.packb({"version": 1, "op": "ping"}), "bad_request", "`id`"),
        (msgpack.packb({"version": 2, "id": "a", "op": "ping"}), "unsupported_version", "version 1, not 2"),
        (request("explode"), "bad_request", "no operation 'explode'"),
        (request("status"), "bad_request", "`study`"),
        (request("status", study="s", wiat=True), "bad_request", "`wiat`"),
        (request("ping")[:-1] + b"\x91" * 5_000_000 + b"\xc0", "limit_exceeded", "nested too deeply"),
        (request("tell_many", study="s", rows=[{}] * 300_000), "limit_exceeded", "200000"),
    ],
    ids=range(9),
)
def test_a_malformed_request_gets_a_coded_error(connect, body, code, cause):
    error = exchange(connect(), body)["error"]
    assert error["code"] == code and cause in error["message"]


def test_an_oversized_message_is_refused_at_both_ends(connect, client, name):
    note = "x" * MAX_MESSAGE_BYTES
    assert exchange(connect(), request("ping", request=note))["error"]["code"] == "limit_exceeded"
    with pytest.raises(LawseekerError, match="send fewer rows"):
        client.create_study(name, {"x": (0, 1)}, strategy=note)


def test_too_many_waiting_requests_are_refused_and_labels_are_not(connect, client, name):
    study = client.create_study(name, {"x": (0, 1)}, round_steps=1)
    study.observe({"x": 0}, 1)
    socket, searcher = connect(), psutil.Process(client.health().worker_pids[0])
    searcher.suspend()
    try:
        for _ in range(MAX_WAITING):
            socket.send(request("status", study=name))
        assert exchange(socket, request("status", study=name))["error"]["code"] == "limit_exceeded"
        assert study.observe({"x": 1}, 2).id == 2
    finally:
        searcher.resume()
    assert all("result" in msgpack.unpackb(socket.recv()) for _ in range(MAX_WAITING))


_leaves = st.none() | st.booleans() | st.integers(-(2**63), 2**64 - 1) | st.integers(0, 3) | st.floats()
_words = st.sampled_from(["x", "y", "low", "high", "step", "values", "log", "variables", "outputs", "guesses", "codes"])
_leaves |= _words | st.text(max_size=5) | st.binary(max_size=3) | st.just(msgpack.ExtType(1, b""))
_values = st.recursive(
    _leaves, lambda inner: st.lists(inner) | st.dictionaries(_words | st.integers(0, 1), inner), max_leaves=6
)


def test_fuzzed_requests_never_meet_a_fault(connect, daemon, client, name):
    client.create_study(name, {"x": (0, 1)}, round_steps=1).ask()
    socket, process = connect(), psutil.Process(daemon.pid)
    memory = process.memory_info().rss

    @settings(fuzz, max_examples=300)
    @given(st.data())
    def check(data):
        op = data.draw(st.sampled_from(sorted(OPERATIONS)))
        fields = OPERATIONS[op].handler.__annotations__["request"].__struct_fields__
        args = data.draw(st.dictionaries(st.sampled_from(fields or ["none"]), _values, max_size=2))
        body = bytearray(request(op, **({"study": name} if "study" in fields else {}) | args))
        for _ in range(data.draw(st.sampled_from([0, 0, 0, 2]))):
            body[data.draw(st.integers(0, len(body) - 1))] = data.draw(st.integers(0, 255))
        assert exchange(socket, body).get("error", {}).get("code") not in ("internal", "worker_failed")

    check()
    assert process.memory_info().rss < memory + 100e6


_pieces = ["x", "k", "1", "9" * 30, "1e999", "**", "^", "*", "-", "/", "(", ")", "(" * 300, "-" * 900, "sin(", ","]
_pieces += ["<=", "==", ".", "'", "[", "lambda", "\0", "\\", " ", "²", "1j", "0x", "+x" * 300]


def test_fuzzed_formulas_are_read_or_refused(client, name):
    study = client.create_study(name, {"x": (0, 1)}, round_steps=1)
    study.update(constraints=["x < 2"])
    before = client.health()
    parser = psutil.Process(before.worker_pids[-1])
    memory = parser.memory_info().rss

    @settings(fuzz, max_examples=150)
    @given(st.lists(st.sampled_from(_pieces), max_size=8).map("".join), st.sampled_from(["guesses", "constraints"]))
    def check(text, option):
        try:
            study.update(**{option: [text]})
        except LawseekerError as error:
            assert error.code in ("bad_request", "limit_exceeded", "space_exhausted")

    check()
    assert client.health().worker_restarts == before.worker_restarts  # none crashed or ran out of time
    assert parser.memory_info().rss < memory + 100e6


def test_the_protocol_page_has_every_operation_argument_and_code():
    page = (Path(__file__).parents[2] / "docs" / "protocol.md").read_text()
    sections = dict(re.findall(r"^### `(\w+)`\n(.*?)(?=^#)", page, re.MULTILINE | re.DOTALL))
    assert sections.keys() == OPERATIONS.keys()
    for op, section in sections.items():
        fields = OPERATIONS[op].handler.__annotations__["request"].__struct_fields__
        assert [field for field in fields if f'"{field}"' not in section] == [], op
    for error in LawseekerError.__subclasses__():
        assert f"`{error.code}`" in page or error.__module__ != LawseekerError.__module__
