"""Diaz and Metzler (2007) transcribed with dense matrices. It shares no code with the product.

Both languages list their m known pairs first. Nodes are ordered as in section 3.3: the pairs, the rest of x, the rest
of y.
"""

import numpy as np


def affinity_matrix(texts, t):
    """Step 1, equation 1."""
    words = sorted({word for text in texts for word in text.split()})
    theta = np.array([[text.split().count(word) / len(text.split()) for word in words] for text in texts])
    return np.exp(-(np.arccos(np.clip(np.sqrt(theta) @ np.sqrt(theta).T, 0, 1)) ** 2) / t)


def among_largest(matrix, k):
    return np.argsort(np.argsort(-matrix, axis=1), axis=1) < k


def neighbour_graph(affinities, k):
    """Step 2."""
    others = affinities - np.diag(np.diag(affinities))
    chosen = among_largest(others, k)
    return others * (chosen | chosen.T)


def laplacian(w, density=1):
    """Step 3, equation 2."""
    linked = np.ix_(w.any(axis=1), w.any(axis=1))
    by_degree = np.diag(w[linked].sum(axis=1) ** -float(density))
    w_hat = by_degree @ w[linked] @ by_degree
    by_root = np.diag(w_hat.sum(axis=1) ** -0.5)
    delta = np.zeros_like(w)
    delta[linked] = np.eye(len(w_hat)) - by_root @ w_hat @ by_root
    return delta


def predictions(wx, wy, m):
    """Step 4: the baseline."""
    x, y = (w[m:, :m] / np.maximum(np.linalg.norm(w[m:, :m], axis=1, keepdims=True), 1e-300) for w in (wx, wy))
    return x @ y.T


def augmented(x, y, m):
    """Equations 5 and 6."""
    u, v, zeros = len(x) - m, len(y) - m, np.zeros
    x_hat = np.block(
        [[x[:m, :m], x[:m, m:], zeros((m, v))], [x[m:, :m], x[m:, m:], zeros((u, v))], [zeros((v, m + u + v))]]
    )
    y_hat = np.block(
        [[y[:m, :m], zeros((m, u)), y[:m, m:]], [zeros((u, m + u + v))], [y[m:, :m], zeros((v, u)), y[m:, m:]]]
    )
    return x_hat, y_hat


def joint_laplacian(xs, ys, m, days, *, t, k, seeds, seed_into, affinities, density, lam):
    """Steps 1 to 6. `days` has one entry for each node, with 0 for none."""
    kx, ky = affinity_matrix(xs, t), affinity_matrix(ys, t)
    wx, wy = neighbour_graph(kx, k), neighbour_graph(ky, k)
    predicted = predictions(kx, ky, m) if affinities == "all" else predictions(wx, wy, m)
    across = np.zeros((len(days), len(days)))
    across[m : len(xs), len(xs) :] = predicted * (among_largest(predicted, seeds) | among_largest(predicted.T, seeds).T)
    across += across.T
    if seed_into == "laplacian":
        delta_z = sum(augmented(laplacian(wx, density), laplacian(wy, density), m)) + laplacian(across, density)
    else:
        delta_z = sum(laplacian(w + across, density) for w in augmented(wx, wy, m))
    same_day = np.array([[float(i != j and a == b != 0) for j, b in enumerate(days)] for i, a in enumerate(days)])
    return (1 - lam) * delta_z + lam * laplacian(same_day, density)


def embedding(delta, dimensions):
    """Step 7."""
    values, vectors = np.linalg.eigh(delta)
    return values[1 : dimensions + 1], vectors[:, 1 : dimensions + 1]


def squared_distances(a, b):
    """Equation 3."""
    return ((a[:, None] - b[None]) ** 2).sum(axis=2)


def cost(f, g, delta_x, delta_y):
    """Equation 4."""
    return (f @ delta_x @ f + g @ delta_y @ g) / (f @ f + g @ g)
