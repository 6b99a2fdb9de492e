"""The ways of choosing a point, each behind the interface of `strategy.Strategy`."""
