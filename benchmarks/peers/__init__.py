"""The same bank conversations through cuecard and its peers. `python -m benchmarks.peers` runs them."""
