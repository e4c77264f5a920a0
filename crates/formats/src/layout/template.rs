//! A layout file to start from.

use posewright_core::Take;

use super::built_in;

/// Lists the points of `plain`, a take that was read with no layout, with what the layout `guessed` makes of each.
pub fn layout_template(plain: &Take, guessed: Option<(&str, &Take)>) -> String {
    let base = guessed.and_then(|(name, _)| built_in().iter().find(|layout| layout.name == name && layout.has_markers));
    let mut text = String::from("version = 1\nname = \"mine\"\n");
    text += &base.map_or("ordered = true\n".into(), |base| format!("based_on = \"{}\"\n", base.name));
    text += "
# Give each point its landmark, or leave that empty. A bone stands for the joint where it starts:
# Hips, Spine, Chest, Neck, Head, HeadTop, Nose, and with Left or Right in front, UpperArm (the shoulder),
# LowerArm (the elbow), Hand (the wrist), UpperLeg (the hip), LowerLeg (the knee), Foot (the ankle), Heel and Toes.
points = [
";
    for (point, name) in plain.names().iter().enumerate() {
        let landmark = guessed.and_then(|(_, take)| *take.landmarks().get(point)?).map_or("", |it| it.name());
        text += &format!("    {{ name = {}, landmark = \"{landmark}\" }},\n", serde_json::Value::from(name.as_str()));
    }
    text + "]"
}
