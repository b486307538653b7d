"""The checks must pass LAPACK's complex routines, and must fail each faulty complex solver.

LAPACK is called through SciPy, because `numpy.linalg` computes complex64 input in double precision.
"""

from functools import partial

from refpca import oracle

from .metrics import Measurement

DTYPES = {"double": "complex128", "single": "complex64"}
DRIVERS = {"eigen": ("ev", "evd"), "svd": ("gesvd", "gesdd")}
MAX_ORDER = 35  # Past 25, where divide and conquer starts, and the block size 32.
FUZZ_CASE_COUNT = 40


def read_matrix(request):
    import numpy as np

    return (np.array(request["matrix"]) @ [1, 1j]).astype(DTYPES[request["precision"]])


def solve_with_lapack(driver, request, a=None):
    """Return LAPACK's reply for the request's matrix, or for `a` in its place."""
    from scipy import linalg

    a = read_matrix(request) if a is None else a
    if request["task"] == "eigen":
        values, columns = linalg.eigh(a, driver=driver)
        return {"values": values[::-1], "vectors": columns.T[::-1]}
    u, s, vt = linalg.svd(a, full_matrices=False, lapack_driver=driver)
    return {"u": u, "s": s, "vt": vt}


def solve_in_part(driver, request):
    """Return only some values and vectors. The length of the request's text selects them."""
    reply = solve_with_lapack(driver, request)
    selector, form = divmod(len(str(request)), 3)
    count = 1 + selector % min(len(request["matrix"]), len(request["matrix"][0]))
    reply = {key: part[:, :count] if key == "u" else part[:count] for key, part in reply.items()}
    omitted_keys = [(), ("u",), ("u", "vt", "vectors")][form]
    return {key: part for key, part in reply.items() if key not in omitted_keys}


def check_complex_false_alarms():
    import scipy  # noqa: F401  # Inside a solver, its absence would be a finding.

    for task, drivers in DRIVERS.items():
        for precision in DTYPES:
            options = {"task": task, "precision": precision, "field": "complex"}
            failure_count, pass_count, ratio = 0, 0, 0
            for seed, driver in enumerate(drivers):
                solve = partial(solve_with_lapack, driver)
                keywords = options | {"seed": seed, "max_order": MAX_ORDER}
                parts = {"count": 1, "omit": ["vectors"] if task == "eigen" else ["u", "vt"]}
                outcomes = [
                    *oracle.run_conformance(
                        partial(solve_in_part, driver), **keywords, **parts
                    ).outcomes,
                    *oracle.run_conformance(solve, **keywords).outcomes,
                    *oracle.run_fuzzer(solve, n_cases=FUZZ_CASE_COUNT, **keywords).outcomes,
                ]
                pass_count += sum(x.status == "pass" for x in outcomes)
                failure_count += sum(x.status != "pass" for x in outcomes)
                ratio = max(ratio, *(error for x in outcomes for error in x.errors.values()))
            name = f"{task} by {' and '.join(drivers)}, {precision} precision"
            yield Measurement(f"{name}: no pass, beside {pass_count} passes", failure_count, 0)
            yield Measurement("  largest error over its pass mark", ratio, 1)


def divide_by_unconjugated_norms(vectors):
    return vectors / (vectors * vectors).sum(axis=1, keepdims=True) ** 0.5


def round_imaginary_parts(a):
    return a.real + 1j * a.imag.astype("float32")


def repeat_first_vector_times_i(vectors):
    return [vectors[0], 1j * vectors[0], *vectors[2:]]


# For each fault: its task, its case, the part that it changes, the change, and words of the cause.
FAULTS = [
    ("eigen", "random-phases", "vectors", lambda v: v.conj(), "conjugate is missing"),
    ("eigen", "random-phases", "matrix", lambda a: a.T, "conjugate is missing"),
    ("eigen", "nearly-real-small", "vectors", lambda v: v.conj(), "conjugate is missing"),
    ("eigen", "random-phases", "vectors", divide_by_unconjugated_norms, "missing in the norm"),
    ("eigen", "random-phases", "vectors", lambda v: v.T, "transposed"),
    ("eigen", "random-phases", "matrix", lambda a: a.real, "imaginary parts"),
    ("eigen", "nearly-real-split", "matrix", lambda a: a.real, "imaginary parts"),
    ("eigen", "nearly-real-small", "matrix", lambda a: a.real, ""),
    ("eigen", "random-phases", "matrix", round_imaginary_parts, ""),
    ("eigen", "identity", "vectors", repeat_first_vector_times_i, "orthogonality"),
    ("svd", "random-phases", "vt", lambda vt: vt.conj(), "conjugate is missing: vt"),
    ("svd", "nearly-real-small", "vt", lambda vt: vt.conj(), "conjugate is missing: vt"),
    ("svd", "random-phases", "vt", lambda vt: vt.conj().T, "conjugate is missing: vt"),
    ("svd", "random-phases", "u", lambda u: u.conj(), "conjugate is missing: u"),
    ("svd", "random-phases", "matrix", lambda a: a.conj(), "conjugate is missing"),
    ("svd", "random-phases", "matrix", lambda a: a.real, "imaginary parts"),
    ("svd", "random-phases", "u", lambda u: u * (1 + 1e-10j), ""),
]


def check_complex_faults():
    missed_count = misdiagnosed_count = run_count = 0
    for order in 3, 12, 20:
        options = {"seed": order, "field": "complex", "min_order": order, "max_order": order}
        cases = {
            (task, case.name): case
            for task in DRIVERS
            for case in oracle.generate_cases(task, **options)
        }
        for task, name, part, change, cause in FAULTS:
            case = cases[task, name]
            a = read_matrix(case.request)
            a = change(a) if part == "matrix" else a
            reply = solve_with_lapack(DRIVERS[task][0], case.request, a)
            if part != "matrix":
                reply[part] = change(reply[part])
            report = case.check_reply(reply)
            run_count += 1
            missed_count += report.status != "fail"
            misdiagnosed_count += cause not in "; ".join(report.causes)
    yield Measurement(f"of {len(FAULTS)} faults in {run_count} runs, missed", missed_count, 0)
    yield Measurement("misdiagnosed", misdiagnosed_count, 0)
