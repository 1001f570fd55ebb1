"""Hides the package of this name from the programs that tests start.

jsonschema imports it if it can, to check IRIs, which neither notebooks nor Jupyter ask for.
That takes 0.9 s in every process that reads a notebook.
"""

raise ImportError
