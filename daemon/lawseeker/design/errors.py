"""What can be wrong with a space, or with a request for points in it. Messages are written for the user."""


class DesignError(ValueError):
    """A definition or a request that makes no sense."""


class ImpossibleSpace(DesignError):
    """No point meets the bounds and the constraints."""


class ExhaustedSpace(DesignError):
    """Every allowed point is labelled, pending or known to be infeasible."""
