"""Stands in for a simulator that is a program: it takes its inputs as arguments and prints its result last.

lawseeker create beam --variable load=10:500:unit=N --variable length=0.5:4:unit=m --measure sag:unit=m
lawseeker run beam --jobs 2 -- python beam.py {load} {length}
"""

import sys

STIFFNESS = 2e5
SEGMENTS = 200

load, length = map(float, sys.argv[1:])
print(f"Bending a cantilever in {SEGMENTS} segments")
step, slope, deflection = length / SEGMENTS, 0.0, 0.0
for segment in range(SEGMENTS):
    curvature = load * (length - (segment + 0.5) * step) / STIFFNESS
    deflection += (slope + curvature * step / 2) * step
    slope += curvature * step
print(deflection)
