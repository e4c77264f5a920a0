CREATE TABLE study (
    look          TEXT NOT NULL,
    lists_actions INTEGER NOT NULL,
    introduction  TEXT NOT NULL,
    -- The side of the square that every stimulus fits in, in body heights.
    view          REAL NOT NULL
) STRICT;

CREATE TABLE actor_types (
    name  TEXT PRIMARY KEY,
    truth TEXT CHECK (truth IN ('child', 'adult'))
) STRICT;

CREATE TABLE stimuli (
    id         INTEGER PRIMARY KEY,
    actor_type TEXT NOT NULL REFERENCES actor_types,
    actor      TEXT NOT NULL,
    action     TEXT NOT NULL,
    source     TEXT NOT NULL,
    drawing    BLOB NOT NULL,
    UNIQUE (actor_type, actor, action)
) STRICT;

CREATE TABLE participants (
    id         INTEGER PRIMARY KEY,
    -- SHA-256 of the secret in their cookie, so that a copy of this file lets nobody answer for them.
    token_hash TEXT NOT NULL UNIQUE,
    code       TEXT NOT NULL,
    label      TEXT NOT NULL,
    simulated  INTEGER NOT NULL,
    joined     TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ'))
) STRICT;

-- Each participant's order. The ticket is random, and is all that the browser knows of a trial.
CREATE TABLE trials (
    ticket      TEXT PRIMARY KEY,
    participant INTEGER NOT NULL REFERENCES participants,
    position    INTEGER NOT NULL,
    stimulus    INTEGER NOT NULL REFERENCES stimuli,
    UNIQUE (participant, position),
    UNIQUE (participant, stimulus)
) STRICT;

CREATE TABLE answers (
    ticket      TEXT PRIMARY KEY REFERENCES trials,
    said_child  INTEGER NOT NULL CHECK (said_child IN (0, 1)),
    said_action TEXT NOT NULL,
    confidence  INTEGER NOT NULL CHECK (confidence BETWEEN 1 AND 7),
    seconds     REAL NOT NULL,
    answered    TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ'))
) STRICT;

CREATE VIEW results AS
SELECT participant, position, actor_type, actor, action, said_child, said_action, confidence, seconds, answered,
       simulated
FROM answers
JOIN trials USING (ticket)
JOIN stimuli ON stimuli.id = stimulus
JOIN participants ON participants.id = participant;
