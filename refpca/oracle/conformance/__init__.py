"""Running a program under test on cases, and summarizing the outcomes."""
