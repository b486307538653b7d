"""Compare every number that refpca reports with its definition, computed in NumPy.

Each module of this package that has a list `TOPICS` is run. A `Topic` names its options, and a
function that compares one combination of them with the definitions. Those use only refpca's
documented interface, and share no code with it.
"""
