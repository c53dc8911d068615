"""A tanh RNN for a linear functional: build it by search, then bound its error from its weights alone.

The error is the supremum over all times and all inputs bounded by 1. It has two terms. The linear RNN with
the same weights is a convolution, and misses by the L1 distance of the kernels; tanh adds `rescaling_error`.
"""

from dataclasses import dataclass, replace
from fractions import Fraction

from prover.analysis import norms
from prover.analysis.argument import follows
from prover.analysis.enclosures import above, below, lower, upper
from prover.analysis.fits import MAX_WIDTH, fit
from prover.analysis.kernels import ExponentialSum, Kernel, exponential_sum
from prover.analysis.rescaling import rates_of, rescaling_error, scale_for
from prover.analysis.rnn import RNN, diagonal_rnn
from prover.budget import tick
from prover.model.errors import InputError, require
from prover.model.numbers import Number
from prover.results import Counterexample, Result, all_of, decided, undecided

WIDTHS = (2, 4, 8, 16, 24, 32, 40, 48, 64, 96, MAX_WIDTH)
SMALLEST_EPS = Fraction(1, 10**36)  # for the Airy kernel, about what MAX_WIDTH neurons reach


@dataclass(frozen=True)
class Approximation:
    """A tanh RNN with its certified errors. `kernel_error` bounds that of the linear RNN."""

    rho: Kernel
    tanh: RNN
    kernel_error: Fraction
    error: Fraction
    least_error: Fraction

    @property
    def linear(self) -> RNN:
        return replace(self.tanh, activation="linear")


def kernel_of(net: RNN) -> ExponentialSum:
    """c exp(Wt) U, the kernel of the linear RNN with these weights."""
    require(len(net.U[0]) == 1, "a memory kernel here has one input channel")
    return exponential_sum((a, c * u) for a, c, (u,) in zip(rates_of(net), net.c, net.U, strict=True))


def certify(rho: Kernel, net: RNN) -> Approximation:
    """Bound the error of any tanh RNN with negative diagonal W, from above and from below.

    >>> rho = exponential_sum([(1, 1)])
    >>> above(certify(rho, RNN([100], [[-1]], ["1/100"])).error)
    '2.67e-4'
    """
    require(net.activation == "tanh", "the bound is for tanh")
    distance, extra = norms.integrals(rho, kernel_of(net)).absolute, rescaling_error(net)
    most, least = upper(distance, 6), lower(distance, 6)
    return Approximation(rho, net, most, upper(most + extra, 6), max(Fraction(0), lower(least - extra, 6)))


def _network(kernel: ExponentialSum, allowance: Number) -> RNN:
    """The tanh RNN that follows the convolution with `kernel` to within `allowance`."""
    net = diagonal_rnn(kernel.weights, kernel.rates, [1] * len(kernel.rates))
    return net.rescaled(scale_for(net, allowance), "tanh")


def at_width(rho: Kernel, m: int, spacing: Number | None = None) -> Approximation:
    """The fit with m equally spaced rates, scaled until tanh adds next to nothing.

    >>> from prover.analysis.kernels import KERNELS
    >>> above(at_width(KERNELS["airy"], 16).error, 2)
    '0.022'
    """
    fitted = fit(rho, m, spacing)
    distance = upper(norms.integrals(rho, fitted).absolute)
    return certify(rho, _network(fitted, distance / 1000 or SMALLEST_EPS))


def within(rho: Kernel, eps: Number) -> Approximation:
    """A tanh RNN with error at most eps: half for the kernel and half for tanh, as in Appendix A.3."""
    require(eps > 0, "eps must be positive")
    half = Fraction(eps) / 2
    if isinstance(rho, ExponentialSum):
        return certify(rho, _network(rho, half * Fraction(9, 10)))
    if eps >= SMALLEST_EPS:
        for m in WIDTHS:
            tick()
            found = certify(rho, _network(fit(rho, m), half * Fraction(9, 10)))
            if found.kernel_error <= half:
                return found
    raise InputError(
        f"eps = {above(eps)} is out of reach for this kernel: "
        f"the limit of {MAX_WIDTH} neurons allows eps down to {above(SMALLEST_EPS)}"
    )


def with_bound(bound: Result, case: Result) -> Result:
    """A verdict of `error_at_most` with the proof of `rescaling_error`. Either way, it stands only if that does."""
    if not bound:
        return follows(case.statement, [bound], scope="the bound on what tanh adds is not shown")
    return replace(all_of(case.statement, [bound, case], scope=case.scope, at_most="proved"), details=case.details)


def error_at_most(found: Approximation, eps: Number) -> Result:
    """Whether the network is within eps. It rests on `rescaling_error`, whose proof a claim lists beside it."""
    net = found.tanh
    statement = f"The tanh RNN of width {net.width} built for rho = {found.rho} has error at most {above(eps, 6)}."
    if found.error > eps and found.least_error <= upper(eps, 6):
        return undecided(statement, f"its error lies between {below(found.least_error)} and {above(found.error)}")
    result = decided(
        statement,
        found.error <= eps,
        scope=f"all times and inputs bounded by 1; certified error {above(found.error, 6)}",
        trusts=["arb"],
        assumes=["variation of constants", *norms.FACTS, *found.rho.facts],
        witness=Counterexample(
            values={
                "input": "x(t - s) = the sign of the kernel's error at s, for large t",
                "error at least": below(found.least_error, 6),
                "allowed": above(eps, 6),
            }
        ),
    )
    weights = {"c": net.c, "rates": rates_of(net), "U": [u for (u,) in net.U]}
    return replace(
        result, details={"width": net.width, "error": found.error, "kernel_error": found.kernel_error, **weights}
    )
