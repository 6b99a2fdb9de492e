"""Benchmarks of the daemon as a service: latency, load, size, endurance, islands and kills."""
