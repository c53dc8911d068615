"""A quick slice of the campaign, and the files of format 1, which every later release must open."""

from collections import Counter
from pathlib import Path

import campaign
import pytest

import prover

PINNED = Path(__file__).parent / "format1"


def test_no_engine_contradicts_brute_force():
    counts = sum(map(campaign.ask, range(300)), Counter())
    campaign.expect(min(counts[key] for key in ("proofs", "counterexamples", "enumerations")) > 100, counts)


def test_no_corrupted_certificate_proves_a_falsehood():
    counts = sum(map(campaign.forge, range(500)), Counter())
    campaign.expect(min(counts[key] for key in ("unreadable", "rejected", "still true")) > 20, counts)


def test_the_campaign_would_notice_a_kernel_that_accepts_anything(monkeypatch):
    campaign.genuine()
    monkeypatch.setattr("prover.formats.proof_boxes.check", lambda proof, tick: None)
    with pytest.raises(campaign.Lie):
        for seed in range(500):
            campaign.forge(seed)


@pytest.mark.parametrize("kind", ["machine", "every-map", "network", "property", "error", "cases", "induction"])
def test_a_certificate_of_format_1_rechecks(kind):
    assert prover.recheck(PINNED / f"proof-{kind}.json").verdict == "proved"


def test_a_network_of_format_1_opens_whole(tmp_path):
    network = prover.load(PINNED / "network.json")
    prover.save(network, tmp_path / "again.json")
    assert prover.load(tmp_path / "again.json") == network
    x = [[1, 0], [1, 1], [0, 1], [1, 1], [0, 0], [1, 0]]
    assert [str(y) for (y,) in prover.exact_outputs(network, x)] == [
        "3/2",
        "29/12",
        "379/72",
        "2153/432",
        "11083/2592",
        "58049/15552",
    ]
