//! A node's shape and surface, from the many ways that worlds spell them.

use glam::DVec3;
use holoscript_syntax::{Dimension, Quantity, Unit};

use crate::spelling::{same_word, spelt};
use crate::{Data, Map, Setting, Type, Value};

/// Red, green, blue and alpha, in sRGB.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Color(pub [u8; 4]);

impl Setting for Color {
    fn kind() -> Type {
        Type::Color
    }

    fn from_value(value: &Value) -> Option<Self> {
        let color = match &value.data {
            Data::Text(text) => csscolorparser::parse(text).ok()?,
            // `0xff8800`, as three.js has it.
            Data::Number(Quantity { value, unit: Unit::Bare })
                if f64::from(*value as u32 & 0xff_ffff) == *value =>
            {
                return Some(Self(((*value as u32) << 8 | 0xff).to_be_bytes()));
            }
            Data::List(parts) if matches!(parts.len(), 3 | 4) => {
                let part = |index: usize| {
                    parts.get(index).map_or(Some(1.0), Value::as_number).map(|part| part as f32)
                };
                csscolorparser::Color::new(part(0)?, part(1)?, part(2)?, part(3)?)
            }
            _ => return None,
        };
        Some(Self(color.to_rgba8()))
    }

    fn to_value(&self) -> Value {
        let parts = if self.0[3] == u8::MAX { &self.0[..3] } else { &self.0 };
        parts.iter().fold("#".to_owned(), |text, part| format!("{text}{part:02x}")).as_str().into()
    }
}

crate::choices! {
    /// What a node is drawn and collides as. Each is 1 m across, but a capsule is 2 m long.
    pub enum Shape {
        Cube = "cube", Sphere = "sphere", Cylinder = "cylinder", Cone = "cone", Capsule = "capsule",
        Plane = "plane", Disc = "disc", Torus = "torus", Pyramid = "pyramid", Octahedron = "octahedron",
        Icosahedron = "icosahedron", Model = "model", Foreign = "foreign",
    }
}

/// The words for each shape that this runtime has.
pub static SHAPE_NAMES: &[(&str, Shape)] = &[
    ("cube", Shape::Cube),
    ("box", Shape::Cube),
    ("sphere", Shape::Sphere),
    ("ball", Shape::Sphere),
    ("cylinder", Shape::Cylinder),
    ("cone", Shape::Cone),
    ("capsule", Shape::Capsule),
    ("plane", Shape::Plane),
    ("quad", Shape::Plane),
    ("disc", Shape::Disc),
    ("circle", Shape::Disc),
    ("torus", Shape::Torus),
    ("ring", Shape::Torus),
    ("pyramid", Shape::Pyramid),
    ("octahedron", Shape::Octahedron),
    ("icosahedron", Shape::Icosahedron),
    ("dodecahedron", Shape::Icosahedron),
];

/// Shapes that other runtimes make from further keys, and words that stand for a model file.
pub(crate) static FOREIGN_SHAPES: &[&str] =
    &["text", "line", "tube", "spline", "point", "hull", "arrow", "volume", "dome", "rect", "none"];
static MODELS: &[&str] = &["model", "mesh", "custom_mesh", "humanoid", "avatar"];

impl Shape {
    /// Its width, height and depth in metres.
    pub fn extent(self) -> DVec3 {
        match self {
            Self::Capsule => DVec3::new(1.0, 2.0, 1.0),
            Self::Torus => DVec3::new(1.0, 0.25, 1.0),
            _ => DVec3::ONE,
        }
    }

    /// The shape that a word names, if this runtime has it.
    pub fn named(word: &str) -> Option<Self> {
        SHAPE_NAMES
            .iter()
            .find(|name| name.0 == word)
            .or_else(|| SHAPE_NAMES.iter().find(|name| same_word(name.0, word)))
            .map(|name| name.1)
    }

    fn of(word: &str) -> Self {
        let is_model = word.contains(['.', '/']) || MODELS.contains(&word);
        Self::named(word).unwrap_or(if is_model { Self::Model } else { Self::Foreign })
    }
}

/// How a node looks. What is not here stays in its properties.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Look {
    /// Its shape, if it has one.
    pub shape: Option<Shape>,
    /// The shape's extent before the node's scale, from keys such as `radius` and `width`.
    pub size: DVec3,
    /// A plane or a disc stands in XY. Otherwise it lies flat.
    pub is_upright: bool,
    /// Its colour, if it has one.
    pub color: Option<Color>,
    /// The light that it gives off.
    pub emissive: Option<Color>,
    /// A factor on `emissive`.
    pub emissive_intensity: f32,
    /// 0 is a mirror, and 1 is matt.
    pub roughness: f32,
    /// 0 to 1.
    pub metallic: f32,
    /// 0 to 1.
    pub opacity: f32,
    /// Whether it is drawn.
    pub is_visible: bool,
}

impl Default for Look {
    fn default() -> Self {
        Self {
            shape: None,
            size: DVec3::ONE,
            is_upright: false,
            color: None,
            emissive: None,
            emissive_intensity: 1.0,
            roughness: 0.7,
            metallic: 0.0,
            opacity: 1.0,
            is_visible: true,
        }
    }
}

impl Look {
    /// Takes a property of the node into account, and says whether it bears on its look.
    pub fn set(&mut self, key: &str, value: &Value) -> bool {
        let share = |old: f32| {
            value.as_number().filter(|n| n.is_finite()).map_or(old, |n| n.clamp(0.0, 1.0) as f32)
        };
        match (&*spelt(key), &value.data) {
            (
                key @ ("geometry" | "shape" | "mesh" | "primitive"),
                Data::Text(word) | Data::Source(word),
            ) => {
                self.shape = Some(Shape::of(word));
                self.is_upright = key == "mesh";
            }
            (key @ ("geometry" | "shape" | "mesh" | "primitive"), Data::Map(keys)) => {
                match ["type", "primitive", "shape"].iter().find_map(|name| keys.find(name)) {
                    Some(word) => _ = self.set(key, word),
                    None => self.shape = Some(Shape::Model),
                }
                self.measure(keys);
            }
            ("model", Data::Text(path)) if path.contains('.') => {
                self.shape = self.shape.or(Some(Shape::Model))
            }
            ("material" | "advanced_pbr" | "pbr", Data::Map(keys)) => {
                keys.iter().for_each(|(key, entry)| _ = self.set(key, &entry.value))
            }
            ("color" | "colour" | "base_color" | "albedo", _) => {
                self.color = Color::from_value(value).or(self.color)
            }
            ("emissive" | "emissive_color" | "emission_color", _) => {
                self.emissive = Color::from_value(value)
            }
            ("emissive_intensity" | "emission_intensity", Data::Number(n)) if n.value >= 0.0 => {
                self.emissive_intensity = n.value.min(1000.0) as f32;
            }
            ("roughness", _) => self.roughness = share(self.roughness),
            ("metallic" | "metalness", _) => self.metallic = share(self.metallic),
            ("opacity", _) => self.opacity = share(self.opacity),
            ("visible", Data::Bool(is_visible)) => self.is_visible = *is_visible,
            _ => return false,
        }
        true
    }

    /// Takes the shape's size from `radius`, `width`, `height`, `depth` and `size`.
    pub(crate) fn measure(&mut self, keys: &Map) {
        let length = |key: &str| match keys.find(key)?.data {
            Data::Number(number) => {
                number.in_base_unit(Some(Dimension::Length)).filter(|n| (0.0..1e9).contains(n))
            }
            _ => None,
        };
        let is_flat = matches!(self.shape, Some(Shape::Plane | Shape::Disc));
        if let Some(size) = keys
            .find("size")
            .and_then(DVec3::from_value)
            .filter(|size| size.is_finite() && size.min_element() > 0.0)
        {
            self.size = size;
        }
        if let Some(across) = length("size")
            .or(length("radius").or(length("radius_bottom")).map(|radius| 2.0 * radius))
        {
            let has_own_height = matches!(self.shape, Some(Shape::Cylinder | Shape::Cone))
                && length("size").is_none();
            self.size =
                DVec3::new(across, if has_own_height { self.size.y } else { across }, across);
        }
        let height = length("height")
            .map(|height| if self.shape == Some(Shape::Capsule) { height / 2.0 } else { height });
        let depth =
            if is_flat && !self.is_upright { length("depth").or(height) } else { length("depth") };
        self.size = DVec3::new(
            length("width").unwrap_or(self.size.x),
            height.unwrap_or(self.size.y),
            depth.unwrap_or(self.size.z),
        );
    }
}
