"""The path of `Standardization` in pickles from release 0.2.0."""

from .axes import Standardization as Standardization
