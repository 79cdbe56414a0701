"""A run's energy, from the battery to the road."""

from support import energy_terms

# A tire with offsets, or a carcass that unwinds, may give back some of its slip loss.
LOSSES = ["brake_loss", "clutch_loss", "shaft_loss", "driveline_loss", "motor_loss"]


def _terms(run):
    work, *sinks = energy_terms(run)
    if "battery_energy" not in run:
        return [work, *sinks]
    on_the_way = ("auxiliary_energy", "motor_loss", "driveline_loss")
    return [run["battery_energy"], *(-run[name] for name in on_the_way), *sinks]


def _size(run):
    return max(1e-3, run["driving_work"], *map(abs, _terms(run)))


def imbalance(run):
    """What the ledger leaves unexplained, over its largest term."""
    return abs(sum(_terms(run))) / _size(run)


def gain(run):
    """The most that any loss is below 0, over the ledger's largest term."""
    # A road load's B may be negative, and only its three terms together always resist.
    losses = [run["drag_loss"] + run["rolling_loss"], *(run[n] for n in LOSSES if n in run)]
    return max(0, -min(losses)) / _size(run)
