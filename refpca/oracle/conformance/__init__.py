"""Running a program under test on cases, and reporting its failures.

`options` selects the cases, `gallery` generates them, `runner` sends them through a client, `case`
judges each reply, `baseline` compares it with the known failures, and `findings` and `result`
report the run.
"""
