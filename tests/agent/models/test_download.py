import threading
from types import SimpleNamespace

import pytest

from agent.models.download import APPROXIMATE_BYTES, FILE_NAME, ModelDownload
from tests.support.hub import MODEL, Hub
from tests.support.loopback import RESET, Loopback, Response
from tests.support.world import eventually


@pytest.fixture
def hub(monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.DOWNLOAD_CHUNK_SIZE", 1000)
    with Hub() as hub:
        yield hub


def until(download, condition=lambda progress: not progress.running):
    eventually(lambda: condition(download.progress()))
    return download.progress()


def fetched(folder, hub):
    download = ModelDownload(folder, hub.url)
    download.start()
    return until(download)


def test_the_model_is_downloaded_once(hub, tmp_path):
    download = ModelDownload(tmp_path / "models", hub.url)
    assert download.progress() == (0, APPROXIMATE_BYTES, False, False, None)
    download.start()
    download.start()
    assert until(download) == (len(MODEL), len(MODEL), False, True, None)
    assert fetched(tmp_path / "models", hub).finished
    assert (download.file.read_bytes(), hub.ranges) == (MODEL, [None])


@pytest.mark.parametrize("takes_ranges", [True, False])
@pytest.mark.parametrize("kept", [1000, len(MODEL)])
def test_an_earlier_download_is_counted_and_resumed(kept, takes_ranges, hub, tmp_path):
    hub.takes_ranges = takes_ranges
    (tmp_path / f"{FILE_NAME}.partial").write_bytes(MODEL[:kept])
    assert ModelDownload(tmp_path, hub.url).progress().done_bytes == kept
    assert fetched(tmp_path, hub).finished
    asked = [f"bytes={kept}-"] if kept < len(MODEL) else []
    assert ((tmp_path / FILE_NAME).read_bytes(), hub.ranges) == (MODEL, asked)


def test_a_paused_download_carries_on_where_it_was(hub, tmp_path):
    go_on = threading.Event()

    def in_two_parts(body):
        yield body[:1000]
        go_on.wait(60)
        yield body[1000:]

    hub.deliver = in_two_parts
    download = ModelDownload(tmp_path, hub.url)
    download.start()
    until(download, lambda progress: progress.done_bytes == 1000)
    download.pause()
    assert download.progress() == (1000, len(MODEL), False, False, None)
    download.start()
    go_on.set()
    assert until(download).finished
    assert (download.file.read_bytes(), hub.ranges) == (MODEL, [None, "bytes=1000-"])


def test_a_connection_that_keeps_dropping_still_gets_there(hub, tmp_path):
    hub.deliver = lambda body: iter([body[:40_000]])
    assert fetched(tmp_path, hub).finished
    assert hub.ranges == [None, "bytes=40000-", "bytes=80000-"]


def test_two_programs_do_not_write_the_file_at_once(hub, tmp_path):
    downloads = [ModelDownload(tmp_path, hub.url) for _ in range(2)]
    for download in downloads:
        download.start()
    assert all(until(download).finished for download in downloads)
    assert hub.ranges == [None]


def test_a_damaged_download_is_removed(hub, tmp_path):
    hub.deliver = lambda body: iter([body[:-1] + b"?"])
    progress = fetched(tmp_path, hub)
    assert (progress.finished, progress.done_bytes) == (False, 0)
    assert "damaged" in progress.error.en


@pytest.mark.parametrize(
    ("response", "advice"),
    [
        (Response(status=404), "HTTP 404"),
        (RESET, "Check your connection"),
        (Response("<html>Sign in to this network</html>"), "damaged"),
    ],
)
def test_a_hub_that_does_not_deliver_is_explained(response, advice, tmp_path):
    with Loopback(lambda _: response) as hub:
        progress = fetched(tmp_path, hub)
    assert advice in progress.error.en
    assert not progress.finished


def test_a_full_disk_is_noticed_before_writing(hub, tmp_path, monkeypatch):
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=10))
    progress = fetched(tmp_path, hub)
    assert "too full" in progress.error.en
    assert progress.done_bytes == 0


def test_a_folder_that_cannot_be_made_is_explained(hub, tmp_path):
    (tmp_path / "taken").touch()
    assert "could not be saved" in fetched(tmp_path / "taken", hub).error.en
