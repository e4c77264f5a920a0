//! The statistics, on simulated answers. Reference values are from statsmodels 0.15 and SciPy 1.17.

use std::collections::HashMap;

use posewright_study::{
    ActorType, Age, AnalysisOptions, Answer, Cell, Design, Participant, Results, Synonym, analyze, read_synonyms,
};

const TYPES: [(&str, Option<Age>); 3] = [("adult", Some(Age::Adult)), ("child", Some(Age::Child)), ("scaled", None)];
const ACTIONS: [&str; 3] = ["Jump High", "Jumping Jacks", "Wave"];

/// 3 types × 4 actors × 3 actions.
fn simulated(participants: u32) -> Results {
    let actor_types = TYPES.map(|(name, truth)| ActorType { name: name.into(), truth }).to_vec();
    let mut results = Results { design: Design { actor_types, ..Default::default() }, ..Default::default() };
    let levels = || (0..36_u32).map(|index| (index / 12, index / 3 % 4, index % 3));
    for (kind, actor, action) in levels() {
        let (actor_type, action) = (TYPES[kind as usize].0.into(), ACTIONS[action as usize].into());
        results.design.cells.push(Cell { actor_type, actor: actor.to_string(), action });
    }
    for number in 1..=participants {
        results.participants.push(Participant { number, simulated: true, ..Default::default() });
        for ((kind, actor, action), cell) in levels().zip(&results.design.cells) {
            let draw = 7 * number * number + 3 * kind * number + 5 * actor * actor;
            let draw = (draw + action * (number + 3) * (actor + 1) + kind * action) % 10;
            results.answers.push(Answer {
                participant: number,
                actor_type: cell.actor_type.clone(),
                actor: cell.actor.clone(),
                action: cell.action.clone(),
                said_child: draw < [1, 9, 4 + action][kind as usize],
                said_action: cell.action.clone(),
                confidence: 4 + kind as u8,
                simulated: true,
                ..Default::default()
            });
        }
    }
    results
}

fn keeping_all() -> AnalysisOptions {
    let mut options = AnalysisOptions::default();
    (options.keep_at_chance, options.keep_unfinished) = (true, true);
    options
}

struct Output {
    files: HashMap<String, String>,
    page: String,
    notes: String,
}

impl Output {
    fn of(results: &Results, options: &AnalysisOptions) -> Self {
        let analysis = analyze(results, options).unwrap();
        let (files, page) = (HashMap::from_iter(analysis.csv_files()), analysis.page("<study>"));
        for text in files.values().chain([&page]) {
            assert!(!text.split(|letter: char| !letter.is_alphabetic()).any(|word| word == "NaN" || word == "inf"));
        }
        Self { files, page, notes: analysis.notes().iter().map(|note| format!("{note}\n")).collect() }
    }

    /// From the first row that starts with `start`.
    fn cell(&self, table: &str, start: &[&str], column: &str) -> String {
        let mut reader = csv::Reader::from_reader(self.files[&format!("{table}.csv")].as_bytes());
        let column = reader.headers().unwrap().iter().position(|heading| heading == column).unwrap();
        let mut rows = reader.records().map(Result::unwrap);
        rows.find(|row| row.iter().zip(start).all(|(cell, wanted)| cell == *wanted)).unwrap()[column].to_owned()
    }

    #[track_caller]
    fn expect(&self, table: &str, start: &[&str], figures: &[(&str, f64)]) {
        for &(column, expected) in figures {
            let found: f64 = self.cell(table, start, column).parse().unwrap();
            assert!((found - expected).abs() <= 1e-6 * expected.abs(), "{column}: {found}, not {expected}");
        }
    }

    #[track_caller]
    fn expect_note(&self, words: &str) {
        assert!(self.notes.contains(words), "{}", self.notes);
    }
}

#[test]
fn figures_agree_with_the_references() {
    let output = Output::of(&simulated(6), &Default::default());
    output.expect("participants", &["1"], &[("accuracy", 22.0 / 24.0), ("p", 1.794099808e-5)]);
    output.expect("summary", &["actor type", "scaled"], &[("confidence", 6.0), ("recognised", 1.0)]);
    output.expect("anova", &["ordinary", "actor type"], &[("ss", 5.641203704), ("f", 77.61146497)]);
    output.expect("anova", &["ordinary", "interaction"], &[("error_df", 45.0), ("p", 0.228674618)]);
    output.expect("anova", &["repeated", "actor type"], &[("p", 2.695425043e-8), ("epsilon_gg", 0.740569573)]);
    output.expect("anova", &["repeated", "interaction"], &[("f", 1.055045872), ("p", 0.4042595672)]);
    let pair = |model| [model, "actor type", "", "adult", "scaled"];
    output.expect("tukey", &pair("ordinary"), &[("q", 8.963833916), ("p", 2.916817e-7), ("low", 0.248767368)]);
    output.expect("tukey", &pair("repeated"), &[("q", 11.37473584), ("p", 1.128131409e-3)]);
    assert_eq!(output.notes, "");
}

#[test]
fn the_range_of_two_means_is_the_f_test_far_into_the_tail() {
    for participants in [2, 6, 100] {
        let mut results = simulated(participants);
        results.answers.retain(|answer| answer.actor_type != "scaled");
        let output = Output::of(&results, &keeping_all());
        let start = ["ordinary", "actor type"];
        let p: f64 = output.cell("anova", &start, "p").parse().unwrap();
        assert!(p > 0.0);
        output.expect("tukey", &start, &[("p", p)]);
    }
}

#[test]
fn those_at_chance_and_the_unfinished_are_left_out_and_named() {
    let mut results = simulated(7);
    results.answers.iter_mut().filter(|answer| answer.participant == 1).for_each(|answer| answer.said_child = true);
    results.answers.iter_mut().filter(|answer| answer.participant == 2).for_each(|answer| answer.said_child ^= true);
    results.answers.retain(|answer| answer.participant != 3);
    results.answers.pop();
    let mut options = AnalysisOptions::default();
    options.exclude = vec![4];
    let output = Output::of(&results, &options);
    let statuses = ["1", "2", "3", "4", "5", "7"].map(|number| output.cell("participants", &[number], "status"));
    assert_eq!(statuses, ["at chance", "at chance", "no answers", "excluded", "kept", "unfinished"]);
    output.expect_note("participants 1, 2\n");
    output.expect("anova", &["repeated"], &[("participants", 2.0)]);
    Output::of(&results, &keeping_all()).expect("anova", &["repeated"], &[("participants", 6.0)]);
}

#[test]
fn one_constant_answer_is_chance_when_adults_outnumber_children() {
    let mut results = simulated(1);
    results.design.cells.retain(|cell| cell.actor_type != "child" || cell.actor == "0");
    results.answers.retain(|answer| answer.actor_type != "child" || answer.actor == "0");
    results.answers.iter_mut().for_each(|answer| answer.said_child = false);
    let output = Output::of(&results, &Default::default());
    output.expect("participants", &["1"], &[("accuracy", 0.8), ("chance", 0.8)]);
    output.expect_note("no participant remains");
}

#[test]
fn an_unfinished_participant_counts_in_the_ordinary_anova_alone() {
    let mut results = simulated(6);
    results.answers.retain(|one| (one.participant, &*one.actor_type, &*one.action) != (6, "scaled", "Wave"));
    let output = Output::of(&results, &keeping_all());
    output.expect("anova", &["ordinary", "action"], &[("ss", 0.01548119248), ("p", 0.8119361172)]);
    output.expect("anova", &["repeated"], &[("participants", 5.0)]);
    output.expect_note("an empty cell: participant 6\n");
}

#[test]
fn a_missing_cell_costs_a_degree_of_freedom_and_is_named() {
    let mut results = simulated(6);
    results.answers.retain(|one| (&*one.actor_type, &*one.action) != ("scaled", "Wave"));
    let output = Output::of(&results, &keeping_all());
    output.expect("anova", &["ordinary", "interaction"], &[("df", 3.0)]);
    output.expect("anova", &["repeated", "interaction"], &[("df", 2.0)]);
    output.expect_note("no answers for scaled × Wave");
    assert_eq!(output.cell("tukey", &["ordinary", "interaction", "Wave", "adult", "scaled"], "p"), "");
}

#[test]
fn figures_that_cannot_be_had_are_empty_and_explained() {
    Output::of(&simulated(0), &keeping_all()).expect_note("nobody has answered");
    let alone = Output::of(&simulated(1), &keeping_all());
    alone.expect_note("no cell has two participants");
    assert_eq!(alone.cell("anova", &["ordinary"], "f") + &alone.cell("summary", &[], "child_low"), "");

    let mut perfect = simulated(4);
    perfect.answers.iter_mut().for_each(|answer| answer.said_child = answer.actor_type == "child");
    let perfect = Output::of(&perfect, &Default::default());
    perfect.expect_note("no variance within cells");
    assert_eq!(perfect.cell("anova", &["repeated"], "p"), "");
    assert_eq!(perfect.cell("tukey", &["repeated"], "remark"), "no variance");

    let mut confounded = simulated(4);
    confounded.answers.retain(|answer| (answer.actor_type == "child") == (answer.action == "Wave"));
    confounded.answers.retain(|answer| answer.actor_type != "scaled");
    Output::of(&confounded, &keeping_all()).expect_note("no way to tell the actor type");

    let mut one_type = simulated(4);
    one_type.design.cells.retain(|cell| cell.actor_type == "scaled");
    one_type.answers.retain(|answer| answer.actor_type == "scaled");
    let one_type = Output::of(&one_type, &Default::default());
    one_type.expect_note("nobody is screened");
    one_type.expect("anova", &["repeated", "action"], &[("df", 2.0)]);
}

#[test]
fn any_subset_of_the_answers_gives_finite_figures() {
    for stride in [2, 5, 11, 17, 37, 59, 200] {
        let mut results = simulated(3);
        results.answers = results.answers.into_iter().step_by(stride).collect();
        Output::of(&results, &keeping_all()).expect_note("kept though unfinished");
    }
}

#[test]
fn typed_actions_are_matched_by_their_words_or_by_synonyms() {
    let readings = [
        ("jumping", "Jump High"),
        ("a HIGH jump!", "Jump High"),
        ("doing jumping-jack", "Jumping Jacks"),
        ("jumpingjacks", "Jumping Jacks"),
        ("she waves hello", "Wave"),
        ("Waving", "Wave"),
        ("snow angels", "Jumping Jacks"),
        ("high", ""),
        ("???", ""),
    ];
    let mut results = simulated(1);
    results.answers.iter_mut().zip(readings).for_each(|(answer, (typed, _))| answer.said_action = typed.into());
    let mut options = keeping_all();
    options.synonyms = vec![Synonym { typed: "Snow-Angels".into(), action: "jumping jacks".into() }];
    let output = Output::of(&results, &options);
    for ((typed, meant), answer) in readings.into_iter().zip(&results.answers) {
        assert_eq!(output.cell("actions", &[&answer.action, typed], "taken_as"), meant, "{typed}");
    }

    let folder = tempfile::tempdir().unwrap();
    analyze(&results, &options).unwrap().save_csv(folder.path(), &[]).unwrap();
    let table = folder.path().join("actions.csv");
    options.synonyms = read_synonyms(&table).unwrap();
    let ruled = Output::of(&results, &options);
    assert_eq!(ruled.files["answers.csv"], output.files["answers.csv"]);
    assert!(output.notes.contains("\"high\" (1)") && !ruled.notes.contains("high"));
    let refusal = analyze(&results, &options).unwrap().save_csv(folder.path(), &[&table]).unwrap_err();
    assert!(refusal.to_string().contains("is an input"));
}

#[test]
fn typed_text_stays_text() {
    let mut results = simulated(3);
    results.participants[0].label = "@SUM(1)<script>".into();
    results.answers[0].said_action = "=1+1,\"x\"\n<script>".into();
    results.answers.iter_mut().filter(|one| one.action == "Wave").for_each(|one| one.action = "<script>".into());
    let output = Output::of(&results, &keeping_all());
    assert!(output.page.contains("&#60;script&#62;") && !output.page.contains("<script"));
    assert!(!output.page.contains("<study>") && !output.page.contains("@SUM"));
    assert_eq!(output.cell("answers", &["1"], "typed"), "'=1+1,\"x\"\n<script>");
    assert_eq!(output.cell("participants", &["1"], "label"), "'@SUM(1)<script>");
}

#[test]
fn simulated_answers_are_called_so_and_never_mixed_with_others() {
    let mut results = simulated(3);
    let output = Output::of(&results, &Default::default());
    assert!(output.page.contains("Simulated answers."));
    assert_eq!(output.cell("anova", &[], "simulated"), "1");

    results.participants[0].simulated = false;
    results.answers.iter_mut().for_each(|answer| answer.simulated = answer.participant != 1);
    let output = Output::of(&results, &Default::default());
    output.expect_note("simulated, since people have answered too: participants 2, 3\n");
    assert!(!output.page.contains("Simulated answers."));
}

#[test]
fn options_that_do_not_fit_are_refused() {
    let refusal = |change: fn(&mut AnalysisOptions)| {
        let mut options = AnalysisOptions::default();
        change(&mut options);
        analyze(&simulated(2), &options).unwrap_err().to_string()
    };
    assert!(refusal(|options| options.alpha = f64::NAN).contains("the level NaN"));
    assert!(refusal(|options| options.exclude = vec![9]).contains("has 2 participants"));
    let unknown = refusal(|options| options.synonyms.push(Synonym { typed: "hop".into(), action: "Skip".into() }));
    assert!(unknown.contains("Jump High, Jumping Jacks, Wave"));
}
