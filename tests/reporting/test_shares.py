"""Shares are shown only as parts of a whole, and sampling errors only for eigenvalues."""

from random import Random

import pytest

import refpca
from refpca import plots
from refpca.reporting.formatting import OVERLAP_NOTE


def draw_rows(seed):
    generator = Random(seed)
    mixing = [[generator.gauss() * 0.2**k for _ in range(8)] for k in range(8)]
    sources = [[generator.gauss() for _ in range(8)] for _ in range(30)]
    return [[sum(map(float.__mul__, s, m)) for m in zip(*mixing)] for s in sources]


@pytest.fixture(scope="module")
def rows():
    return next(
        rows
        for rows in map(draw_rows, range(100))
        if min(refpca.PCA(4).fit(rows).rotated(method="promax").explained_variance_ratio_) < 0
    )


def test_text_and_figures_omit_negative_shares_and_say_why(rows):
    model = refpca.PCA(4).fit(rows).rotated(method="promax")
    eof = refpca.EOF(4).fit(rows).rotated(method="promax")
    for output in [
        model.summary().text(),
        eof.summary().text(),
        plots.scores(model, rows),
        plots.biplot(model, rows),
        plots.draw_correlation_circle(model),
        plots.draw_loading_curves(model),
        plots.patterns(eof),
    ]:
        assert OVERLAP_NOTE in str(output)
        assert "%)" not in str(output)
        assert "cumulative" not in str(output)


def test_orthogonal_rotation_of_the_same_rows_shows_shares(rows):
    text = refpca.PCA(4).fit(rows).rotated().summary().text()
    assert "cumulative" in text
    assert OVERLAP_NOTE not in text


def test_rotated_eofs_have_no_sampling_errors(rows):
    model = refpca.EOF(4).fit(rows).rotated()
    assert model.sampling_errors_ is None
    assert "sampling error" not in model.summary().text()
