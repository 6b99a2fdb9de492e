"""The thin client of a Lawseeker daemon."""
