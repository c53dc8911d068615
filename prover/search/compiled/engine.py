"""Set the compiled step up for one thread, with a referee to call on."""

import ctypes
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numba import typeof

from prover import budget
from prover.model.network import Network
from prover.model.numbers import Number
from prover.model.rule import compare
from prover.search.compiled.currents import AGE_C, AGE_U, FIELDS, SPARE, Engine, U
from prover.search.compiled.layout import U0, WIDE, aligned, layout
from prover.search.compiled.referee import Referee
from prover.search.compiled.step import NOTES, REWOUND, STORED
from prover.search.scales import Bound, Scale, bounds

CALLBACK = ctypes.CFUNCTYPE(*[ctypes.c_int64] * 5)
NEVER = 2**62


class Filter:
    """Some layers of a network with their error bounds for so many steps. Threads share it."""

    def __init__(
        self, network: Network, layers: Sequence[int], steps: int, x: Scale | None = None, largest: float = 1.0
    ) -> None:
        self.network, self.steps = network, steps
        self.layout = layout(network, tuple(layers), x or Scale())
        known = bounds(self.layout.scales, steps, largest)
        self.bounded = known is not None
        self.tiles = self.layout.tiles.copy()
        self.stop = np.zeros(1, np.int64)  # set to end every loop at once
        self.failure: BaseException | None = None
        self.first_bits = np.zeros(self.layout.words, np.int64)
        for tile in self.tiles:
            k = int(tile["layer"])
            layer, (_, error, oldest) = network.layers[k], known[k] if known else Bound(math.inf, math.inf)
            above, young = math.nextafter(error, math.inf), oldest == steps
            tile["error"], tile["oldest"], tile["ages"] = error, oldest, 0 <= oldest < steps
            tile["cut"] = above if layer.fires == ">" else -error
            tile["sure"], tile["maybe"] = (tile["cut"], tile["cut"]) if young else (above, -error)
            for j in range(tile["size"]) if tile["late"] else ():
                u0, theta = layer.at("u0", tile["first"] + j), layer.at("theta", tile["first"] + j)
                p, _ = compare(u0, theta, layer.fires == ">", lambda s, v: (s, v))
                self.first_bits[tile["passed"]] |= np.int64(p) << j


class Thread:
    """The arrays of one thread. `keep` holds on to the state of every step, so that a search can go back."""

    def __init__(self, shared: Filter, keep: bool) -> None:
        plan, steps = shared.layout, shared.steps
        real = plan.links["delay"][plan.links["place"] >= 0]
        reach = steps if keep else min(steps, int(real.max(initial=1)))
        ring = (1 << reach.bit_length()) - 1
        self.start = np.zeros((FIELDS, plan.places))
        self.start[U], self.start[AGE_C] = plan.cells[U0], -1
        self.start[AGE_U] = np.where(plan.cells[U0] == 0, -1, 0)
        state = aligned(self.start.size * (min(ring, steps) + 1))
        state[: self.start.size] = self.start.ravel()
        bits, notes = aligned(plan.words * (steps + 1), np.int64), aligned(NOTES, np.int64)
        bits[: plan.words] = shared.first_bits
        self.shared = shared
        self.referee = Referee(shared.network, plan, bits, self._tick)
        self.heard: Callable[[int, int, int, Number], None] = lambda t, k, i, distance: None
        self._callback = CALLBACK(self._answer)
        listed = 1 + plan.most_rows + SPARE
        self.engine = Engine(
            *(shared.tiles, plan.links, plan.weights, plan.cells.ravel(), plan.words, plan.places, ring, state, bits),
            *(aligned(listed, np.int64), aligned(listed), aligned(2 * WIDE), notes),
            *(aligned(1), shared.stop, ctypes.cast(self._callback, ctypes.c_void_p).value or 0),
        )

    def _tick(self) -> None:
        if self.shared.stop[0]:
            raise self.shared.failure or budget.Exhausted("stopped")

    def _answer(self, t: int, k: int, i: int, about: int) -> int:
        # An exception cannot cross compiled code. It stops the loop, and `call` raises it.
        try:
            self._tick()
            self.referee.rewind(int(self.engine.notes[REWOUND]))
            self.engine.notes[REWOUND] = NEVER
            s, distance = self.referee.test(k, i, t, about == STORED)
            if about != STORED:
                self.heard(t, k, i, distance)
            return s
        except BaseException as error:
            self.shared.failure = self.shared.failure or error
            self.shared.stop[0] = 1
            return 0

    def load(self, loop: Any, *arguments: Any) -> None:
        """Compile a loop, or read it from the cache, without running it."""
        loop.compile(tuple(map(typeof, (self.engine, *arguments))))

    def call(self, loop: Any, *arguments: Any) -> Any:
        """Run a compiled loop to its end, or raise. Not for the main thread, where Ctrl-C could hit the referee."""
        result = loop(self.engine, *arguments)
        self._tick()
        return result
