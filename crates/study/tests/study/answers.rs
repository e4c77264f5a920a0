//! How typed answers are read. The answers are made up, after the ways in which people type.

use posewright_study::{AnalysisOptions, Answer, Cell, Design, Participant, Results, analyze};

/// Each row is an action, or "" for none, and answers that must be taken as it. Gives the analysis's notes.
#[track_caller]
fn check(rows: &[(&str, &str)]) -> String {
    let actions = rows.iter().map(|row| row.0).filter(|action| !action.is_empty());
    let cells = actions.map(|action| Cell { actor_type: "adult".into(), actor: "1".into(), action: action.into() });
    let mut results = Results { design: Design { cells: cells.collect(), ..Default::default() }, ..Default::default() };
    let wanted =
        Vec::from_iter(rows.iter().flat_map(|&(action, typed)| typed.split('|').map(move |one| (one.trim(), action))));
    for (&(typed, _), number) in wanted.iter().zip(1..) {
        let Cell { actor_type, actor, action } = results.design.cells[0].clone();
        results.participants.push(Participant { number, ..Default::default() });
        let said_action = typed.into();
        results.answers.push(Answer {
            participant: number,
            actor_type,
            actor,
            action,
            said_action,
            ..Default::default()
        });
    }
    let mut options = AnalysisOptions::default();
    options.keep_unfinished = true;
    let analysis = analyze(&results, &options).unwrap();
    let (_, table) = analysis.csv_files().into_iter().find(|(name, _)| name == "answers.csv").unwrap();
    let mut reader = csv::Reader::from_reader(table.as_bytes());
    let column = reader.headers().unwrap().iter().position(|heading| heading == "taken_as").unwrap();
    let taken = Vec::from_iter(reader.records().map(|row| row.unwrap()[column].to_owned()));
    let wrong = Vec::from_iter(wanted.iter().zip(&taken).filter(|((_, action), taken)| action != taken));
    assert!(wrong.is_empty() && taken.len() == wanted.len(), "{wrong:#?}");
    analysis.notes().iter().map(|note| format!("{note}\n")).collect()
}

#[test]
fn the_kinder_gator_names() {
    let notes = check(&[
        (
            "Do-two-jumping-jacks",
            "jumping jacks | Jumping jack | JUMPING JACKS!! | jumpingjacks | jumping-jacks | jump jacks | star jumps |
             starjumps | jacks | jumping jaks | jumpin jax | jumpign jacks | doing 2 jumping jacks | jumping jack's |
             a kid doing jumping jacks | jumping like a star | not jumping, jumping jacks",
        ),
        (
            "Fly-like-a-bird",
            "flying | fly | flies | flew | flapping | flapping arms | flapping wings | pretending to be a bird | bird |
             flyng | flaping | flying like an airplane | soaring",
        ),
        (
            "Jump-as-high-as-you-can",
            "jump | jumping | jumped | high jump | jumping up and down | a big leap | hopping | jmuping | jumpping |
             jumping in place | two jumps | vertical jump | jumping, not jumping jacks",
        ),
        (
            "Run-in-place-as-fast-as-you-can",
            "running | jogging in place | jog | ran | sprinting | running on the spot | runing | runnign | joging |
             running slowly | running not walking | not walking but running | faster than walking, running |
             it isn't walking; he's jogging",
        ),
        (
            "Walk-in-place",
            "walking | walks | marching in place | wlaking | waking | walkin | walking fast | fast walk | walking on the spot |
             not sure, maybe walking | walking rather than running",
        ),
        (
            "Wave-your-hand",
            "wave | waving | waved | waveing | wavign | saying hi | waving goodbye | greeting someone | hand wave |
             standing and waving | handwave | they’re waving their right hand",
        ),
        (
            "",
            "x | ??? | idk | no idea | in place | high | hand | two | as fast as you can | not walking | isn't jumping |
             anything but running | walking or running | run/walk | jumping and clapping | waving arms like a bird |
             talking | working | wading | frying | flipping | leaning | clapping | standing in place | dancing in place |
             jump rope | high five | raising a hand | exercise | 走る",
        ),
    ]);
    assert!(notes.contains("30 answers named no one action") && notes.contains("\"???\""), "{notes}");
}

#[test]
fn actions_that_share_a_verb_are_told_apart_or_left_in_doubt() {
    check(&[
        ("Walk", "walking | walking forward | strolling"),
        ("WalkBackwards", "walking backward | backwards walk | strolling back"),
        ("walk_to_run", "walking then running | from a walk to a jog"),
        ("jog01", "jogging"),
        ("sprint", "sprinting"),
        ("Jump High", "high jump | a big hop"),
        ("Jump Far", "long jump"),
        ("kick left", "left kick | kicking with the left foot"),
        ("kick right", "kicks right"),
        ("", "jumping | kicking | running | jumping jacks | backwards | left"),
    ]);
}

#[test]
fn names_that_we_have_no_synonyms_for_match_by_their_own_words() {
    check(&[
        ("Throw a ball", "throwing | threw something | tossing a ball | pitching"),
        ("Kick a ball", "kicked | kicking a football"),
        ("brush teeth", "brushing her teeth | teeth | burshing teeth"),
        ("brush hair", "brushing long hair"),
        ("play guitar", "playing the guitar | guitar | playing air guitar"),
        ("sit down", "sitting | sat"),
        ("sit-ups", "situps | sit ups | crunches"),
        ("Hüpfen", "hüpfen | HÜPFEN!"),
        ("走る", "走る"),
        ("", "ball | catching a ball | brushing | playing tennis | brushing shoes | rowing | picking | down"),
    ]);
}
