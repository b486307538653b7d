"""No command accepts an option that it ignores."""

import pytest

TABLE_OPTIONS = (
    "--columns=a --exclude=a --labels=a --keep-fill-values --header --no-header --comments "
    "--summary-rows --delimiter=; --decimal=, --skip=1 --encoding=latin-1 --array=a --sheet=a "
    "--transpose"
)
MOMENT_OPTIONS = "--no-center --weights=a --resume=a --save-moments=a"
IGNORED_OPTIONS = {
    "eof f.nc": f"{TABLE_OPTIONS} --shape=3 --latitudes=a --times=a --channel=1 --alpha=mask",
    "eof a.png b.png": f"{TABLE_OPTIONS} --missing=0 --shape=3 --variable=v --longitudes=a",
    "eof f.csv --shape=3": "--channel=1 --alpha=mask --time-dimension=t --no-weights --units=K "
    "--no-normalize --maps=covariance --times=a --longitudes=a --seed=1 --block-length=2",
    "bands a.png": "--bits=4 --format=png",
    "fit f.csv": "--no-normalize --whiten --components=2,3 --seed=1 --confidence=0.9",
    "fit f.csv --covariance": f"{MOMENT_OPTIONS} --ddof=0 --scores=a --pairwise --impute-missing",
    "fit f.csv --pairwise": f"{MOMENT_OPTIONS} --impute-missing",
    "fit f.csv -k 1 --impute-missing": MOMENT_OPTIONS,
    "efa f.csv -k 1 --rotation=none": "--no-normalize --seed=1 --n-samples=9",
    "efa f.csv -k 1 --covariance": "--scores=a --pairwise",
    "factors f.csv --unmix=a": "-k=2 --rotate=1,2 --normalize",
    "check case.json reply.json": f"{TABLE_OPTIONS} --missing=0",
    "conform program --replay=case.json": "--seed=1 --precision=single",
    "export m.json --language=python --output=m.py": "--prefix=a --precision=double",
}


@pytest.mark.parametrize(("command", "options"), IGNORED_OPTIONS.items(), ids=list(IGNORED_OPTIONS))
def test_an_option_without_effect_is_refused(refpca_command, command, options):
    for option in options.split():
        error = refpca_command(*command.split(), option, status=2).err
        assert "has no effect" in error
        assert option.split("=")[0] in error


@pytest.mark.parametrize("option", ["--encoding=latin-1", "--comments", "--decimal=,"])
def test_an_option_for_text_is_refused_with_an_array(refpca_command, option):
    files = {"a.mtx": "%%MatrixMarket matrix array real general\n3 1\n1\n2\n4\n"}
    error = refpca_command("fit", "a.mtx", option, files=files, status=2).err
    assert f"{option.split('=')[0]} does not apply" in error
