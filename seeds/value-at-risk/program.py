import warpline as wl


def value_at_risk(holdings, covariance, seed, *, days=10.0, level=0.99, paths=100_000):
    """The loss that a portfolio exceeds in only 1 - level of the simulated paths, and the mean of those losses."""
    # The covariance is that of the assets' daily logarithmic returns.
    factor = wl.linalg.cholesky(days * covariance)
    returns = wl.random.normal((paths, holdings.shape[0]), seed=seed) @ factor.T
    losses = -wl.expm1(returns) @ holdings
    limit = wl.quantile(losses, level)
    is_beyond = losses >= limit
    return {"value_at_risk": limit, "expected_shortfall": wl.sum(losses * is_beyond) / wl.sum(is_beyond)}


wl.save_pipeline(
    "value-at-risk", value_at_risk, holdings=("float64", (-1,)), covariance=("float64", (-1, -1)), seed=("uint64", ())
)
