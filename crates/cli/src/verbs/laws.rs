//! `posewright laws`.

use posewright::Error;
use posewright_edit::ScalingLaws;

use crate::terminal::Terminal;

/// Print the dynamic scaling laws, to scale a rig's springs, motors and masses with its motion
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  posewright laws --factor 0.7\n  posewright laws --factor 0.7 --mass 0.31")]
#[command(allow_negative_numbers = true)]
pub struct Args {
    /// The new lengths over the old
    #[arg(long, value_name = "L", default_value_t = 1.0)]
    factor: f64,
    /// The new mass over the old [default: L^3]
    #[arg(long, value_name = "M")]
    mass: Option<f64>,
    /// The new moment of inertia over the old [default: M L^2]
    #[arg(long, value_name = "I")]
    inertia: Option<f64>,
}

impl Args {
    pub fn run(&self, terminal: &Terminal) -> Result<(), Error> {
        let mass = self.mass.unwrap_or(self.factor.powi(3));
        terminal.answer(ScalingLaws::by_mass(self.factor, mass, self.inertia).map_err(Error::usage)?);
        Ok(())
    }
}
