//! The dynamic scaling laws of Raibert and Hodgins, as Dong et al. tabulate them in Adult2Child.

use std::fmt;

use crate::EditError;

/// A physical quantity that changes with a body's size.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Quantity {
    Length,
    Time,
    Force,
    Torque,
    Displacement,
    Velocity,
    Acceleration,
    AngularDisplacement,
    AngularVelocity,
    AngularAcceleration,
    Mass,
    Stiffness,
    Damping,
    MomentOfInertia,
    TorsionalStiffness,
    TorsionalDamping,
}

/// What a quantity is proportional to, besides a power of length.
#[derive(Clone, Copy)]
enum Load {
    None,
    Mass,
    Inertia,
}

impl Quantity {
    /// Every quantity, in the table's order.
    pub const ALL: &[Self] = {
        use Quantity::*;
        &[
            Length,
            Time,
            Force,
            Torque,
            Displacement,
            Velocity,
            Acceleration,
            AngularDisplacement,
            AngularVelocity,
            AngularAcceleration,
            Mass,
            Stiffness,
            Damping,
            MomentOfInertia,
            TorsionalStiffness,
            TorsionalDamping,
        ]
    };

    /// Its name and SI unit, and its law: a load times a power of L.
    const fn row(self) -> (&'static str, &'static str, Load, f64) {
        match self {
            Self::Length => ("length", "m", Load::None, 1.0),
            Self::Time => ("time", "s", Load::None, 0.5),
            Self::Force => ("force", "N", Load::Mass, 0.0),
            Self::Torque => ("torque", "N m", Load::Inertia, -1.0),
            Self::Displacement => ("displacement", "m", Load::None, 1.0),
            Self::Velocity => ("velocity", "m/s", Load::None, 0.5),
            Self::Acceleration => ("acceleration", "m/s^2", Load::None, 0.0),
            Self::AngularDisplacement => ("angular displacement", "rad", Load::None, 0.0),
            Self::AngularVelocity => ("angular velocity", "rad/s", Load::None, -0.5),
            Self::AngularAcceleration => ("angular acceleration", "rad/s^2", Load::None, -1.0),
            Self::Mass => ("mass", "kg", Load::Mass, 0.0),
            Self::Stiffness => ("stiffness", "N/m", Load::Mass, -1.0),
            Self::Damping => ("damping", "N s/m", Load::Mass, -0.5),
            Self::MomentOfInertia => ("moment of inertia", "kg m^2", Load::Inertia, 0.0),
            Self::TorsionalStiffness => ("torsional stiffness", "N m/rad", Load::Inertia, -1.0),
            Self::TorsionalDamping => ("torsional damping", "N m s/rad", Load::Inertia, -0.5),
        }
    }

    /// Its name, in lower case.
    pub const fn name(self) -> &'static str {
        self.row().0
    }

    /// Its SI unit.
    pub const fn unit(self) -> &'static str {
        self.row().1
    }

    /// The power of L by which it goes between bodies of one shape and density.
    pub const fn exponent(self) -> f64 {
        match self.row() {
            (.., Load::None, power) => power,
            (.., Load::Mass, power) => 3.0 + power,
            (.., Load::Inertia, power) => 5.0 + power,
        }
    }

    /// Its law by mass, if mass bears on it.
    fn by_mass(self) -> Option<String> {
        let letter = match self.row().2 {
            Load::None => return None,
            Load::Mass => "M",
            Load::Inertia => "I",
        };
        Some(if self.row().3 == 0.0 { letter.into() } else { format!("{letter} {}", power_of_length(self.row().3)) })
    }
}

fn power_of_length(power: f64) -> String {
    match power {
        0.0 => "1".into(),
        1.0 => "L".into(),
        _ if power.fract() == 0.0 => format!("L^{power}"),
        _ => format!("L^({}/2)", 2.0 * power),
    }
}

/// What each [`Quantity`] is multiplied by for a body of another size to move alike under the same gravity.
///
/// It displays as the whole table.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ScalingLaws {
    length: f64,
    mass: f64,
    inertia: f64,
}

impl ScalingLaws {
    /// For a body of the same shape and density, `length` times as long.
    pub fn geometric(length: f64) -> Result<Self, EditError> {
        Self::by_mass(length, length.powi(3), None)
    }

    /// For a body, or a part of one, of another build. With no ratio of `inertia`, it is `mass` times `length` squared.
    pub fn by_mass(length: f64, mass: f64, inertia: Option<f64>) -> Result<Self, EditError> {
        let inertia = inertia.unwrap_or(mass * length * length);
        let ratios = [("length", length), ("mass", mass), ("inertia", inertia)];
        match ratios.into_iter().find(|(_, ratio)| !(ratio.is_normal() && *ratio > 0.0)) {
            Some((name, ratio)) => Err(EditError::Size(format!("the ratio of {name} is {ratio}; give one above zero"))),
            None => Ok(Self { length, mass, inertia }),
        }
    }

    /// The new value of `quantity` over the old.
    pub fn factor(&self, quantity: Quantity) -> f64 {
        let (.., load, power) = quantity.row();
        let load = match load {
            Load::None => 1.0,
            Load::Mass => self.mass,
            Load::Inertia => self.inertia,
        };
        load * self.length.powf(power)
    }
}

impl fmt::Display for ScalingLaws {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:<22}{:<11}{:<11}{:<12}factor", "quantity", "unit", "geometric", "by mass")?;
        for &quantity in Quantity::ALL {
            let (geometric, by_mass) = (power_of_length(quantity.exponent()), quantity.by_mass());
            let (name, unit, factor) = (quantity.name(), quantity.unit(), self.factor(quantity));
            write!(f, "\n{name:<22}{unit:<11}{geometric:<11}{:<12}", by_mass.as_deref().unwrap_or("-"))?;
            if (0.01..1e6).contains(&factor) { write!(f, "{factor:.4}")? } else { write!(f, "{factor:.3e}")? }
        }
        Ok(())
    }
}
