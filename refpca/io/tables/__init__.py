"""Reading a table of samples as a stream, from text, a spreadsheet or an array file.

    bytes  -> records   text, delimiters; spreadsheets; arrays
           -> layout    layout, headers: titles, column names, and what each column holds
           -> columns   columns, identifiers: which are variables, and which are labels
           -> rows      numbers, cells
           -> samples   summary_rows, fill_values, matrices: what must not be analyzed

`reader` joins these stages. Whatever a file leaves ambiguous is a TableError that names the option
which resolves it. Lines and columns are numbered from 1, as in an editor.
"""

__lazy_modules__ = ["refpca.io.tables.matrices"]

from .errors import TableError
from .matrices import read_matrix
from .options import TableOptions
from .reader import Samples, TableReader
from .records import Row

__all__ = ["Row", "Samples", "TableError", "TableOptions", "TableReader", "read_matrix"]
