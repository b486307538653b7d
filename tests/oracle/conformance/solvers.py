"""Solvers with known defects."""

from refpca import svd


def solve_svd(request):
    u, s, vt = svd(request["matrix"])
    return {"u": u, "s": s, "vt": vt}


def make_inaccurate_solver(errors):
    """Return a solver whose first value has the relative error errors[name of the case]."""

    def solve(request):
        reply = solve_svd(request)
        reply["s"][0] *= 1 + errors.get(request["case"], 0)
        return reply

    return solve
