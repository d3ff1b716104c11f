"""Small positive definite systems, solved in place by compiled code.

Matrices are flat and row-major, and only their lower triangles are read.
"""

import math

from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.jit import inner


@inner
def factor(matrix: Floats, size: int) -> None:
    """Replace a matrix by its Cholesky factor."""
    for i in range(size):
        for j in range(i + 1):
            value = matrix[i * size + j]
            for k in range(j):
                value -= matrix[i * size + k] * matrix[j * size + k]
            pivot = matrix[j * size + j]
            matrix[i * size + j] = math.sqrt(max(value, 1e-300)) if i == j else value / pivot


@inner
def solve(factored: Floats, size: int, values: Floats) -> None:
    """Replace a right-hand side by the solution."""
    for i in range(size):
        for k in range(i):
            values[i] -= factored[i * size + k] * values[k]
        values[i] /= factored[i * size + i]
    for i in range(size - 1, -1, -1):
        for k in range(i + 1, size):
            values[i] -= factored[k * size + i] * values[k]
        values[i] /= factored[i * size + i]


@inner
def add_outer(matrix: Floats, size: int, vector: Floats, weight: float) -> None:
    """Add `weight` times a vector's outer product with itself."""
    for i in range(size):
        if vector[i] != 0.0:
            for j in range(i + 1):
                matrix[i * size + j] += weight * vector[i] * vector[j]
