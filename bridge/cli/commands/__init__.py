"""One module for each subcommand, which `dispatch.py` finds here.

The module's name, less a trailing underscore, is the subcommand's, and its docstring is the
help. It defines `add_arguments(parser)`, and `run(arguments)`, which returns the exit status.
It may define `rewrite_arguments(parser, words)` to change the words before they are parsed.
"""
