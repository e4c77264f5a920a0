//! `--help` and completions.

use crate::Desk;

/// Every verb below `words`, with its help.
fn verbs(desk: &Desk, words: &str) -> Vec<(String, String)> {
    let help = desk.run(&format!("{words} -h")).0;
    let Some((_, list)) = help.split_once("Commands:\n") else { return vec![(words.trim().into(), help)] };
    let rows = list.lines().take_while(|line| !line.is_empty()).filter(|line| !line.starts_with("   "));
    let names = rows.filter_map(|line| line.split_whitespace().next()).filter(|&name| name != "help");
    names.flat_map(|name| verbs(desk, &format!("{words} {name}"))).collect()
}

#[test]
fn every_verb_shows_an_example_whose_flags_it_has() {
    let verbs = verbs(&Desk::new(), "");
    assert!(verbs.len() > 20);
    for (verb, help) in verbs {
        let (flags, examples) = help.split_once("\nExample").unwrap_or_else(|| panic!("`{verb}` has no example"));
        let call = format!("posewright {verb}");
        let own: Vec<&str> = examples.lines().filter_map(|line| Some(line.split_once(&call)?.1)).collect();
        assert!(!own.is_empty(), "no example calls `{verb}`");
        for flag in own.iter().flat_map(|line| line.split([' ', '='])).filter(|word| word.starts_with("--")) {
            assert!(flags.contains(flag), "`{verb}` has no {flag}");
        }
    }
}

#[test]
fn completions_know_the_verbs_and_their_flags() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = Desk::new().run(&format!("completions {shell}")).0;
        assert!(script.contains("retarget") && script.contains("childlike") && !script.contains('\u{fffd}'), "{shell}");
    }
}
