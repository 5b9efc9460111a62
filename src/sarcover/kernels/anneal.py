"""Moving the boundaries of regions to where the gamma likelihood and a smoothness prior put them.

The prior rewards a pixel for sharing its region with its 24 nearest neighbours, as a Potts model does. Alone, that
pulls every outline tight, and swallows fields of low contrast. So a ring of 16 pixels further out counts the other
way, which gives back part of the tension and leaves the resistance to bending.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from sarcover.kernels.compile import helper, kernel

# Labels need this many missing pixels all round.
RIM_PX = 5
FAR = np.array([at for at in np.ndindex(11, 11) if sorted(abs(np.subtract(at, RIM_PX))) in ([0, 5], [2, 5], [4, 4])])
# The weight that a straight boundary cuts for each pixel of its length.
NEAR_PER_PX, FAR_PER_PX = 18, 27
NO_SIDE = 4
_DRAWS = 2**15


class Annealing(NamedTuple):
    """`stiffness` is the log-likelihood that a pixel's length of boundary costs, and `relief` the share given back.

    Each pixel ends in the region that it was in most during the last `voting` sweeps.
    """

    sweeps: int
    stiffness: float
    relief: float
    temperature: float
    voting: int


def anneal(
    labels: np.ndarray, power: np.ndarray, looks: np.ndarray, sums: np.ndarray, step: Annealing, seed: int
) -> None:
    """Resample the pixels on boundaries, in place. `sums` is as `regions.totals` gives it, and is used up."""
    width = labels.shape[1]
    flat, votes = labels.reshape(-1), np.empty(labels.size, np.int32)
    weights = step.stiffness / NEAR_PER_PX, step.stiffness * step.relief / FAR_PER_PX, step.temperature
    scratch = (
        np.zeros(len(sums), np.uint8),
        np.zeros(flat.size + 64, np.uint8),
        np.zeros((4, width + 64), np.uint8),
        np.empty((2, width), np.uint32),
        np.empty(sums.shape, np.float32),
        np.zeros(flat.size, np.int16),
        np.array([-width, 1, width, -1] * 2),
    )
    counts = step.sweeps, step.voting, width, seed
    _anneal(
        flat,
        power.reshape(len(power), -1),
        looks,
        sums,
        np.array(weights, np.float32),
        counts,
        _noise(),
        votes,
        *scratch,
    )
    if step.voting:
        flat[:] = votes


@cache
def _noise() -> np.ndarray:
    """Logistic draws: a move whose cost is under one of them is taken with the probability of a Gibbs sampler."""
    uniform = (np.random.PCG64(0).random_raw(2 * _DRAWS) >> np.uint64(40)) / 2**24 + 2**-25
    return np.log(uniform / (1 - uniform)).astype(np.float32)


@kernel
def _anneal(
    labels: np.ndarray,
    power: np.ndarray,
    looks: np.ndarray,
    sums: np.ndarray,
    weights: np.ndarray,
    counts: tuple[int, int, int, int],
    noise: np.ndarray,
    votes: np.ndarray,
    palette: np.ndarray,
    colours: np.ndarray,
    found: np.ndarray,
    lists: np.ndarray,
    costs: np.ndarray,
    tallies: np.ndarray,
    steps: np.ndarray,
) -> None:
    u32, u64, f32 = np.uint32, np.uint64, np.float32
    sweeps, voting, width, seed = counts
    near, far, temperature = weights[0], weights[1], weights[2]
    height, bands, places, others = labels.size // width, looks.size, lists[0], lists[1]
    # Neighbours are compared by one byte, so that a vector holds 64 of them. The one boundary in 255 that has the
    # same byte on both sides just rests for this call. Bytes and draws go by position, and not by a region's number,
    # so that a small change to the scene changes the segments only near it.
    for pixel in range(labels.size):
        if labels[pixel] >= 0:
            region = u32(labels[pixel])
            if not palette[region]:
                palette[region] = (u32(pixel * 2654435761) >> u32(16)) % u32(255) + 1
            colours[pixel] = palette[region]
    state = u64(seed)
    for sweep in range(sweeps):
        _price(sums, looks, costs)
        for step in range(RIM_PX, height - RIM_PX):
            row = step if sweep % 2 else height - 1 - step
            state = state * u64(6364136223846793005) + u64(1442695040888963407)
            turn, draw, start = state >> u64(62), (state >> u64(32)) % u64(_DRAWS), u64(row * width + RIM_PX)
            _propose(colours, start, width, steps[turn], steps[turn + u64(1)], found)
            count = moves = u64(0)
            for col in range(width - 2 * RIM_PX):
                places[count] = col
                count += u64(found[0, col] != NO_SIDE)
            for index in range(count):
                place = places[index]
                at = start + place
                own, other = u32(labels[at]), u32(labels[at + u64(steps[turn + found[0, place]])])
                rise = near * f32(np.int8(found[1, place])) - far * f32(np.int8(found[2, place]))
                rise += costs[other, 0] - costs[own, 0] + power[0, at] * (costs[other, 1] - costs[own, 1])
                for band in range(1, bands):
                    rise += power[band, at] * (costs[other, band + 1] - costs[own, band + 1])
                places[moves], others[moves] = place, other
                moves += u64(rise < temperature * noise[draw + place])
            for index in range(moves):
                at, other = start + places[index], others[index]
                own = u32(labels[at])
                labels[at], colours[at] = other, palette[other]
                sums[own, 0] -= 1
                sums[other, 0] += 1
                for band in range(bands):
                    sums[own, band + 1] -= power[band, at]
                    sums[other, band + 1] += power[band, at]
        if sweep >= sweeps - voting:
            # Boyer and Moore's majority vote.
            for pixel in range(labels.size):
                leader = labels[pixel] if tallies[pixel] == 0 else votes[pixel]
                votes[pixel] = leader
                tallies[pixel] += 1 if leader == labels[pixel] else -1


@helper
def _price(sums: np.ndarray, looks: np.ndarray, costs: np.ndarray) -> None:
    """Minus the gamma log-likelihood of a pixel in each region: a constant, and a factor for each band's power."""
    for region in range(len(sums)):
        if sums[region, 0] > 0:
            constant = 0.0
            for band in range(looks.size):
                mean = max(sums[region, band + 1] / sums[region, 0], 1e-18)
                costs[region, band + 1] = looks[band] / mean
                constant += looks[band] * np.log(np.float32(mean))
            costs[region, 0] = constant


@helper
def _propose(colours: np.ndarray, start: np.uint64, width: int, first: int, second: int, found: np.ndarray) -> None:
    """For each pixel of a row: a side with another region, and by how much its own leads that one, near and far.

    The sides are `first`, `second` and their opposites. Each loop writes one row, or it would not be vectorised.
    """
    u8, u64 = np.uint8, np.uint64
    a, b, c, d = start + u64(first), start + u64(second), start - u64(first), start - u64(second)
    corner, stride = start - u64(RIM_PX * width + RIM_PX), u64(width)
    size = u64((width - 2 * RIM_PX + 63) // 64 * 64)
    for col in range(size):
        own, side = colours[start + col], u8(NO_SIDE)
        for number in range(4):
            colour = colours[(a if number == 0 else c if number == 1 else b if number == 2 else d) + col]
            side = u8(number // 2 + 2 * (number % 2)) if (colour != own) & (colour != 0) & (own != 0) else side
        found[0, col] = side
    for col in range(size):
        side = found[0, col]
        at_a, at_b, at_c, at_d = colours[a + col], colours[b + col], colours[c + col], colours[d + col]
        found[3, col] = at_a if side == 0 else at_b if side == 1 else at_c if side == 2 else at_d
    for col in range(size):
        own, other, lead = colours[start + col], found[3, col], u8(0)
        for down in range(3, 8):
            for across in range(3, 8):
                distance2 = (down - RIM_PX) ** 2 + (across - RIM_PX) ** 2
                weight = u8(2 if 0 < distance2 <= 2 else 1 if distance2 else 0)
                colour = colours[corner + u64(down) * stride + u64(across) + col]
                lead = u8(lead + weight) if colour == own else lead
                lead = u8(lead - weight) if colour == other else lead
        found[1, col] = lead
    for col in range(size):
        own, other, lead = colours[start + col], found[3, col], u8(0)
        for number in range(16):
            colour = colours[corner + u64(FAR[number, 0]) * stride + u64(FAR[number, 1]) + col]
            lead = u8(lead + 1) if colour == own else lead
            lead = u8(lead - 1) if colour == other else lead
        found[2, col] = lead
