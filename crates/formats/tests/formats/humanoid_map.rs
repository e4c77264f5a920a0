use posewright_core::Landmark::*;
use posewright_core::{HumanoidMap, Joint, Skeleton, Transform, Vec3};
use posewright_formats::{humanoid_map_text, read_humanoid_map};

/// A root with two chains of three, of which the first is mapped as the left arm.
fn skeleton(names: [&str; 7]) -> Skeleton {
    let parents = [None, Some(0), Some(1), Some(2), Some(0), Some(4), Some(5)];
    let joint = |(name, parent)| Joint::new(name, parent, Transform::from_translation(Vec3::X));
    let map: HumanoidMap = [Hips, LeftUpperArm, LeftLowerArm, LeftHand].into_iter().zip(0..).collect();
    Skeleton::new(names.into_iter().zip(parents).map(joint).collect()).unwrap().with_humanoid(&map)
}

const NAMES: [&str; 7] = ["base", "wing.L", "bend.L", "claw.L", "wing.R", "twin", "twin"];

#[test]
fn a_version_1_map_sets_and_removes_and_keeps_the_rest() {
    let text = "version = 1\n[bones]\nrightUpperArm = \"wing.R\"\nRightLowerArm = 5\nLeftHand = \"\"\n";
    let expected = [(Hips, 0), (LeftUpperArm, 1), (LeftLowerArm, 2), (RightUpperArm, 4), (RightLowerArm, 5)];
    for text in [text, &text.replace("version = 1\n", "\u{feff}")] {
        assert_eq!(read_humanoid_map(text, &skeleton(NAMES)).unwrap(), expected.into_iter().collect());
    }
}

#[test]
fn the_template_reads_back_whatever_the_names() {
    for names in [NAMES, ["", "a\"b\\", "左\n\u{7f}", "x", "x", "\r#", ""]] {
        let mapped = skeleton(names);
        let bare = mapped.clone().with_humanoid(&HumanoidMap::default());
        assert_eq!(&read_humanoid_map(&humanoid_map_text(&mapped), &bare).unwrap(), mapped.humanoid());
    }
}

#[test]
fn mistakes_are_named_with_their_line() {
    let mistakes = [
        ("RihgtHand = 6", 2, "did you mean `RightHand`"),
        ("RightUpperArm = \"wnig.R\"", 2, "did you mean `wing.R`"),
        ("RightHand = \"twin\"", 2, "such as 5 or 6"),
        ("RightHand = 7", 2, "from 0 to 6"),
        ("RightHand = true", 2, "name in quotes"),
        ("Head = 4\nHead = 5", 3, "`Head` is given twice"),
        ("Head = 4\nhead = 5", 3, "Head is given twice"),
        ("Head = \"claw.L\"", 2, "both Head and LeftHand"),
        ("LeftHand = 2\nLeftLowerArm = 3", 2, "LeftLowerArm (`claw.L`) cannot hang below LeftHand (`bend.L`)"),
        ("LeftLowerArm = 5", 2, "does not hang below LeftUpperArm"),
        ("LeftHand = \"\"\nRightHand = 3", 3, "cannot hang below LeftUpperArm"),
    ];
    for (lines, line, words) in mistakes {
        let error = read_humanoid_map(&format!("[bones]\n{lines}\n"), &skeleton(NAMES)).unwrap_err();
        assert!(error.line() == Some(line) && error.to_string().contains(words), "{lines}: {error}");
    }
    for (text, words) in [("version = 2\n[future]", "version 2"), ("Hips = 0", "[bones]"), ("", "[bones]")] {
        assert!(read_humanoid_map(text, &skeleton(NAMES)).unwrap_err().to_string().contains(words), "{text}");
    }
}
