"""The names and lifetimes of downloads and images."""

import pytest
from streamlit.runtime.media_file_storage import MediaFileKind, MediaFileStorageError

from pages.common.hosting import private_files
from pages.common.hosting.private_files import PrivateFiles, belongs_to, connected_browser


def made(store, browser, data):
    before = connected_browser.set(browser)
    name = store.load_and_get_id(data, "text/csv", MediaFileKind.DOWNLOADABLE, "results.csv")
    connected_browser.reset(before)
    return name


def test_the_same_file_has_a_name_for_each_browser():
    store = PrivateFiles("/media")
    hers, his = made(store, "a", b"same"), made(store, "b", b"same")
    assert hers == made(store, "a", b"same")
    assert belongs_to("a", f"{hers}.csv")
    assert not any(belongs_to(*pair) for pair in [("b", hers), ("", hers), ("a", his), ("a", "é")])
    assert not belongs_to("b", hers[:32] + his[32:])
    assert not belongs_to("", made(store, "", b"same"))


def test_large_files_that_differ_in_one_byte_are_kept_apart():
    store, first = PrivateFiles("/media"), bytes(2_000_000)
    second = first[:300_000] + b"1" + first[300_001:]
    names = [made(store, "a", data) for data in (first, second)]
    assert [store.get_file(name).content for name in names] == [first, second]


def test_a_deleted_file_stays_only_long_enough_to_be_fetched(monkeypatch):
    store = PrivateFiles("/media")
    gone, wanted_again = made(store, "a", b"1"), made(store, "a", b"2")
    store.delete_file(gone)
    store.delete_file(wanted_again)
    store.sweep()
    assert store.get_file(gone).content == b"1"
    made(store, "a", b"2")
    monkeypatch.setattr(private_files, "_FETCH_SECONDS", -1)
    store.sweep()
    assert store.get_file(wanted_again).content == b"2"
    with pytest.raises(MediaFileStorageError):
        store.get_file(gone)
