"""Generic values for every symbol of BPMF, both as numpy objects and as `evaluate` takes them."""

import numpy as np

from fmtheory.formulas import bpmf_symbols as sym
from fmtheory.formulas.mf_symbols import O, R, b, c, mu_U, mu_V, tau, u, v
from fmtheory.reference.bpmf import Model, NormalWishart, Side, State
from fmtheory.reference.ratings import Ratings

rng = np.random.default_rng(0)
SQUARES = [root @ root.T for root in rng.normal(size=(3, 2, 5))]
MASK = np.array([[1, 1, 0], [0, 1, 1], [1, 1, 1], [0, 0, 1]])
TABLE = rng.normal(size=MASK.shape)
RATINGS = Ratings.from_matrix(TABLE, MASK)
USERS = Side(rng.normal(size=(4, 2)), rng.normal(size=2), SQUARES[0], rng.normal(size=4), 1.3)
ITEMS = Side(rng.normal(size=(3, 2)), rng.normal(size=2), SQUARES[1], rng.normal(size=3), 0.6)
STATE = State(USERS, ITEMS, 2.5)
MODEL = Model(NormalWishart(rng.normal(size=2), 1.6, SQUARES[2], 4.5), a0=3.0, b0=1.7)
ERRORS = TABLE - USERS.bias[:, None] - ITEMS.bias - USERS.factors @ ITEMS.factors.T

WORLD = {R: TABLE, O: MASK, tau: STATE.tau, sym.a0: MODEL.a0, sym.b0: MODEL.b0}
WORLD.update(zip([u, mu_U, sym.Lambda_U, b, sym.lambda_b], USERS, strict=True))
WORLD.update(zip([v, mu_V, sym.Lambda_V, c, sym.lambda_c], ITEMS, strict=True))
WORLD.update(zip([sym.mu0, sym.beta0, sym.W0, sym.nu0], MODEL.prior, strict=True))
