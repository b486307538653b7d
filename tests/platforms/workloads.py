"""Programs for a board, whose heaps docs/micropython.md states."""

# Rows of 8 variables: six random, one constant, and one that depends on the first.
READ_ROW = """
import random, refpca

def read_row(index):
    random.seed(index)
    row = [random.random() * (j + 1) - 0.5 for j in range(6)]
    return row + [5.5, 2 * row[0]]
"""

SCORE = """
import refpca

def main():
    model = refpca.load("model.json")
    limits = model.compute_control_limits(0.01)
    for index in range(100):
        rows = [[index / 8 + j for j in range(8)]]
        model.transform(rows)
        model.reconstruction_error(rows)
        model.compute_contributions(rows)
    print(model.hotelling_t2(rows)[0], limits.hotelling_t2)

main()
"""

STREAM = (
    READ_ROW
    + """
def main():
    pca = refpca.PCA()
    for index in range(5000):
        pca.partial_fit([read_row(index)])
    rows = [read_row(0)]
    pca.transform(rows)
    pca.reconstruction_error(rows)
    print(pca.hotelling_t2(rows)[0], *rows[0])
    refpca.save(pca, "model.json")

main()
"""
)

WINDOW = (
    READ_ROW
    + """
def slide_window(moments, start, stop):
    for index in range(start, stop):
        moments.add(read_row(index))
        if index >= 100:
            moments.remove_rows([read_row(index - 100)])
    return moments

refpca.save(slide_window(refpca.Moments(), 0, 200), "checkpoint.json")
pca = refpca.PCA().fit_moments(slide_window(refpca.load("checkpoint.json"), 200, 300))
refpca.save(pca, "model.json")
"""
)

MONITOR = (
    READ_ROW
    + """
monitor = refpca.Monitor(3)
for index in range(100):
    (monitor.learn_row if index < 50 else monitor.calibrate_row)(read_row(index**3))
refpca.save(monitor, "monitor.json")
print(refpca.load("monitor.json").score_row(read_row(100)))
"""
)
