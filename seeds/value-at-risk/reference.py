import numpy as np
import scipy.special

WORD = 2**32 - 1


def normals(count, seed):
    """The service's normal numbers, as the manual defines them from Philox 4x32-10."""
    counter = [np.arange(0, count, 2, dtype=np.uint64), np.uint64(0), 0, 2**31]
    key = [seed & WORD, seed >> 32]
    for _ in range(10):
        first, second = counter[0] * 0xD2511F53, counter[2] * 0xCD9E8D57
        counter = [second >> 32 ^ counter[1] ^ key[0], second & WORD, first >> 32 ^ counter[3] ^ key[1], first & WORD]
        key = [(key[0] + 0x9E3779B9) & WORD, (key[1] + 0xBB67AE85) & WORD]
    halves = np.stack([counter[1] << 32 | counter[0], counter[3] << 32 | counter[2]], axis=1)
    signed = (halves.ravel()[:count] | 1).astype(np.int64) / 2**63
    return np.copysign(scipy.special.ndtri(np.abs(signed) / 2), signed)


def reference(holdings, covariance, seed, days, level, paths):
    shocks = normals(paths * len(holdings), int(seed)).reshape(paths, -1)
    values = holdings * np.exp(np.sqrt(days) * shocks @ np.linalg.cholesky(covariance).T)
    losses = holdings.sum() - values.sum(axis=1)
    limit = np.quantile(losses, level)
    return {"value_at_risk": limit, "expected_shortfall": losses[losses >= limit].mean()}
