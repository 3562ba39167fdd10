"""SciPy and scikit-learn give the same results on Warpline's arrays as on NumPy's."""

import numpy as np
import pytest
import sklearn
from scipy import cluster, differentiate, fft, integrate, interpolate, signal, special, stats
from scipy.optimize import elementwise
from scipy.spatial.transform import Rotation
from sklearn import decomposition, discriminant_analysis, linear_model, metrics, mixture, naive_bayes, preprocessing

import warpline as wl
from service import noise, same

ROUNDINGS = 1e7
X = noise(60, 4)
LABELS = np.arange(60) % 3

SCIPY = {
    "describe": lambda xp, x: stats.describe(x)[2:],
    "t-test": lambda xp, x: stats.ttest_ind(x[:20], x[20:], equal_var=False)[:2],
    "correlation": lambda xp, x: stats.pearsonr(x[:, 0], x[:, 1])[:2],
    "ranks": lambda xp, x: [stats.rankdata(xp.round(x), axis=0), stats.zscore(x), stats.entropy(xp.abs(x))],
    "special": lambda xp, x: [special.logsumexp(x, axis=1), special.softmax(x, axis=0), special.ndtr(x)],
    "transforms": lambda xp, x: [fft.irfft(fft.rfft(x, axis=0) ** 2, axis=0), fft.dct(x), signal.hilbert(x, axis=0)],
    "convolution": lambda xp, x: [signal.fftconvolve(x, x[:5, :2], mode="same"), signal.detrend(x, axis=0)],
    # It takes a namespace's lstsq for NumPy's.
    "smoothing": lambda xp, x: [signal.savgol_filter(x[:, 0], 7, 2)],
    "whitening": lambda xp, x: [cluster.vq.whiten(x)],
    "sampled integrals": lambda xp, x: [integrate.simpson(x, axis=0), integrate.cumulative_trapezoid(x)],
    # It replaces the values at the limits through views of a transpose.
    "improper integral": lambda xp, x: [integrate.tanhsinh(lambda t: xp.exp(-t), x[0], xp.asarray(xp.inf)).integral],
    "derivative": lambda xp, x: [differentiate.derivative(xp.sin, x[0]).df],
    "roots": lambda xp, x: [elementwise.find_root(lambda t, c: t**3 - c, (x[0] - 9, x[0] + 9), args=(x[1],)).x],
    "rotations": lambda xp, x: [Rotation.from_quat(x).inv().as_matrix(), Rotation.from_quat(x).as_euler("xyz")],
    # It calls view and diag, which the standard does not have.
    "interpolation": lambda xp, x: [interpolate.RBFInterpolator(x[:20, :3], x[:20, 3])(x[20:, :3])],
}


@pytest.mark.parametrize("name", SCIPY)
def test_scipy(name):
    for got, want in zip(SCIPY[name](wl, wl.asarray(X)), SCIPY[name](np, X.copy()), strict=True):
        assert isinstance(got, wl.Array)
        same(got, want, ROUNDINGS)


@pytest.mark.parametrize(
    ("estimator", "method"),
    [
        (decomposition.PCA(2, svd_solver="full"), "transform"),
        (discriminant_analysis.LinearDiscriminantAnalysis(), "predict_proba"),
        (linear_model.Ridge(solver="svd"), "predict"),
        (naive_bayes.GaussianNB(), "predict"),
        (preprocessing.StandardScaler(), "transform"),
        (preprocessing.MinMaxScaler(clip=True), "transform"),
        # It adds reg_covar to the diagonal of a slice.
        (mixture.GaussianMixture(2, reg_covar=0.5, init_params="random", random_state=1), "score_samples"),
    ],
    ids=lambda given: given if isinstance(given, str) else type(given).__name__,
)
def test_an_estimator(estimator, method):
    def predict(xp):
        fitted = sklearn.clone(estimator).fit(xp.asarray(X[:45]), xp.asarray(LABELS[:45]))
        return getattr(fitted, method)(xp.asarray(X[45:]))

    with sklearn.config_context(array_api_dispatch=True):
        got = predict(wl)
    assert isinstance(got, wl.Array)
    same(got, predict(np), ROUNDINGS)


@pytest.mark.parametrize(
    "score",
    [
        lambda x, labels: metrics.r2_score(x[:, 0], x[:, 1]),
        lambda x, labels: metrics.f1_score(labels, labels * (x[:, 0] > 0), average="macro"),
        lambda x, labels: metrics.log_loss(labels, special.softmax(x[:, :3], axis=1)),
        lambda x, labels: metrics.pairwise.rbf_kernel(x),
    ],
)
def test_a_metric(score):
    with sklearn.config_context(array_api_dispatch=True):
        got = score(wl.asarray(X), wl.asarray(LABELS))
    same(np.asarray(got), score(X, LABELS), ROUNDINGS)
