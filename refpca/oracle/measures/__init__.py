"""The pass marks, and the errors of a result as measured against them."""
