"""The verdict on measured errors, and the known mistake that explains a failure."""
