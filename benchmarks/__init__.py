"""Measurements of Lawseeker and its peers. Run each as `python -m benchmarks.NAME`."""
