"""The dashboard and the reports. `mirror` and `table` make a `Subject`, and `pages` draws it."""
