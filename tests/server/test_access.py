"""Who may talk to a daemon, and where one may start."""

import json
import stat

import pytest
import zmq
import zmq.asyncio

from lawseeker.server.config import Config, SetupError
from lawseeker.server.gate import Gate
from lawseeker.server.keyring import Keyring
from lawseeker.server.private import PrivateDaemon
from lawseeker_client import Client, KeyRefused
from lawseeker_client.keys import OWN_KEY_FILE


def test_the_users_own_client_needs_no_set_up(daemon):
    with Client() as client:
        assert client.health().workers == 1


def test_keys_and_data_are_private(daemon):
    for folder in daemon.keys, daemon.data:
        assert stat.S_IMODE(folder.stat().st_mode) == 0o700
        assert [path for path in folder.rglob("*") if path.stat().st_mode & 0o077] == []


@pytest.mark.parametrize("forged", [("public_key", "secret_key"), ("server_key",)])
def test_a_stranger_is_told_that_its_key_is_the_cause(daemon, tmp_path, forged):
    key = json.loads((daemon.keys / OWN_KEY_FILE).read_text())
    key |= {name: part.decode() for name, part in zip(forged, zmq.curve_keypair(), strict=False)}
    (tmp_path / "stranger.key").write_text(json.dumps(key))
    with Client(key_file=tmp_path / "stranger.key") as client, pytest.raises(KeyRefused, match=r"stranger\.key"):
        client.health()


def test_a_client_with_no_key_is_told_so(daemon):
    with Client(key_file="none") as client, pytest.raises(KeyRefused, match="has none"):
        client.health()


def test_a_robot_needs_one_file_and_is_shut_out_when_that_is_revoked(daemon, tmp_path, monkeypatch, name):
    keyring, file = Keyring(daemon.keys), tmp_path / "robot.key"
    keyring.add(name, file, daemon.address)
    assert name in [entry.name for entry in keyring.entries()]
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    with pytest.raises(SetupError, match="already"):
        keyring.add(name, tmp_path / "other.key")
    monkeypatch.delenv("LAWSEEKER_ADDRESS")
    with Client(key_file=file) as connected:
        assert connected.address == daemon.address
        connected.health()
        keyring.revoke(name)
        with pytest.raises(KeyRefused, match="revoked"):
            connected.health()
    with Client(key_file=file) as later, pytest.raises(KeyRefused):
        later.health()


def test_without_its_authenticator_the_gate_admits_nobody(tmp_path):
    context = zmq.asyncio.Context()
    gate = Gate(context, Config(tmp_path, "tcp://127.0.0.1:*"), Keyring(tmp_path))
    gate._authenticator.unbind("inproc://zeromq.zap.01")
    try:
        with Client(gate.address, key_file=tmp_path / OWN_KEY_FILE, timeout=60) as client, pytest.raises(KeyRefused):
            client.health()
    finally:
        context.destroy(linger=0)


def test_an_open_daemon_serves_its_user_and_clients_without_keys(tmp_path):
    with PrivateDaemon(tmp_path, open=True) as daemon, pytest.MonkeyPatch.context() as patch:
        patch.setenv("LAWSEEKER_KEYS", str(daemon.keys))
        for key_file in None, "none":
            with Client(daemon.address, key_file=key_file) as client:
                assert client.studies() == []


def test_an_open_daemon_is_for_loopback_only(tmp_path):
    with pytest.raises(SetupError, match="would let anyone"):
        PrivateDaemon(tmp_path, open=True, bind="tcp://0.0.0.0:*").start()


def test_a_second_daemon_is_refused_the_folder_and_the_address(daemon, client, tmp_path):
    with pytest.raises(SetupError, match="another daemon is using"):
        PrivateDaemon(daemon.folder).start()
    with pytest.raises(SetupError, match="stop the daemon that is there"):
        PrivateDaemon(tmp_path, bind=daemon.address).start()
    assert client.health().workers == 1


def test_a_file_at_an_ipc_address_is_left_alone(tmp_path):
    (tmp_path / "notes").write_text("precious")
    with pytest.raises(SetupError, match="is no socket"):
        PrivateDaemon(tmp_path, bind=f"ipc://{tmp_path}/notes").start()
    assert (tmp_path / "notes").read_text() == "precious"
