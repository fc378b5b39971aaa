//! The `weather` blackboard.

use holoscript_runtime::Board;
use holoscript_scene::glam::DVec3;
use holoscript_scene::{BoardSchema, Data, Key, Setting, Value};
use holoscript_syntax::Dimension;
use holoscript_weather::{Blackboard, Moment, Sky};

/// The weather of one scope in this tick. The default is what is read where there is no hub.
#[derive(Debug, Default)]
pub struct Weather {
    pub(super) sky: Option<Sky>,
    pub(super) moment: Moment,
    pub(super) origin: DVec3,
}

impl Weather {
    /// The values at the scope's origin.
    pub fn blackboard(&self) -> &Blackboard {
        &self.moment.blackboard
    }

    /// The values at a place in the world, where a passing front is felt.
    pub fn at(&self, position: DVec3) -> Blackboard {
        self.moment.at((position - self.origin).into())
    }

    /// The whole sky at this instant. Its places are relative to [`origin`](Self::origin).
    pub fn moment(&self) -> &Moment {
        &self.moment
    }

    /// The sky at every instant, with its history and its forecast, if there is a hub.
    pub fn sky(&self) -> Option<&Sky> {
        self.sky.as_ref()
    }

    /// Where the scope's origin is in the world.
    pub fn origin(&self) -> DVec3 {
        self.origin
    }
}

struct Field {
    name: &'static str,
    doc: &'static str,
    declare: fn(&str, &str) -> Key,
    read: fn(&Blackboard) -> Value,
}

macro_rules! fields {
    ($($name:ident $(in $unit:ident)?: $convert:expr, $doc:literal;)+) => {
        static FIELDS: &[Field] = &[$(Field {
            name: stringify!($name),
            doc: $doc,
            declare: |name, doc| Key::new(name, doc, &$convert(Blackboard::default().$name))$(.unit(Dimension::$unit))?,
            read: |board| $convert(board.$name).to_value(),
        }),+];
    };
}

fields! {
    kind: super::KindKey, "The kind in force. It changes as a blend starts.";
    wind_vector in Speed: DVec3::from, "The wind, with gusts and `wind_physics_scale`.";
    precipitation: f64::from, "How hard it rains, snows or hails, from 0 to 1.";
    precipitation_type: (|falling: holoscript_weather::Precipitation| falling.name().to_owned()), "`none`, `rain`, `snow` or `hail`.";
    temperature in Temperature: f64::from, "Of the air.";
    humidity: f64::from, "From 0 to 1.";
    sun_position: DVec3::from, "The direction of the sun. East is −Z and north is −X.";
    sun_intensity: f64::from, "From 0 at night to 1 at noon.";
    cloud_density: f64::from, "The share of the sky that cloud covers.";
    cloud_altitude in Length: f64::from, "The base of the cloud.";
    fog_density: f64::from, "From 0 to 1.";
    time_of_day: f64::from, "In hours, from 0 up to 24.";
    is_night: bool::from, "Whether `sun_intensity` is under 0.1.";
    surface_wetness: f64::from, "From 0 to 1. Above 0.1 the ground is slippery.";
    wind_speed in Speed: f64::from, "The length of `wind_vector`.";
    visibility_range in Length: f64::from, "How far one sees.";
    day: (|day: u64| day as f64), "Midnights since clock 0.";
}

pub(super) fn schema() -> BoardSchema {
    BoardSchema {
        name: Weather::name().into(),
        fields: FIELDS.iter().map(|field| (field.declare)(field.name, field.doc)).collect(),
        methods: vec![(
            "at",
            "`weather.at(position)` gives these fields at another place in the world.",
        )],
    }
}

/// Every field of a blackboard, as the report and `holoscript sky` show them.
pub fn fields(board: &Blackboard) -> holoscript_scene::Map {
    FIELDS.iter().map(|field| (field.name, (field.read)(board))).collect()
}

impl Board for Weather {
    fn name() -> &'static str {
        "weather"
    }

    fn field(&self, index: usize, position: Option<DVec3>) -> Value {
        let Some(field) = FIELDS.get(index) else { return Value::default() };
        match position.filter(|_| !self.is_uniform()) {
            Some(position) => (field.read)(&self.at(position)),
            None => (field.read)(self.blackboard()),
        }
    }

    fn is_uniform(&self) -> bool {
        self.moment.is_uniform()
    }

    fn call(&self, _: &str, arguments: &[Value]) -> Result<Value, String> {
        let position = match arguments {
            [position] => DVec3::from_value(position),
            parts => DVec3::from_value(&parts.iter().cloned().collect()),
        };
        let position = position
            .filter(|position| position.is_finite())
            .ok_or("`weather.at` takes a position, `[x, y, z]`")?;
        Ok(Data::Map(fields(&self.at(position))).into())
    }
}
