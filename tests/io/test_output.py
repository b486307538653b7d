import os
import stat

import pytest

import refpca
from refpca.io.output import OutputFiles, format_csv

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs links, modes and devices")


@pytest.fixture
def model():
    return refpca.PCA().fit([[1, 2], [3, 7], [5, 3]])


def test_save_follows_a_symbolic_link(working_directory, model):
    (working_directory / "target.json").write_text("old")
    os.symlink("target.json", "link.json")
    refpca.save(model, "link.json")
    assert os.path.islink("link.json")
    assert refpca.load("target.json").components_ == model.components_


def test_a_replaced_file_keeps_its_permissions(working_directory):
    (working_directory / "a").touch(0o600)
    with OutputFiles() as outputs:
        outputs.write_file("a", "new")
        outputs.commit_files()
    assert stat.S_IMODE(os.stat("a").st_mode) == 0o600
    assert (working_directory / "a").read_text() == "new"


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
@pytest.mark.parametrize("size", [1, 100_000])
def test_a_failed_write_names_its_file_and_commits_no_other(working_directory, size):
    with pytest.raises(OSError) as caught, OutputFiles() as outputs:
        outputs.make_directory("new")
        outputs.write_file("new/a", "text")
        outputs.open_file("/dev/full").write("x" * size)
        outputs.close_files()
        outputs.commit_files()
    assert caught.value.filename == "/dev/full"
    assert not os.listdir()


def test_a_failed_save_names_its_destination(working_directory, model):
    with pytest.raises(FileNotFoundError) as caught:
        refpca.save(model, "absent/model.json")
    assert caught.value.filename == "absent/model.json"


def test_a_reserved_path_is_renamed_at_the_end(working_directory):
    with OutputFiles() as outputs:
        (working_directory / outputs.reserve_path("a.nc")).write_text("data")
        assert not os.path.exists("a.nc")
        outputs.commit_files()
    assert os.listdir() == ["a.nc"]


def test_a_formula_is_escaped_and_a_number_is_not():
    row = ["=1+1", "@SUM(A1)", " -x", "-1.5", 0.1]
    assert format_csv([row]) == "'=1+1,'@SUM(A1),' -x,-1.5,0.1\n"
