//! The names under which a receiver knows a face's expressions.

use posewright_core::face;

use crate::Output;

/// Turns ARKit's shapes into VRM's presets, under the names of VRM 0.x as VMC asks, unless the avatar has them itself.
#[derive(Debug, Default)]
pub(super) struct FaceNames {
    /// The skeleton's id and the number of expressions that this was made for.
    made_for: Option<(u64, usize)>,
    /// The place of an expression, that of a name that is sent, and the expression's share in it.
    shares: Vec<(usize, usize, f32)>,
    sent: Vec<(String, f32)>,
}

impl FaceNames {
    pub fn of(&mut self, output: &Output) -> &[(String, f32)] {
        let key = Some((output.skeleton_id, output.face.len()));
        if std::mem::replace(&mut self.made_for, key) != key {
            self.match_up(output);
        }
        self.sent.iter_mut().for_each(|sent| sent.1 = 0.0);
        self.shares.iter().for_each(|&(from, to, share)| self.sent[to].1 += output.face[from].1 * share);
        &self.sent
    }

    fn match_up(&mut self, output: &Output) {
        let (presets, own) = (face::presets(), output.character.map_or(&[][..], |it| it.expression_names()));
        (self.shares, self.sent) = Default::default();
        for (from, (name, _)) in output.face.iter().enumerate() {
            let custom = own.iter().find(|own| own.eq_ignore_ascii_case(name) && !face::is_preset(name));
            let shares = face::counterparts(name, &presets).into_iter().filter(|_| custom.is_none());
            let mut names: Vec<_> =
                shares.filter_map(|(at, share)| Some((face::old_name(&presets[at])?, share))).collect();
            if names.is_empty() {
                names.push((custom.unwrap_or(name), 1.0));
            }
            for (name, share) in names {
                let to = self.sent.iter().position(|sent| sent.0 == name).unwrap_or(self.sent.len());
                self.sent.resize(self.sent.len().max(to + 1), (name.into(), 0.0));
                self.shares.push((from, to, share));
            }
        }
    }
}
