"""Simulated answers for study.py, and a study's file that holds them."""

# mypy: disable-error-code="import-untyped"

import sqlite3
from contextlib import closing
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

SCHEMA = Path(__file__).resolve().parent.parent / "crates/study/src/schema.sql"
APPLICATION_ID = 0x5057_5354
# Whether "child" is the right answer.
TRUTH = {"adult": 0, "child": 1}
# The log-odds of "child" that each type adds. They are made up.
TYPES = {"adult": -1.5, "child": 1.3, "scaled": -0.3}
# The log-odds that each action adds, and what a viewer who recognises it types.
ACTIONS = {
    "Walk": (-0.5, "walking"),
    "Wave": (-0.4, "Waving hello"),
    "Run Fast": (0.6, "running"),
    "Jump High": (0.7, "a jump"),
    "Jumping Jacks": (0.1, "jumping jack"),
    "Fly Like a Bird": (0.0, "flying"),
}
ACTORS = "1234"


@dataclass(frozen=True)
class Case:
    """A simulated study. The first participants guess, and the last stop early."""

    name: str
    participants: int = 24
    guessers: int = 2
    unfinished: int = 1
    actions: int = len(ACTIONS)
    # As "type/action" or "type/actor/action".
    missing: tuple[str, ...] = ()
    alpha: float = 0.05
    # Guessers and the unfinished stay in the analysis.
    keep: bool = False

    def stimuli(self) -> list[tuple[str, str, str]]:
        return [
            (kind, actor, action)
            for kind, actor, action in product(TYPES, ACTORS, list(ACTIONS)[: self.actions])
            if f"{kind}/{action}" not in self.missing and f"{kind}/{actor}/{action}" not in self.missing
        ]


def simulate(case: Case) -> pd.DataFrame:
    random, stimuli, rows = np.random.default_rng(list(case.name.encode())), case.stimuli(), []
    for participant in range(1, case.participants + 1):
        order = random.permutation(len(stimuli))
        if participant > case.participants - case.unfinished:
            order = order[: random.integers(len(order) // 4, len(order))]
        # Viewers differ most over scaled motion, which breaks sphericity.
        bias = dict(zip(TYPES, random.normal(0, [0.3, 0.3, 1.0])))
        for position, stimulus in enumerate(order.tolist(), 1):
            kind, _, action = stimuli[stimulus]
            odds = 0.0 if participant <= case.guessers else TYPES[kind] + ACTIONS[action][0] + bias[kind]
            child, recognised = int(random.logistic() < odds), int(random.random() < 0.85)
            typed = ACTIONS[action][1] if recognised else "no idea"
            confidence = int(np.clip(round(random.normal(3.5 + abs(odds), 1.2)), 1, 7))
            rows.append((participant, position, stimulus, kind, action, child, recognised, typed, confidence))
    columns = "participant position stimulus actor_type action child recognised typed confidence"
    return pd.DataFrame(rows, columns=columns.split())


def write_study(path: Path, case: Case, answers: pd.DataFrame) -> None:
    """The stimuli have no drawings, so the file can be analysed but not served."""
    with closing(sqlite3.connect(path)) as study, study:
        header = f"PRAGMA synchronous = OFF; PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = 2;"
        study.executescript(header + SCHEMA.read_text())
        study.execute("INSERT INTO study VALUES ('points', 0, '', 1)")
        study.executemany("INSERT INTO actor_types VALUES (?, ?)", [(t, t if t in TRUTH else None) for t in TYPES])
        stimuli = [(index, *stimulus) for index, stimulus in enumerate(case.stimuli())]
        study.executemany("INSERT INTO stimuli VALUES (?, ?, ?, ?, '', x'')", stimuli)
        for number in range(1, case.participants + 1):
            joined = "INSERT INTO participants (id, token_hash, code, label, simulated) VALUES (?, ?, '', '', 1)"
            study.execute(joined, (number, str(number)))
        for row in answers.itertuples():
            ticket = str(row.Index)
            study.execute(
                "INSERT INTO trials VALUES (?, ?, ?, ?)", (ticket, row.participant, row.position, row.stimulus)
            )
            answered = (
                "INSERT INTO answers (ticket, said_child, said_action, confidence, seconds) VALUES (?, ?, ?, ?, 5)"
            )
            study.execute(answered, (ticket, row.child, row.typed, row.confidence))
