"""Calls to every public name of the `full` bundle. This file runs on MicroPython too."""

import refpca


def generate_table(row_count, column_count, offset=0, exponent=0, seed=1):
    """Return the same numbers on every platform. Each is exact in single precision."""
    rows = []
    for _ in range(row_count):
        rows.append([])
        for _ in range(column_count):
            seed = (1664525 * seed + 1013904223) % 2**32
            rows[-1].append(((seed >> 20) / 256 - 8 + offset) * 2.0**exponent)
    return rows


def compute_statistics(rows):
    """Return results that are correctly rounded."""
    x, y = [row[0] for row in rows], [row[1] for row in rows]
    restored = refpca.Moments.from_json(refpca.Moments(rows[:5]).to_json())
    window = refpca.Moments(rows)
    window.remove_rows(rows[:3])
    return [
        [refpca.mean(x), refpca.variance(x), refpca.std(x), refpca.correlation(x, y)],
        [refpca.covariance(x, y), refpca.correlation_matrix(rows)],
        (restored + refpca.Moments(rows[5:])).covariance_matrix(),
        window.covariance_matrix(),
        refpca.Moments(rows, [1 + i % 3 / 2 for i in range(len(rows))]).mean(),
    ]


def compute_decompositions(exponent):
    """Return results by name. Each is a nested list of numbers of one magnitude."""
    results = {}
    for compute in _solve_matrices, _fit_models, _score_saved_model, _analyze_fields:
        compute(results, exponent)
    return results


def _solve_matrices(results, exponent):
    square = generate_table(6, 6, 0, 2 * exponent)
    symmetric = [[square[min(i, j)][max(i, j)] for j in range(6)] for i in range(6)]
    for method in "jacobi", "qr":
        results[method], results[method + " vectors"] = refpca.eigen(symmetric, method)
    results["u"], results["s"], results["vt"] = refpca.svd(generate_table(12, 4, 0, 2 * exponent))
    factors = generate_table(3, 9, 0, exponent)
    results["varimax"] = refpca.varimax(factors).factors
    results["promax"] = refpca.rotate_factors(factors, "promax").factors


def _fit_models(results, exponent):
    tall = generate_table(30, 4, 1000, exponent)
    wide = generate_table(4, 9, 0, exponent)
    dependent = [row + [row[0] - row[1], row[0] * 0] for row in tall]
    for name, rows in ("tall", tall), ("wide", wide), ("dependent", dependent):
        for solver in "auto", "jacobi", "svd":
            for scale in False, True:
                pca = refpca.PCA(3, scale=scale, solver=solver).fit(rows)
                key = f"{name} {solver} {scale}"
                results[key] = pca.explained_variance_
                results[key + " scores"] = pca.transform(rows)
    results["restored"] = pca.inverse_transform(pca.transform(dependent))
    results["spectrum"] = refpca.PCA().fit(dependent).spectrum_
    results["truncated"] = refpca.PCA(2).fit(generate_table(60, 26, 0, exponent)).deviations_
    results["rotated"] = refpca.PCA(3, whiten=True).fit(tall).rotated().transform(tall)
    results["given"] = refpca.PCA().fit_covariance(refpca.covariance_matrix(tall)).loadings_
    results["summary"] = [len(repr(pca).split("\n"))]


def _score_saved_model(results, exponent):
    rows = generate_table(40, 5, 0, exponent)
    refpca.save(refpca.PCA(2, scale=True).fit(rows), "exercise.json")
    model = refpca.load("exercise.json")
    contributions = model.compute_contributions(rows)
    results["T2 parts"] = contributions.hotelling_t2
    results["residual parts"] = contributions.reconstruction_error
    results["T2 limit"] = [model.compute_control_limits(0.05).hotelling_t2]


def _analyze_fields(results, exponent):
    frames = [[row[:2], row[2:]] for row in generate_table(30, 4, 1000, exponent)]
    eof = refpca.EOF(2, refpca.latitude_weights([0, 60])).fit(frames)
    refpca.save(eof, "exercise.json")
    eof = refpca.load("exercise.json")
    results["amplitudes"] = eof.rotated().amplitudes_
    results["reconstruction"] = eof.reconstruct()
    results["correlation maps"] = eof.correlation_maps()
    factorization = refpca.factorize(generate_table(12, 3, 9, exponent))
    results["factors"] = factorization.varimax([1, 2]).factors
    results["proportions"] = factorization.end_members().proportions
    results["ternary"] = refpca.ternary(generate_table(4, 3, 9, exponent))
    results["bands"] = refpca.decorrelate(frames[:3]).bands
    results["summaries"] = [len(repr(result).split("\n")) for result in (eof, factorization)]
