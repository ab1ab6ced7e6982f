import hashlib
import shutil
import sys
from functools import partial
from types import SimpleNamespace

import httpx2
import huggingface_hub
import pytest
from huggingface_hub import constants, errors

from tests.sources.embedding.onnx_models import write_model
from tui_recommender.core import progress
from tui_recommender.core.errors import InputError
from tui_recommender.sources.embedding.encoder import OnnxEncoder

NAME = "owner/model"
COMMIT = "1" * 40


@pytest.fixture(autouse=True)
def hub(tmp_path, monkeypatch):
    """An empty cache, and a mock transport that serves one model to the real client."""
    state = SimpleNamespace(
        directory=write_model(tmp_path / "remote", {"1_Pooling/config.json": {"pooling_mode": "cls"}}),
        cache=tmp_path / "cache",
        requests=[],
        error=None,
    )

    def handle_request(request):
        state.requests.append(request)
        if state.error:
            raise state.error
        if request.url.path == f"/api/models/{NAME}":
            paths = [path.relative_to(state.directory) for path in state.directory.rglob("*.*")]
            return httpx2.Response(200, json={"id": NAME, "siblings": [{"rfilename": p.as_posix()} for p in paths]})
        if not request.url.path.startswith(f"/{NAME}/resolve/"):
            return httpx2.Response(404, headers={"X-Error-Code": "RepoNotFound"})
        content = (state.directory / request.url.path.split("/", 5)[5]).read_bytes()
        headers = {"X-Repo-Commit": COMMIT, "ETag": hashlib.sha256(content).hexdigest()}
        return httpx2.Response(200, headers=headers, content=content)

    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(state.cache))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    huggingface_hub.set_client_factory(partial(httpx2.Client, transport=httpx2.MockTransport(handle_request)))
    yield state
    huggingface_hub.set_client_factory(huggingface_hub.utils._http.default_client_factory)


def encode(name):
    return OnnxEncoder(str(name)).encode(["a b"]).tolist()


def test_download_reports_progress_silently_and_happens_once(hub, capfd):
    monitor = progress.ProgressMonitor()
    with progress.attach_monitor(monitor):
        assert OnnxEncoder(NAME).identity == OnnxEncoder(str(hub.directory)).identity
    assert (monitor.label, monitor.fraction) == (f"Downloading {NAME}", 1)
    assert capfd.readouterr() == ("", "")
    hub.requests.clear()
    assert encode(NAME) == encode(hub.directory)
    assert hub.requests == []


def test_download_sends_no_text_or_telemetry(hub, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", False)
    encode(NAME)
    assert {request.method for request in hub.requests} == {"GET", "HEAD"}
    assert all(NAME in request.url.path and "agent/" not in request.headers["User-Agent"] for request in hub.requests)
    assert not constants.HF_HUB_DISABLE_TELEMETRY


def test_cancelled_download_is_completed_later(hub, monkeypatch):
    def cancel_at_network_file(*_):
        if hub.requests and hub.requests[-1].url.path.endswith(".onnx"):
            raise progress.CancelledError

    encoder = OnnxEncoder(NAME)
    with monkeypatch.context() as patch, pytest.raises(progress.CancelledError):
        patch.setattr(progress, "report", cancel_at_network_file)
        encoder.encode(["a b"])
    assert encoder.encode(["a b"]).tolist() == encode(hub.directory)


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        (httpx2.ConnectError("unreachable"), "the connection failed"),
        (httpx2.ReadTimeout("timeout"), "the connection failed"),
        (errors.OfflineModeIsEnabled(), "HF_HUB_OFFLINE is set"),
    ],
)
def test_no_network(hub, error, cause):
    hub.error = error
    with pytest.raises(InputError, match=f"Could not download the model “{NAME}”: {cause}.*text_model"):
        encode(NAME)


def test_unwritable_cache(hub):
    hub.cache.touch()
    with pytest.raises(InputError, match="could not be written"):
        encode(NAME)


def test_unknown_repository():
    with pytest.raises(InputError, match="neither a directory nor a model"):
        encode("owner/unknown")


def test_repository_without_onnx_file_is_not_downloaded(hub):
    shutil.rmtree(hub.directory / "onnx")
    with pytest.raises(InputError, match=r"has no onnx/model\.onnx"):
        encode(NAME)
    assert not hub.cache.exists()


@pytest.mark.parametrize("name", ["./absent", "/absent/model", "absent", "~absent/model", "two words", "a\0b"])
def test_missing_directory_makes_no_request(hub, name):
    with pytest.raises(InputError, match="must be a directory or a Hugging Face model"):
        encode(name)
    assert hub.requests == []


def test_network_file_may_be_at_the_top_of_a_directory(hub):
    expected = encode(hub.directory)
    (hub.directory / "onnx/model.onnx").move_into(hub.directory)
    assert encode(hub.directory) == expected


@pytest.mark.parametrize("file", ["tokenizer.json", "onnx/model.onnx"])
def test_incomplete_directory(hub, file):
    (hub.directory / file).unlink()
    with pytest.raises(InputError, match=r"must contain tokenizer\.json"):
        encode(hub.directory)


@pytest.mark.parametrize("byte_count", [0, 20])
@pytest.mark.parametrize("file", ["tokenizer.json", "onnx/model.onnx", "1_Pooling/config.json"])
def test_truncated_file(hub, file, byte_count):
    path = hub.directory / file
    path.write_bytes(path.read_bytes()[:byte_count])
    with pytest.raises(InputError, match=f"damaged or unsupported: {file} could not be loaded. Replace"):
        encode(hub.directory)


def test_changed_weight_in_the_cache_is_detected_and_its_remedy_works(hub):
    expected = encode(NAME)
    entry = hub.cache / "models--owner--model"
    path = entry / "snapshots" / COMMIT / "onnx/model.onnx"
    path.write_bytes(path.read_bytes().replace(b"\x80\x3f", b"\x80\x3e", 1))
    with pytest.raises(InputError, match="fails its checksum") as raised:
        encode(NAME)
    assert f"Delete {entry} " in str(raised.value)
    shutil.rmtree(entry)
    assert encode(NAME) == expected


@pytest.mark.parametrize("module", ["huggingface_hub", "tokenizers", "tract"])
def test_missing_extra_says_how_to_install_it(monkeypatch, module):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(InputError, match=r"pip install .*\[semantic\]"):
        encode(NAME)
