"""The inner loops of word alignment.

A *cell* is one token of a sentence with one token of its translation. A *pair* is two words that share a cell.
"""

import numpy as np

from aligner.arrays import Floats, Ints
from aligner.compiling import fast_kernel, kernel

REACH = 12
"""Jumps up to this far have a learnt weight. Beyond it the weight falls with the square of the distance."""

_BEAM = np.float32(1e-4)
_WORTH_COUNTING = np.float32(0.01)
_DIAGONAL_PULL = 3.0
_DISCOUNT = np.float32(0.1)
_BACKOFF = np.float32(12)
_FLOOR = np.float32(0.01)
_ONE = np.float32(1)
# Unsigned indexes spare the check for negative ones, which keeps a loop from being vectorised.
_index = np.uint64


@kernel
def number_pairs(
    rows: Ints,
    row_starts: Ints,
    tokens_b: Ints,
    firsts_b: Ints,
    lengths_b: Ints,
    first_cells: Ints,
    known: tuple[Ints, Ints],
    size_b: int,
) -> tuple[Ints, Ints, Ints]:
    """The pair of each cell, and the pairs as the row starts and columns of a sparse matrix.

    `rows` lists the tokens of side A word by word. The `known` pairs of each word come first in its row.
    """
    known_starts, known_columns = known
    cells = np.empty(first_cells[-1], np.int32)
    columns = np.empty(len(cells) + len(known_columns) + 1, np.int32)
    starts = np.zeros(len(row_starts), np.int64)
    slots = np.full(size_b, -1, np.int32)
    pairs = 0
    for word in range(len(starts) - 1):
        for at in range(known_starts[word], known_starts[word + 1]):
            slots[known_columns[at]] = pairs
            columns[pairs] = known_columns[at]
            pairs += 1
        first = starts[word]
        for token in rows[row_starts[word] : row_starts[word + 1]]:
            others, own = tokens_b[firsts_b[token] :], cells[first_cells[token] :]
            for j in range(lengths_b[token]):
                # With no branch, since whether a pair is new cannot be foreseen.
                other = np.uint32(others[j])
                is_new = slots[other] < first
                own[j] = slots[other] = pairs if is_new else slots[other]
                columns[pairs] = other
                pairs += is_new
        starts[word + 1] = pairs
    return cells, starts, columns[:pairs].copy()


@kernel
def pool_counts(groups: Ints, columns: Ints, stems_b: Ints, counts: Floats, pooled: Floats) -> None:
    """Give each pair the summed count of the pairs with the same two stems. A group shares the stem of side A."""
    sums = np.zeros(len(stems_b), np.float32)
    for group in range(len(groups) - 1):
        first, end = _index(groups[group]), _index(groups[group + 1])
        for pair in range(first, end):
            sums[_index(stems_b[_index(columns[pair])])] += counts[pair]
        for pair in range(first, end):
            pooled[pair] = sums[_index(stems_b[_index(columns[pair])])]
        for pair in range(first, end):
            sums[_index(stems_b[_index(columns[pair])])] = 0


@fast_kernel
def lexical_ratios(
    counts: Floats, own: Floats, cognate: Floats, others_a: Floats, others_b: Floats, tokens: np.float32, ratios: Floats
) -> None:
    """Refine p(b|a)/p(b) and p(a|b)/p(a), the two rows of `ratios`, by one level of a hierarchical Dirichlet prior.

    `own` is taken off the count first. The discount then makes small counts smaller still, as a sparse prior does.
    """
    for n in range(_index(len(counts))):
        count = max(counts[n] - own[n], np.float32(0))
        evidence = (count * count / (count + _DISCOUNT) + cognate[n]) * tokens
        a, b = others_a[n], others_b[n]
        ratios[0, n] = (evidence / (b + _ONE) + _BACKOFF * ratios[0, n]) / (a + _BACKOFF)
        ratios[1, n] = (evidence / (a + _ONE) + _BACKOFF * ratios[1, n]) / (b + _BACKOFF)


@fast_kernel
def model1(ratios: Floats, starts_a: Ints, starts_b: Ints, null: float) -> None:
    """Turn the ratios of the cells (cells × 2) into each direction's posteriors, with a pull to the diagonal."""
    first = 0
    for sentence in range(len(starts_a) - 1):
        rows, columns = starts_a[sentence + 1] - starts_a[sentence], starts_b[sentence + 1] - starts_b[sentence]
        pulls = np.empty(columns, np.float32)
        totals = np.empty(columns, np.float32)
        for j in range(columns):
            pulls[j] = np.exp(_DIAGONAL_PULL * (j + 0.5) / columns)
            totals[j] = null * rows
        for i in range(rows):
            here = np.float32(np.exp(_DIAGONAL_PULL * (i + 0.5) / rows))
            at, total = _index(first + i * columns), np.float32(null * columns)
            for j in range(_index(columns)):
                pull = np.float32(2) * min(here, pulls[j]) / max(here, pulls[j])
                ratios[at + j, 0] = (ratios[at + j, 0] + _FLOOR) * pull
                ratios[at + j, 1] = (ratios[at + j, 1] + _FLOOR) * pull
                totals[j] += ratios[at + j, 0]
                total += ratios[at + j, 1]
            for j in range(_index(columns)):
                ratios[at + j, 1] /= total
        for i in range(rows):
            at = _index(first + i * columns)
            for j in range(_index(columns)):
                ratios[at + j, 0] /= totals[j]
        first += rows * columns


@fast_kernel
def hmm(  # noqa: C901 - One forward-backward pass: calls between its loops would double its time.
    cells: Floats,
    direction: int,
    state_starts: Ints,
    starts: Ints,
    nulls: Floats,
    classes: Ints,
    jumps: Floats,
    seen: Floats,
) -> None:
    """Turn one direction's column of `cells` from ratios into posteriors, and add the expected jumps to `seen`.

    Each token (`starts`, `nulls`, `classes`) comes from a position in the other sentence, or from nothing, which
    holds the position. A jump is weighed by the class of the token before it (`jumps[0]`) and after it (`jumps[1]`).
    Position 0 lies before the sentence, and class 0 is its edge.
    """
    most_states, most_steps = 0, 0
    for sentence in range(len(starts) - 1):
        most_states = max(most_states, state_starts[sentence + 1] - state_starts[sentence])
        most_steps = max(most_steps, starts[sentence + 1] - starts[sentence])
    shape = (most_steps + 1, most_states + 1)
    emitted, arrived = np.empty(shape, np.float32), np.empty(shape, np.float32)
    held, leaving = np.empty(shape, np.float32), np.empty(shape, np.float32)
    weights = np.empty((most_steps + 1, 2 * most_states + 1), np.float32)
    summed, scales = np.zeros(2 * most_states + 2, np.float32), np.empty(most_steps, np.float32)
    later, ahead = np.empty(most_states + 1, np.float32), np.empty(most_states, np.float32)
    one, first = _index(1), 0
    for sentence in range(len(starts) - 1):
        start, steps = starts[sentence], starts[sentence + 1] - starts[sentence]
        states = state_starts[sentence + 1] - state_starts[sentence]
        if steps == 0 or states == 0:
            continue
        size = _index(states)
        state_stride, step_stride = (steps, 1) if direction == 0 else (1, states)
        widest = _index(jumps.shape[2] // 2 - states + 1)
        for i in range(size + one):
            held[0, i] = i == 0
        for step in range(steps + 1):
            j = _index(step)
            before = _index(classes[start + step - 1] if step else 0)
            after = _index(classes[start + step] if step < steps else 0)
            # From position p, state i is a jump of i + 1 - p, whose weight stands at i + size - p.
            for k in range(size + size + one):
                weights[j, k] = jumps[0, before, widest + k] * jumps[1, after, widest + k]
            if step == steps:
                break
            for k in range(size + size):
                summed[k + one] = summed[k] + weights[j, k]
            for i in range(states):
                emitted[j, _index(i)] = cells[_index(first + i * state_stride + step * step_stride), direction] + _FLOOR
                arrived[j, _index(i)] = 0
            for p in range(size + one):
                leaving[j, p] = 0
                if held[j, p] > _BEAM:
                    shift = size - p
                    leaving[j, p] = _ONE / (summed[shift + size] - summed[shift])
                    mass = held[j, p] * leaving[j, p]
                    for i in range(size):
                        arrived[j, i] += mass * weights[j, shift + i]
            total = null = nulls[start + step]
            for i in range(size):
                arrived[j, i] *= emitted[j, i]
                total += arrived[j, i]
            scale = scales[j] = _ONE / total
            held[j + one, 0] = held[j, 0] * null * scale
            for i in range(size):
                arrived[j, i] *= scale
                held[j + one, i + one] = arrived[j, i] + held[j, i + one] * null * scale

        total = np.float32(0)
        for p in range(size + one):
            total += weights[steps, size + size - p] * held[steps, p]
        for p in range(size + one):
            later[p] = weights[steps, size + size - p] / total
        for step in range(steps - 1, -1, -1):
            j = _index(step)
            before, after = _index(classes[start + step - 1] if step else 0), _index(classes[start + step])
            for i in range(states):
                posterior = arrived[j, _index(i)] * later[_index(i + 1)]
                cells[_index(first + i * state_stride + step * step_stride), direction] = posterior
                ahead[_index(i)] = emitted[j, _index(i)] * later[_index(i + 1)] * scales[j]
            stay = nulls[start + step] * scales[j]
            for p in range(size + one):
                if leaving[j, p] == 0:
                    later[p] = later[p] * stay if held[j, p] > _BEAM * _BEAM * _BEAM else np.float32(0)
                    continue
                shift, onward = size - p, np.float32(0)
                for i in range(size):
                    onward += weights[j, shift + i] * ahead[i]
                later[p] = later[p] * stay + onward * leaving[j, p]
                mass = held[j, p] * leaving[j, p]
                if mass * onward > _WORTH_COUNTING:
                    here = np.int64(p).item() - 1
                    for to in range(max(0, here - REACH), min(states, here + REACH + 1)):
                        expected = mass * weights[j, shift + _index(to)] * ahead[_index(to)]
                        seen[0, before, _index(to - here + REACH)] += expected
                        seen[1, after, _index(to - here + REACH)] += expected
        first += states * steps
