//! The stand-in traits, and short ways to run a world.

use holoscript_runtime::{Board, Context, Engine, Event, Options, Reader, Trait, World, Writer};
use holoscript_scene::glam::DVec3;
use holoscript_scene::{
    BoardSchema, Config, NoImports, Scene, Setting, TraitSchema, Value, config, priority,
};

config! {
    /// A sky whose hour follows the clock.
    pub(crate) struct SkyKeys {
        /// How hard it rains at the origin.
        rain: f64 = 0.0 => .range(0, 1);
        /// How much harder for each metre along X.
        slope: f64 = 0.0;
    }
}

config! {
    /// What the sky is like.
    struct Conditions {
        /// 0 to 1.
        precipitation: f64 = 0.0;
        /// Seconds.
        time_of_day: f64 = 12.0;
    }
}

#[derive(Default)]
pub(crate) struct Sky {
    rain: f64,
    slope: f64,
    hour: f64,
}

impl Board for Sky {
    fn name() -> &'static str {
        "weather"
    }

    fn field(&self, index: usize, position: Option<DVec3>) -> Value {
        [self.rain + self.slope * position.unwrap_or_default().x, self.hour][index].into()
    }

    fn is_uniform(&self) -> bool {
        self.slope == 0.0
    }

    fn call(&self, _: &str, arguments: &[Value]) -> Result<Value, String> {
        Ok(self.field(
            0,
            Some(arguments.first().and_then(DVec3::from_value).ok_or("it needs a place")?),
        ))
    }
}

struct Weather(Writer<Sky>);

impl Trait for Weather {
    type Config = SkyKeys;

    fn schema() -> TraitSchema {
        let board = BoardSchema {
            name: "weather".into(),
            fields: Conditions::keys(),
            methods: vec![("at", "")],
        };
        TraitSchema::new::<SkyKeys>("weather")
            .writes(board)
            .obeys::<SkyKeys>("weather_set")
            .sends::<Conditions>("weather_changed")
    }

    fn attach(keys: SkyKeys, cx: &mut Context) -> Result<Self, String> {
        cx.writer(Sky { rain: keys.rain, slope: keys.slope, hour: 0.0 }).map(Self)
    }

    fn update(&mut self, cx: &mut Context) {
        self.0.get_mut().hour = cx.clock().seconds();
    }

    fn event(&mut self, event: &Event, cx: &mut Context) -> Result<(), String> {
        if cx.serves(event.source) {
            self.0.get_mut().rain = SkyKeys::from_keys(event.data.as_map().unwrap()).rain;
            let data = [("time_of_day", cx.clock().seconds().into())].into_iter().collect();
            cx.emit("weather_changed", holoscript_scene::Data::Map(data).into(), cx.clock());
        }
        Ok(())
    }
}

config! {
    /// Moves in a straight line, and notes the rain.
    pub(crate) struct BodyKeys {
        /// Kilograms.
        mass: f64 = 1.0 => .range(0, 1000);
    }
}

pub(crate) struct Body {
    velocity: DVec3,
    sky: Reader<Sky>,
    pub(crate) rain: f64,
}

impl Trait for Body {
    type Config = BodyKeys;

    fn schema() -> TraitSchema {
        TraitSchema::new::<BodyKeys>("physics").priority(priority::PHYSICS).reads("weather", &[])
    }

    fn attach(keys: BodyKeys, cx: &mut Context) -> Result<Self, String> {
        cx.emit("body_added", keys.mass.into(), cx.clock());
        Ok(Self { velocity: DVec3::ZERO, sky: cx.reader()?, rain: 0.0 })
    }

    fn update(&mut self, cx: &mut Context) {
        let mut transform = cx.node().transform;
        transform.position += self.velocity * cx.dt();
        cx.place(cx.id(), transform);
        self.rain = self.sky.read(|sky| sky.rain);
    }

    fn detach(&mut self, cx: &mut Context) {
        cx.emit("body_removed", Value::default(), cx.clock());
    }

    fn get(&self, property: &str) -> Option<Value> {
        (property == "velocity").then(|| self.velocity.to_value())
    }

    fn set(&mut self, property: &str, value: &Value) -> Option<Result<(), String>> {
        let given = DVec3::from_value(value).ok_or("it needs a vector".into());
        (property == "velocity").then(|| given.map(|velocity| self.velocity = velocity))
    }
}

pub(crate) fn engine() -> Engine {
    Engine::default().with::<Weather>().with::<Body>()
}

pub(crate) fn scene(source: &str) -> Scene {
    let checked = engine().check("test.holo", source, &NoImports);
    assert!(!checked.has_errors(), "{:#?}", checked.diagnostics);
    checked.scene
}

/// The world after so many ticks, whether or not anything has failed.
pub(crate) fn attempt(source: &str, ticks: u32) -> World {
    let mut world = World::new(&engine(), scene(source), Options::default());
    (0..ticks).for_each(|_| world.tick());
    world
}

pub(crate) fn run(source: &str, ticks: u32) -> World {
    let world = attempt(source, ticks);
    assert_eq!(messages(&world), [""; 0]);
    world
}

pub(crate) fn messages(world: &World) -> Vec<&str> {
    world.failures().iter().map(|failure| &*failure.message).collect()
}

/// The lines of the log, joined by `; `.
pub(crate) fn log(world: &World) -> String {
    world.log().iter().cloned().collect::<Vec<_>>().join("; ")
}

/// A node's state as JSON.
pub(crate) fn state(world: &World, path: &str) -> String {
    serde_json::to_string(&world.state(world.find(path).unwrap())).unwrap()
}
