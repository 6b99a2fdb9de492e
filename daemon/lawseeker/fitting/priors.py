"""What is believed before any label is seen, as costs in nats. `grammar.py` has what each node of a formula costs.

`python -m benchmarks.priors` shows what each entry is worth.
"""

from typing import NamedTuple


class Priors(NamedTuple):
    # Nodes
    structure: float = 0.45  # times the grammar's cost: in full it trusts a few hundred laws too far
    node: float = 0.45  # and this for each node, of whatever kind
    constant: float = -2.0  # the rest of its cost is in `least_constant`
    variable_choice: float = 1.0  # times the logarithm of the number of variables: one of many may fit by chance
    repeated_variable: float = 0.8  # a variable that comes again can bend the curve that it has made
    centred_variable: float = 2.5  # a law seldom counts a variable from where its measurements begin
    number: float = 1.6  # times the logarithm of how many numbers are as round
    odd_number: float = 10.0  # a number that is not round is a constant in all but name

    # Shapes that can mimic almost any curve, and are rare in laws
    extreme_power: float = 4.0  # for each factor e by which an exponent is above 2.2, or a fitted one below 0.05
    breakpoint: float = 3.0  # it may be put wherever the noise happens to bend
    thin_piece: float = 10.0  # for each label that a piece has fewer than three: a wild label is no regime
    pole: float = 8.0  # inside the space: it can bend a curve toward one label, and is wildly wrong beside it

    # The unit penalty. Noisy labels cannot show that a place which holds in one choice of units only is exact, and a
    # search would use each as a constant that costs nothing.
    unit_mismatch: float = 1.5  # x - 1, exp(x)
    unit_angle: float = 1.5  # sin(x): angles have one natural unit
    unit_ratio: float = 0.25  # times either of those for a ratio of variables, whose units may well cancel
    unit_number: float = 1.5  # the 2 of 2*x
    unit_scale: float = 2.0  # no fitted constant scales the whole formula

    # Constants
    least_constant: float = 3.2  # even one that the labels hardly fix pays for its order of magnitude
    decimal: float = 6.0  # and its digits, if the fit is exact: the constants of a simulator were typed
    given_form: float = -5.0  # a guess or standard model is credited for its constants as a usual form is
    split_constant: float = 2.0  # it differs between the levels of a group
    further_level: float = 0.5  # and what it takes to place its value among the others

    # Noise
    mixed_noise: float = 2.0  # it has a knee to place
    noise_size: float = 2.5  # a size that must be inferred, against one that sigmas or the labels' digits give
    odd_noise: float = 3.0  # at most, outside 0.01% to 100%: so small a residual on few labels is mostly chance
    wild_label: float = 7.6  # one label in 100 is wild, of either sign and anywhere in four decades
    shared_error: float = 4.0  # its size, and which labels share it


FORM_PRIORS = [name for name in Priors._fields[: Priors._fields.index("least_constant")] if name != "pole"]
