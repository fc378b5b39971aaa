//! From a Rust struct to a trait's keys, and from checked keys back to the struct.

use glam::DVec3;

use super::key::{Key, Type, vector_parts};
use crate::{Data, Map, Value};

/// A Rust type that a key can have.
pub trait Setting: Sized {
    /// What the checker accepts for it.
    fn kind() -> Type;
    /// Reads a value that the checker has accepted.
    fn from_value(value: &Value) -> Option<Self>;
    /// Writes it as a value, to show it as a default.
    fn to_value(&self) -> Value;
}

/// A struct whose fields are the keys of a trait or of a payload. Declare one with [`config!`](crate::config).
pub trait Config: Sized {
    /// The doc comment of the struct.
    const DOC: &'static str;
    /// The declarations of its keys.
    fn keys() -> Vec<Key>;
    /// Reads checked keys. Those left out take their defaults.
    fn from_keys(keys: &Map) -> Self;
}

/// Declares a struct and its keys at once. The doc comments become the manual, and each `.method()`
/// after a default is one of [`Key`]'s.
///
/// ```
/// holoscript_scene::config! {
///     /// Turns in the wind.
///     pub struct Vane {
///         /// How quickly it follows.
///         response: f64 = 2.0 => .range(0, 100);
///         /// What it is called in the log.
///         label: Option<String> = None;
///     }
/// }
/// ```
#[macro_export]
macro_rules! config {
    (
        $(#[doc = $doc:literal])* $visibility:vis struct $name:ident {
            $($(#[doc = $key_doc:literal])* $key:ident: $type:ty = $default:expr $(=> $(.$method:ident($($argument:expr),*))+)?;)*
        }
    ) => {
        $(#[doc = $doc])*
        #[derive(Clone, Debug)]
        $visibility struct $name { $($(#[doc = $key_doc])* $visibility $key: $type,)* }

        impl $crate::Config for $name {
            const DOC: &'static str = concat!($($doc, "\n"),*);

            fn keys() -> Vec<$crate::Key> {
                vec![$(
                    $crate::Key::new::<$type>(stringify!($key), concat!($($key_doc),*), &$default)
                        $($(.$method($($argument),*))+)?
                ),*]
            }

            fn from_keys(_keys: &$crate::Map) -> Self {
                Self { $(
                    $key: (_keys.get(stringify!($key).trim_start_matches("r#")))
                        .and_then(<$type as $crate::Setting>::from_value)
                        .unwrap_or_else(|| $default),
                )* }
            }
        }
    };
}

/// Declares an enum whose variants are the choices of a key.
///
/// ```
/// holoscript_scene::choices! {
///     /// The side that a door is hung on.
///     pub enum Hinge { Left = "left", Right = "right" }
/// }
/// ```
#[macro_export]
macro_rules! choices {
    ($(#[doc = $doc:literal])* $visibility:vis enum $name:ident { $($variant:ident = $text:literal),+ $(,)? }) => {
        $(#[doc = $doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        $visibility enum $name { $(#[doc = concat!("`", $text, "`")] $variant),+ }

        impl $name {
            /// The word for it in a world.
            $visibility fn name(self) -> &'static str {
                match self { $(Self::$variant => $text),+ }
            }
        }

        impl $crate::Setting for $name {
            fn kind() -> $crate::Type {
                $crate::Type::Choice(vec![$($text),+])
            }

            fn from_value(value: &$crate::Value) -> Option<Self> {
                match value.as_text()?.as_str() {
                    $($text => Some(Self::$variant),)+
                    _ => None,
                }
            }

            fn to_value(&self) -> $crate::Value {
                self.name().into()
            }
        }
    };
}

macro_rules! settings {
    ($($type:ty: $kind:expr, $read:expr, $write:expr;)+) => {$(
        impl Setting for $type {
            fn kind() -> Type {
                $kind
            }

            fn from_value(value: &Value) -> Option<Self> {
                ($read as fn(&Value) -> Option<Self>)(value)
            }

            fn to_value(&self) -> Value {
                ($write as fn(&Self) -> Value)(self)
            }
        }
    )+};
}

settings! {
    bool: Type::Bool, Value::as_bool, |truth| Data::Bool(*truth).into();
    f64: Type::Number, Value::as_number, |number| (*number).into();
    u32: Type::Integer, |value| value.as_number().map(|n| n as u32), |number| f64::from(*number).into();
    i64: Type::Integer, |value| value.as_number().map(|n| n as i64), |number| (*number as f64).into();
    String: Type::Text, |value| value.as_text().map(ToString::to_string), |text| text.as_str().into();
    Value: Type::Any, |value| Some(value.clone()), Clone::clone;
    DVec3: Type::Vector, read_vector, |vector| vector.to_array().into_iter().map(Value::from).collect();
}

fn read_vector(value: &Value) -> Option<DVec3> {
    let read =
        |[x, y, z]: &[Value; 3]| Some(DVec3::new(x.as_number()?, y.as_number()?, z.as_number()?));
    match value.as_list().and_then(<[_]>::as_array) {
        Some(parts) => read(parts),
        None => read(&vector_parts(value, DVec3::ZERO)?),
    }
}

impl<T: Setting> Setting for Option<T> {
    fn kind() -> Type {
        T::kind()
    }

    fn from_value(value: &Value) -> Option<Self> {
        T::from_value(value).map(Some)
    }

    fn to_value(&self) -> Value {
        self.as_ref().map(T::to_value).unwrap_or_default()
    }
}

impl<T: Setting> Setting for Vec<T> {
    fn kind() -> Type {
        Type::List(Box::new(T::kind()))
    }

    fn from_value(value: &Value) -> Option<Self> {
        value.as_list()?.iter().map(T::from_value).collect()
    }

    fn to_value(&self) -> Value {
        self.iter().map(T::to_value).collect()
    }
}

/// A key that takes one number or three.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NumberOrVector {
    /// One.
    Number(f64),
    /// Three.
    Vector(DVec3),
}

impl NumberOrVector {
    /// The vector, or the number times `axis`.
    pub fn along(self, axis: DVec3) -> DVec3 {
        match self {
            Self::Number(number) => axis * number,
            Self::Vector(vector) => vector,
        }
    }
}

impl Setting for NumberOrVector {
    fn kind() -> Type {
        Type::Either(Box::new([Type::Number, Type::Vector]))
    }

    fn from_value(value: &Value) -> Option<Self> {
        value.as_number().map(Self::Number).or_else(|| read_vector(value).map(Self::Vector))
    }

    fn to_value(&self) -> Value {
        match self {
            Self::Number(number) => number.to_value(),
            Self::Vector(vector) => vector.to_value(),
        }
    }
}
