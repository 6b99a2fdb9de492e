"""The arguments that many operations share."""

from lawseeker.study.checking import Name, Strict


class OnStudy(Strict, frozen=True, kw_only=True):
    study: Name


class AfterRound(OnStudy, frozen=True, kw_only=True):
    wait: bool = True
