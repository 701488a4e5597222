"""The other libraries, given the task that ours is given.

Each function imports its library and prepares its input, and returns the fit and predict to time.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from benchmarks.tasks import BURN_IN, N_DRAWS, N_FACTORS, Task

Run = Callable[[], NDArray]


def smurff_bpmf(task: Task) -> Run:
    """BPMF with adaptive noise on centred ratings. Its default, fixed noise, is less accurate."""
    import smurff

    users, items = (np.unique(task.pairs[name], return_inverse=True)[1] for name in task.pairs)
    shape, mean = (users.max() + 1, items.max() + 1), task.y[task.train].mean()
    train, test = (
        sparse.coo_matrix((task.y[rows] - mean, (users[rows], items[rows])), shape)
        for rows in (task.train, task.test)
    )

    def run() -> NDArray:
        sampler = smurff.TrainSession(
            num_latent=N_FACTORS, burnin=BURN_IN, nsamples=N_DRAWS, num_threads=1, seed=0, verbose=0
        )
        sampler.addTrainAndTest(train, test, smurff.AdaptiveNoise())
        found = {tuple(each.coords): each.pred_avg for each in sampler.run()}
        return mean + np.array([found[pair] for pair in zip(test.row, test.col, strict=True)])

    return run


def myfm_regressor(task: Task) -> Run:
    """Bayesian FM with one group for users and one for items."""
    import myfm

    X, fields = task.design
    train, test = sparse.csr_matrix(X[task.train]), sparse.csr_matrix(X[task.test])
    groups = np.unique(fields, return_inverse=True)[1].tolist()

    def run() -> NDArray:
        model = myfm.MyFMRegressor(rank=N_FACTORS, random_seed=0)
        sweeps = {"n_iter": BURN_IN + N_DRAWS, "n_kept_samples": N_DRAWS}
        model.fit(train, task.y[task.train], grouping=groups, **sweeps)
        return model.predict(test)

    return run


def surprise_svd(task: Task) -> Run:
    """SVD with its defaults: 100 factors and 20 epochs of SGD, clipped to the ratings' range."""
    import surprise

    table = task.pairs.assign(rating=task.y)[task.train]
    test = task.pairs[task.test].to_numpy().tolist()
    reader = surprise.Reader(rating_scale=(task.y.min(), task.y.max()))

    def run() -> NDArray:
        train = surprise.Dataset.load_from_df(table, reader).build_full_trainset()
        model = surprise.SVD(random_state=0).fit(train)
        return np.array([model.predict(user, item).est for user, item in test])

    return run


PEERS = {"SMURFF": smurff_bpmf, "myFM": myfm_regressor, "Surprise SVD": surprise_svd}
