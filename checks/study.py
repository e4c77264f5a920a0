"""Compares `posewright study analyze` with statsmodels and SciPy, on simulated answers.

    python checks/study.py --bin target/release/posewright

Each reference is worked out from the simulated answers, never from Posewright's tables. It exits with 1 on a mismatch.
"""

# mypy: disable-error-code="import-untyped"

import argparse
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import linalg, stats
from statsmodels.formula.api import ols
from statsmodels.stats.anova import AnovaRM, anova_lm
from study_simulation import ACTIONS, TRUTH, Case, simulate, write_study

# Relative to the reference, down to the floor.
TOLERANCE = 1e-6
# Below the floor, differences are relative to it. SciPy takes the studentized range's tail from 1, to about 1e-11.
FLOOR = 1e-4
EFFECTS = {"actor type": "actor_type", "action": "action", "interaction": "actor_type:action"}
# SciPy's studentized range is slow, so p is checked for this many pairs of each family.
PAIRS_WITH_P = 4

CASES = [
    Case("paper"),
    Case("unfinished", participants=14, unfinished=6, actions=3, keep=True),
    Case("missing-cells", participants=9, actions=4, missing=("scaled/Walk", "child/1/Wave"), alpha=0.01),
    Case("three-viewers", participants=3, guessers=0, actions=2, keep=True),
]


@dataclass
class Tally:
    """The figures compared so far."""

    count: int = 0
    worst: float = 0.0
    failures: int = 0

    def row(self, table: pd.DataFrame, where: dict[str, object], **expected: float) -> None:
        """Compares the one row that `where` selects. NaN stands for an empty cell."""
        rows = np.flatnonzero(np.all([table[column].to_numpy() == value for column, value in where.items()], axis=0))
        self.require(len(rows) == 1, f"{where}: {len(rows)} rows")
        for column, reference in expected.items() if len(rows) == 1 else ():
            ours = float(table.at[rows[0], column])
            error = (
                0.0 if np.isnan(ours) and np.isnan(reference) else abs(ours - reference) / max(abs(reference), FLOOR)
            )
            self.count, self.worst = self.count + 1, max(self.worst, error)
            self.require(error <= TOLERANCE, f"{where} {column}: {ours}, not {reference}")

    def require(self, holds: bool, problem: str) -> None:
        if not holds:
            self.failures += 1
            print(f"  {problem}")


def screen(case: Case, answers: pd.DataFrame, ours: pd.DataFrame, tally: Tally) -> pd.DataFrame:
    """Gives the answers of those who stay."""
    truths = [TRUTH[kind] for kind, _, _ in case.stimuli() if kind in TRUTH]
    chance = max(np.mean(truths), 1 - np.mean(truths))
    kept = []
    for number, own in answers.groupby("participant"):
        judged = own[own.actor_type.isin(TRUTH)]
        correct = int((judged.child == judged.actor_type.map(TRUTH)).sum())
        p = stats.binomtest(correct, len(judged), chance, alternative="greater").pvalue
        tally.row(ours, {"participant": number}, accuracy=correct / len(judged), p=p)
        if case.keep or (p < case.alpha and len(own) == len(case.stimuli())):
            kept.append(number)
    tally.require(kept == list(ours[ours.status == "kept"].participant), f"those kept are not {kept}")
    return answers[answers.participant.isin(kept)]


def check_summary(answers: pd.DataFrame, alpha: float, ours: pd.DataFrame, tally: Tally) -> None:
    measures = ["child", "recognised", "confidence"]
    for by in (["actor_type"], ["action"], ["actor_type", "action"]):
        for levels, group in answers.groupby(by):
            means = group.groupby("participant")[measures].mean()
            margins = stats.t.ppf(1 - alpha / 2, len(means) - 1) * means.sem()
            expected = {
                name + suffix: means[name].mean() + side * margins[name]
                for name in measures
                for suffix, side in (("", 0), ("_low", -1), ("_high", 1))
            }
            tally.row(ours, {"by": " and ".join(by).replace("_", " "), **dict(zip(by, levels))}, **expected)


def check_ordinary(scores: pd.DataFrame, ours: pd.DataFrame, tally: Tally) -> None:
    # One level for each cell that has scores, since the usual formula is singular when a cell is empty.
    full = ols("child ~ cell", scores).fit()
    if scores.cell.nunique() == scores.actor_type.nunique() * scores.action.nunique():
        table = anova_lm(ols("child ~ actor_type * action", scores).fit(), typ=2)
        rows = {effect: table.loc[term].to_list() for effect, term in EFFECTS.items()}
    else:
        both, types, actions = (
            ols(f"child ~ {terms}", scores).fit() for terms in ("actor_type + action", "actor_type", "action")
        )
        rows = {}
        for effect, (smaller, larger) in zip(EFFECTS, ((actions, both), (types, both), (both, full))):
            rows[effect] = anova_lm(smaller, larger, scale=full.scale).loc[1, ["ss_diff", "df_diff", "F"]].to_list()
            rows[effect].append(stats.f.sf(rows[effect][2], rows[effect][1], full.df_resid))
    for effect, (ss, df, f, p) in rows.items():
        where: dict[str, object] = {"model": "ordinary", "effect": effect}
        tally.row(ours, where, ss=ss, df=df, f=f, p=p, error_ss=full.ssr, error_df=full.df_resid)


def check_repeated(scores: pd.DataFrame, ours: pd.DataFrame, tally: Tally) -> None:
    """Neither library corrects for sphericity, so those references come from the covariance's eigenvalues."""
    table = AnovaRM(scores, "child", "participant", within=["actor_type", "action"]).fit().anova_table
    wide = scores.pivot(index="participant", columns=["actor_type", "action"], values="child").sort_index(axis=1)
    n, ones = len(wide), [np.ones((1, scores[factor].nunique())) for factor in ("actor_type", "action")]
    types, actions = (linalg.null_space(row) for row in ones)
    contrasts = np.kron(types, ones[1].T), np.kron(ones[0].T, actions), np.kron(types, actions)
    for (effect, term), contrast in zip(EFFECTS.items(), contrasts):
        f, df, error_df, p = table.loc[term]
        roots = np.linalg.eigvalsh(contrast.T @ wide.cov().to_numpy() @ contrast)
        gg = roots.sum() ** 2 / (df * (roots**2).sum())
        hf = min(1.0, (n * df * gg - 2) / (df * max(n - 1 - df * gg, 1e-12)))
        w = roots.prod() / roots.mean() ** df if 1 < df < n and roots.min() > 1e-12 else np.nan
        chi_squared = -(n - 1 - (2 * df**2 + df + 2) / (6 * df)) * np.log(w)
        where: dict[str, object] = {"model": "repeated", "effect": effect}
        tally.row(ours, where, participants=n, f=f, df=df, error_df=error_df, p=p)
        tally.row(ours, where, partial_eta_squared=f * df / (f * df + error_df))
        tally.row(ours, where, epsilon_gg=gg, p_gg=stats.f.sf(f, gg * df, gg * error_df))
        tally.row(ours, where, epsilon_hf=hf, p_hf=stats.f.sf(f, hf * df, hf * error_df))
        tally.row(ours, where, mauchly_w=w, mauchly_p=stats.chi2.sf(chi_squared, df * (df + 1) / 2 - 1))


@cache
def critical(alpha: float, means: int, df: float) -> float:
    return float(stats.studentized_range.isf(alpha, means, df))


def families(scores: pd.DataFrame) -> list[tuple[str, int, list[tuple[str, str, str, list[tuple[str, str]]]]]]:
    """Each effect, its number of means, and its pairs as (within, first, second, the cells that both have)."""
    types, actions, cells = sorted(set(scores.actor_type)), sorted(set(scores.action)), set(scores.cell)
    of_types = [("", a, b, [(f"{a}/{x}", f"{b}/{x}") for x in actions]) for a, b in combinations(types, 2)]
    of_actions = [("", a, b, [(f"{x}/{a}", f"{x}/{b}") for x in types]) for a, b in combinations(actions, 2)]
    of_cells = [(x, a, b, [(f"{a}/{x}", f"{b}/{x}")]) for x in actions for a, b in combinations(types, 2)]
    return [
        (effect, len(levels), [(x, a, b, [both for both in own if cells.issuperset(both)]) for x, a, b, own in pairs])
        for effect, levels, pairs in zip(EFFECTS, (types, actions, list(cells)), (of_types, of_actions, of_cells))
    ]


def check_tukey(model: str, scores: pd.DataFrame, alpha: float, ours: pd.DataFrame, tally: Tally) -> None:
    fit, wide = ols("child ~ 0 + cell", scores).fit(), scores.pivot(index="participant", columns="cell", values="child")
    df = fit.df_resid if model == "ordinary" else len(wide) - 1
    for effect, means, pairs in families(scores):
        for index, (within, first, second, cells) in enumerate(pairs):
            where: dict[str, object] = {"model": model, "effect": effect, "within": within}
            where |= {"first": first, "second": second}
            if not cells:
                tally.row(ours, where, difference=np.nan, p=np.nan)
                continue
            before, after = map(list, zip(*cells))
            if model == "ordinary":
                test = fit.t_test((wide.columns.isin(after) * 1.0 - wide.columns.isin(before)) / len(cells))
                difference, error = test.effect.item(), test.sd.item()
            else:
                differences = wide[after].mean(axis=1) - wide[before].mean(axis=1)
                difference, error = differences.mean(), stats.sem(differences)
            error = error if error > 1e-12 else np.nan
            q = np.sqrt(2) * abs(difference) / error
            tally.row(ours, where, difference=difference, standard_error=error, q=q, means=means, df=df)
            if index < PAIRS_WITH_P:
                tally.row(ours, where, p=stats.studentized_range.sf(q, means, df))
            if effect == "actor type":
                margin = critical(alpha, means, df) * error / np.sqrt(2)
                tally.row(ours, where, low=difference - margin, high=difference + margin)


def check_cells_with_tukey_hsd(scores: pd.DataFrame, alpha: float, ours: pd.DataFrame, tally: Tally) -> None:
    """SciPy's whole procedure, which is the same as ours when each cell is a group."""
    cells = list(scores.groupby(["action", "actor_type"]).child)
    result = stats.tukey_hsd(*(values for _, values in cells))
    interval = result.confidence_interval(1 - alpha)
    for (a, ((action, first), _)), (b, ((other, second), _)) in combinations(enumerate(cells), 2):
        if action == other:
            where = {"model": "ordinary", "within": action, "first": first, "second": second}
            tally.row(ours, where, p=result.pvalue[b, a], low=interval.low[b, a], high=interval.high[b, a])


def check(case: Case, binary: Path, folder: Path) -> Tally:
    answers, study, tables, tally = simulate(case), folder / f"{case.name}.db", folder / case.name, Tally()
    write_study(study, case, answers)
    flags = ["--alpha", str(case.alpha), *(["--keep-at-chance", "--keep-unfinished"] if case.keep else [])]
    command = [str(binary), "study", "analyze", str(study), "-o", f"{tables}.html", "--csv", str(tables), *flags]
    subprocess.run(command, check=True, capture_output=True)
    ours = {path.stem: pd.read_csv(path) for path in tables.glob("*.csv")}
    tukey = ours["tukey"].assign(within=ours["tukey"].within.fillna(""))
    tally.require(all(table.simulated.all() for table in ours.values()), "a row is not marked as simulated")

    answers = screen(case, answers, ours["participants"], tally)
    scores = answers.groupby(["participant", "actor_type", "action"], as_index=False).child.mean()
    scores["cell"] = scores.actor_type + "/" + scores.action
    complete = scores[scores.groupby("action").actor_type.transform("nunique") == scores.actor_type.nunique()]
    complete = complete[complete.groupby("participant").cell.transform("nunique") == complete.cell.nunique()]
    check_summary(answers, case.alpha, ours["summary"], tally)
    check_ordinary(scores, ours["anova"], tally)
    check_repeated(complete, ours["anova"], tally)
    check_tukey("ordinary", scores, case.alpha, tukey, tally)
    check_tukey("repeated", complete, case.alpha, tukey, tally)
    if case.actions < len(ACTIONS) // 2:
        check_cells_with_tukey_hsd(scores, case.alpha, tukey, tally)
    return tally


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--bin", type=Path, required=True, help="the posewright binary")
    parser.add_argument(
        "--keep", type=Path, metavar="FOLDER", help="leave the studies, pages and tables in a new folder"
    )
    arguments, failures = parser.parse_args(), 0
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.keep:
            arguments.keep.mkdir()
        for case in CASES:
            tally = check(case, arguments.bin.resolve(), arguments.keep or Path(scratch))
            print(f"{case.name} (simulated): {tally.count} figures, worst {tally.worst:.1e}, {tally.failures} wrong")
            failures += tally.failures
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
