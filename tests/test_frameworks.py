"""The real snnTorch, SpikingJelly and Norse against our reading of their modules.

All numbers are dyadic and the runs are short, so floats are exact and no spike may differ. Ties are common.
"""

from itertools import product
from pathlib import Path

import nir
import numpy as np
import pytest
from nir_files import chain, saved
from oracle import simulate

import prover
from prover import InputError, Layer, Network

pytestmark = pytest.mark.filterwarnings("ignore")
N, STEPS, BATCH = 4, 8, 12


@pytest.fixture
def pick(torch):
    """Draws tensors from a list of values."""
    torch.manual_seed(0)
    return lambda values, *shape: torch.tensor(values, dtype=torch.float32)[torch.randint(len(values), shape)]


@pytest.fixture
def dyadic(pick):
    def fill(model):
        for parameter in model.parameters():
            parameter.data = pick([0, 0, 0.5, 1, 1, -0.5, 2], *parameter.shape)
        return model

    return fill


def stepwise(model, x):
    return [model(row) for row in x]


def with_state(model, x):
    state, outputs = None, []
    for row in x:
        y, state = model(row, state)
        outputs.append(y)
    return outputs


def agree(model, pick, drive=stepwise, shape=(N,), steps=STEPS):
    x = pick([0, 0, 0.5, 1, 1, 2, -1], steps, BATCH, *shape)
    network = prover.from_torch(model, shape=shape if len(shape) > 1 else None)
    expected = np.array([y.detach().flatten(1).numpy() for y in drive(model, x)])
    assert expected.min() < expected.max()
    assert np.array_equal(prover.run(network, x.flatten(2).numpy()), expected)


@pytest.mark.parametrize("kind", ["Leaky", "RLeaky", "Synaptic", "RSynaptic"])
@pytest.mark.parametrize("mechanism", ["subtract", "zero", "none"])
@pytest.mark.parametrize("delay", [True, False])
def test_snntorch(torch, pick, dyadic, kind, mechanism, delay):
    import snntorch

    def by_hand(model, x):
        state, outputs = (), []
        for row in x:
            y = model[1](model[0](row), *state or ([0 * row] * (1 + ("R" in kind) + ("Syn" in kind))))
            state = y if "R" in kind else y[1:]
            outputs.append(y[0])
        return outputs

    for shape in [(), (N,), (N,)]:
        # snnTorch clamps decays to [0, 1].
        options = {"beta": pick([0.5, 0.5, 1, 0, 1.5, -1], *shape), "reset_mechanism": mechanism, "reset_delay": delay}
        options["threshold"] = pick([1, 0.5, 0] + [-1] * (delay or mechanism != "zero"), *shape) if shape else 1.0
        options |= {"alpha": pick([0.5, 0, 1, 2], *shape)} if "Syn" in kind else {}
        if "R" in kind:
            options |= {"linear_features": N} if shape else {"all_to_all": False, "V": -0.5}
        model = dyadic(torch.nn.Sequential(torch.nn.Linear(N, N), getattr(snntorch, kind)(**options)))
        agree(model, pick, by_hand)


@pytest.mark.parametrize("v_reset", [None, 0.0, -0.5])
@pytest.mark.parametrize("leak", [None, (2.0, True), (2.0, False), (4.0, True), (4.0, False)])
def test_spikingjelly(torch, pick, dyadic, v_reset, leak):
    from spikingjelly.activation_based import functional, layer, neuron

    for recurrent, mode, theta in product([False, True], "sm", [1.0, 0.5]):
        options = {"v_threshold": theta, "v_reset": v_reset}
        cell = neuron.LIFNode(*leak, **options) if leak else neuron.IFNode(**options)
        cell = layer.LinearRecurrentContainer(cell, N, N) if recurrent else cell
        model = dyadic(torch.nn.Sequential(layer.Linear(N, N), cell)).train(theta == 1)
        functional.set_step_mode(model, mode)
        agree(model, pick, stepwise if mode == "s" else lambda model, x: model(x), steps=6)


@pytest.mark.parametrize("kind", ["box", "box-subtract", "cell", "recurrent", "autapses", "li", "li-box"])
@pytest.mark.parametrize("v_leak", [0.0, 0.25])
def test_norse(torch, pick, dyadic, kind, v_leak):
    import norse.torch as norse
    from norse.torch.functional.reset import reset_subtract, reset_value

    for shape in [(), (N,), (N,)]:
        leak = {"tau_mem_inv": pick([2, 4], *shape), "v_leak": torch.tensor(v_leak)}
        firing = {"v_th": pick([1, 0.5], *shape), "v_reset": pick([0, -0.5], *shape)}
        p = norse.LIFParameters(tau_syn_inv=pick([2, 4], *shape), **leak, **firing)
        if kind.startswith("box"):
            method = reset_value if kind == "box" else reset_subtract
            cell = norse.LIFBoxCell(norse.LIFBoxParameters(**leak, **firing, reset_method=method), dt=0.25)
        elif kind == "li":
            cell = norse.LICell(norse.LIParameters(tau_syn_inv=p.tau_syn_inv, **leak), dt=0.25)
        elif kind == "li-box":
            cell = norse.LIBoxCell(norse.LIBoxParameters(**leak), dt=0.25)
        elif kind == "cell":
            cell = norse.LIFCell(p, dt=0.25)
        else:
            weights = {key: pick([0, 0.5, 1, -1], N, N) for key in ("input_weights", "recurrent_weights")}
            cell = norse.LIFRecurrentCell(N, N, p, dt=0.25, autapses=kind == "autapses", **weights)
        agree(norse.SequentialState(dyadic(torch.nn.Linear(N, N)), cell), pick, with_state, steps=6)


def test_a_convolutional_model(torch, pick, dyadic):
    import snntorch

    nn, cell = torch.nn, {"beta": 0.5, "init_hidden": True}
    loop = snntorch.RLeaky(conv2d_channels=2, kernel_size=3, **cell)
    front = nn.Sequential(nn.Conv2d(1, 2, 3, padding=1), loop, nn.AvgPool2d(2), nn.Dropout())
    model = nn.Sequential(front, nn.Flatten(), nn.Linear(12, 3), snntorch.Leaky(**cell), nn.Linear(3, 2))
    agree(dyadic(model).eval(), pick, shape=(1, 4, 6))


@pytest.mark.parametrize(
    ("size", "kernel", "stride", "padding", "dilation", "groups"),
    [
        ((7,), (3,), 2, 1, 1, 1),
        ((7,), (2,), 1, "same", 3, 2),
        ((5, 7), (2, 3), (2, 1), (0, 2), (1, 2), 2),
        ((5, 4), (4, 2), 1, "same", 1, 4),
        ((5, 4), (3, 3), 2, "valid", 1, 1),
    ],
)
def test_nir_convolutions(torch, pick, tmp_path, size, kernel, stride, padding, dilation, groups):
    weight, bias, x = pick([0, 1, -2, 0.5], 4, 4 // groups, *kernel), pick([0, 1, 2], 4), pick([0, 1, 3], 3, 4, *size)
    kind, apply = (nir.Conv1d, torch.conv1d) if len(size) == 1 else (nir.Conv2d, torch.conv2d)
    node = kind(size[0] if len(size) == 1 else size, weight.numpy(), stride, padding, dilation, groups, bias.numpy())
    network = prover.load(saved(tmp_path, chain([4, *size], node)))
    expected = apply(x, weight, bias, stride, padding, dilation, groups)
    assert np.array_equal(simulate(network, x.flatten(1).tolist()), expected.flatten(1))


@pytest.mark.parametrize(("kind", "factor"), [(nir.SumPool2d, 8), (nir.AvgPool2d, 1)])
def test_nir_pooling(torch, pick, tmp_path, kind, factor):
    window, x = [(2, 4), (1, 3), (1, 2)], pick([0, 1, 3], 3, 2, 5, 7)
    network = prover.load(saved(tmp_path, chain([2, 5, 7], kind(*map(np.array, window)))))
    expected = factor * torch.nn.functional.avg_pool2d(x, *window)
    assert np.array_equal(simulate(network, x.flatten(1).tolist()), expected.flatten(1))


def test_norse_runs_a_recurrent_network_that_we_wrote(pick, tmp_path):
    import norse.torch as norse

    def weights(*shape):
        return pick([0, 1, -1], *shape).numpy()

    network = Network(N, [Layer(weights(N, N), weights(N, N), b="1/2"), prover.readout(weights(2, N))])
    prover.save(network, tmp_path / "net.nir", dt=1e-3)
    x = pick([0, 1], 30, BATCH, N)
    got = with_state(norse.from_nir(nir.read(tmp_path / "net.nir"), dt=1e-3), x)
    assert np.array_equal(prover.run(network, x.numpy()), [y.detach().numpy() for y in got])


def test_the_examples_recording_is_snntorchs(torch):
    import snntorch

    folder = Path(__file__).resolve().parents[1] / "examples"
    hidden, output = prover.load(folder / "detector.json").layers
    x, recording = (np.loadtxt(folder / f"{name}.csv", delimiter=",", skiprows=1) for name in ("input", "recording"))
    loop = snntorch.RLeaky(float(hidden.beta), linear_features=4, init_hidden=True)
    first, second = torch.nn.Linear(2, 4), torch.nn.Linear(4, 2)
    for linear, W in [(first, hidden.W), (loop.recurrent, hidden.R), (second, output.W)]:
        linear.weight.data = torch.tensor([[float(row.get(j, 0)) for j in range(W.columns)] for row in W.rows])
        linear.bias.data.zero_()
    model = torch.nn.Sequential(first, loop, second, snntorch.Leaky(float(output.beta), init_hidden=True))
    assert np.array_equal(torch.stack(stepwise(model, torch.tensor(x).float())).detach(), recording)


def test_a_python_float_means_what_the_model_computes_with(torch):
    from spikingjelly.activation_based import neuron

    network = prover.from_torch(neuron.IFNode(v_threshold=0.1), shape=1)
    assert network.layers[0].theta == prover.exact(np.float32(0.1))


def test_what_is_not_modelled_is_refused(torch):
    import norse.torch as norse
    import snntorch
    from spikingjelly.activation_based import neuron, surrogate

    nn = torch.nn

    class Mine(nn.Linear):
        pass

    hooked, changed, twice = nn.Linear(N, N), snntorch.Leaky(0.5), snntorch.Leaky(0.5)
    hooked.register_forward_hook(lambda module, x, y: 2 * y)
    changed.reset_mechanism = "zero"
    for cause, modules in {
        "torch.ReLU is not modelled": [nn.ReLU()],
        "BatchNorm1d is not modelled": [nn.BatchNorm1d(N)],
        "Mine is not modelled": [Mine(N, N)],
        "Lapicque is not modelled": [snntorch.Lapicque(beta=0.5)],
        "ParametricLIFNode is not modelled": [neuron.ParametricLIFNode()],
        r"model\.eval": [nn.Dropout()],
        "forward hook": [hooked],
        "inhibition": [snntorch.Leaky(0.5, inhibition=True)],
        "state_quant": [snntorch.Leaky(0.5, state_quant=torch.round)],
        "graded": [snntorch.Leaky(0.5, graded_spikes_factor=2.0)],
        "changed after": [changed],
        "used twice": [twice, twice],
        "below zero": [snntorch.Leaky(0.5, threshold=-1.0, reset_mechanism="zero", reset_delay=False)],
        "no step": [neuron.IFNode(surrogate_function=surrogate.Sigmoid(spiking=False))],
        "adjoint": [norse.LIFCell(norse.LIFParameters(method="adjoint"))],
        "3 columns, but its input is 4 wide": [nn.Linear(3, 3)],
        "expected a PyTorch module": ["model.pt"],
    }.items():
        with pytest.raises(InputError, match=cause):
            prover.from_torch([nn.Linear(N, N), *modules])
    with pytest.raises(InputError, match="shape="):
        prover.from_torch(nn.Sequential(nn.Conv2d(1, 1, 1), nn.Flatten(), nn.Linear(4, 4)))
