"""Paired differences, of which those in one cluster need not be independent."""

from typing import Any

import numpy as np
from scipy import stats

# Float32 temperatures in kelvin are good to about 0.00003. Less than this is rounding.
_ROUNDING = 1e-4


def paired_test(differences: np.ndarray, clusters: np.ndarray) -> dict[str, Any]:
    """The mean difference and Cohen's d_z, with 95% intervals and two-sided tests. What cannot be had is None.

    The errors are the jackknife's, leaving out a cluster at a time, with one degree of freedom fewer than there are
    clusters. Wilcoxon's test is of the clusters' means. With a cluster for each pair, these are the usual tests.
    """
    clusters = np.unique(clusters, return_inverse=True)[1]
    sizes, count = np.bincount(clusters), len(differences)
    result: dict[str, Any] = {"pairs": count, "clusters": len(sizes)}
    result |= dict.fromkeys(("mean_difference", "ci95", "effect_size", "effect_size_ci95", "t", "t_p", "wilcoxon_p"))
    if not count:
        return result
    mean = result["mean_difference"] = float(differences.mean())
    residuals = differences - mean
    if count > 1 and (spread := float(residuals.std(ddof=1))) > _ROUNDING:
        result["effect_size"] = mean / spread
    if len(sizes) < 2:
        return result
    sums, squares, rest = np.bincount(clusters, residuals), np.bincount(clusters, residuals**2), count - sizes
    quantile, error = float(stats.t.ppf(0.975, len(sizes) - 1)), _jackknife_error(mean - sums / rest)
    result["ci95"] = [mean - quantile * error, mean + quantile * error]
    if result["effect_size"] is not None and error > 0:
        result |= {"t": mean / error, "t_p": float(2 * stats.t.sf(abs(mean) / error, len(sizes) - 1))}
        variances = (squares.sum() - squares - sums**2 / rest) / np.maximum(rest - 1, 1)
        if variances.min() > _ROUNDING**2:
            reach = quantile * _jackknife_error((mean - sums / rest) / np.sqrt(variances))
            result["effect_size_ci95"] = [result["effect_size"] - reach, result["effect_size"] + reach]
    means = mean + sums / sizes
    if len(signed := means[np.abs(means) > _ROUNDING]):
        result["wilcoxon_p"] = float(stats.wilcoxon(signed).pvalue)
    return result


def _jackknife_error(estimates: np.ndarray) -> float:
    return float(np.sqrt((len(estimates) - 1) * estimates.var()))
