"""Reading a table of samples as a stream, from text, a spreadsheet or an array file.

Stage one turns a file into records, which are rows of cells as text:

    text, binary   the cells of each format
    records        the choice of format, titles, transposition and lookahead

Stage two turns records into samples:

    layout         the header, and what each column holds
    columns        which columns are variables, and which are labels
    samples        the numbers of each row
    summary_rows   rows of totals or statistics
    fill_values    numbers such as -999 that stand for a missing value
    matrices       covariance matrices

`complex_matrix` is a second stage of its own, for a bare matrix of complex numbers.

Both use `options` and `cells`, and `reader` joins them. Whatever a file leaves ambiguous is a
TableError that names the option which resolves it. Lines and columns are numbered from 1.
"""

from .options import AmbiguousHeaderError, TableError, TableOptions
from .reader import TableReader
from .samples import Row, Samples

__all__ = ["AmbiguousHeaderError", "Row", "Samples", "TableError", "TableOptions", "TableReader"]
