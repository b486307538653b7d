from collections import Counter
from pathlib import Path

import pytest

import refpca

MAX_MODULE_COUNT = 12


@pytest.mark.parametrize("package_name", ["decomposition", "oracle"])
def test_no_directory_exceeds_the_module_limit(package_name):
    paths = (Path(refpca.__file__).parent / package_name).rglob("*.py")
    module_counts = Counter(path.parent.name for path in paths if path.name != "__init__.py")
    assert max(module_counts.values()) <= MAX_MODULE_COUNT, module_counts
