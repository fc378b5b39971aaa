//! `@weather`, the hub.

mod board;
mod keys;

use std::cell::Ref;

use holoscript_runtime::{Context, Event, Stage, Trait, World, Writer};
use holoscript_scene::glam::DVec3;
use holoscript_scene::{Config, Data, NodeId, OrderedMap, Setting, TraitSchema, Value};
use holoscript_weather::{Change, ChangeError, Clock, Forced, Sky, SkyEvent, Strike};

pub use self::board::{Weather, fields};
pub(crate) use self::keys::LARGEST_SEED;
pub use self::keys::{KindKey, Scheduled, WeatherConfig};
use self::keys::{RoundStart, SetKind, SetTemperature, SetTime, SetWind, sent};
use crate::storm_front::StormFrontConfig;

/// An input: the changes that each hub has had forced on it before the world starts, by its scope.
#[derive(Clone, Debug, Default)]
pub struct ForcedChanges(pub OrderedMap<NodeId, Vec<Forced>>);

type Listener = Box<dyn FnMut(Clock, &SkyEvent)>;

/// `@weather`.
pub struct WeatherHub {
    board: Writer<Weather>,
    /// The clock up to which the sky's events have been sent.
    told: Clock,
    /// Thunder on its way: when it arrives, and from how far. The soonest is last.
    thunder: Vec<(Clock, f64)>,
    listeners: Vec<Listener>,
}

impl WeatherHub {
    /// What it has written.
    pub fn weather(&self) -> Ref<'_, Weather> {
        self.board.get()
    }

    /// Calls `listener` for each change of kind, sunrise, sunset and strike from now on.
    pub fn listen(&mut self, listener: impl FnMut(Clock, &SkyEvent) + 'static) {
        self.listeners.push(Box::new(listener));
    }

    /// Forces a change at a clock. The blackboard shows it at once. If it lies in the past, the sky
    /// becomes what it would have been, and no event is replayed.
    pub fn force(
        &mut self,
        at: Clock,
        change: Change,
        cx: &mut Context,
    ) -> Result<(), ChangeError> {
        let caused = match &mut self.board.get_mut().sky {
            Some(sky) if at == self.told => sky.force_now(at, change)?,
            Some(sky) => sky.force(at, change).map(|_| Vec::new())?,
            None => Vec::new(),
        };
        self.write(cx);
        caused.into_iter().for_each(|event| self.tell(at, event, cx));
        Ok(())
    }

    fn write(&mut self, cx: &Context) {
        let board = &mut *self.board.get_mut();
        board.origin = cx.pose(cx.node().scope).position;
        board.moment = board.sky.as_ref().map(|sky| sky.moment(cx.clock())).unwrap_or_default();
    }

    fn tell(&mut self, clock: Clock, mut event: SkyEvent, cx: &mut Context) {
        let (name, data) = match &mut event {
            SkyEvent::WeatherChanged { from, to } => {
                ("weather_changed", vec![("from", from.name().into()), ("to", to.name().into())])
            }
            SkyEvent::Sunrise => ("sunrise", Vec::new()),
            SkyEvent::Sunset => ("sunset", Vec::new()),
            SkyEvent::Strike(strike) => {
                let origin = self.weather().origin;
                *strike = grounded(*strike, cx, cx.id(), origin);
                let listener =
                    (cx.camera(cx.id()).map_or(origin, |camera| cx.pose(camera).position) - origin)
                        .into();
                self.thunder
                    .push((strike.at + strike.thunder_delay(listener), strike.distance(listener)));
                self.thunder.sort_by_key(|thunder| std::cmp::Reverse(thunder.0));
                (
                    "lightning",
                    vec![
                        ("kind", strike.kind.name().into()),
                        ("position", (origin + DVec3::from(strike.position)).to_value()),
                    ],
                )
            }
        };
        self.listeners.iter_mut().for_each(|listener| listener(clock, &event));
        cx.emit(name, map(data), clock);
    }
}

fn map(entries: Vec<(&str, Value)>) -> Value {
    Data::Map(entries.into_iter().collect()).into()
}

/// A strike of the sky whose origin is at `origin`, with a ground bolt's end on the surface of the
/// world that `node` is in.
pub fn grounded(strike: Strike, stage: &Stage, node: NodeId, origin: DVec3) -> Strike {
    strike.grounded(&|x, z| stage.surface_at(node, x + origin.x, z + origin.z) - origin.y)
}

/// The node that carries the first of a file's outermost hubs.
pub fn outermost_hub(world: &World) -> Option<NodeId> {
    let scene = world.scene();
    let depth = |node| scene.scopes.get(&scene.node(node).scope).map(|scope| scope.depth);
    world.all::<WeatherHub>().map(|found| found.0).min_by_key(|&node| (depth(node), node))
}

/// The ground bolts after the world's clock in the sky that serves a node, each with its end on the
/// surface and its position in the world.
pub fn coming_strikes(stage: &Stage, node: NodeId) -> impl Iterator<Item = Strike> {
    let next = move |after| {
        stage.read(node, |weather: &Weather| {
            let mut strike =
                grounded(weather.sky()?.next_strike_at(after)?, stage, node, weather.origin);
            strike.position = (weather.origin + DVec3::from(strike.position)).into();
            Some(strike)
        })
    };
    std::iter::successors(next(stage.clock()), move |last| next(last.at))
}

impl Trait for WeatherHub {
    type Config = WeatherConfig;

    fn schema() -> TraitSchema {
        TraitSchema::new::<WeatherConfig>("weather")
            .writes(board::schema())
            .conflicts(keys::conflicts)
            .obeys_own::<SetKind>("weather_set")
            .obeys_own::<SetKind>("weather_set_immediate")
            .obeys_own::<SetWind>("weather_set_wind")
            .obeys_own::<SetTime>("weather_set_time")
            .obeys_own::<SetTemperature>("weather_set_temperature")
            .obeys::<RoundStart>("round_start")
            .sends::<sent::Changed>("weather_changed")
            .sends::<sent::Horizon>("sunrise")
            .sends::<sent::Horizon>("sunset")
            .sends::<sent::Lightning>("lightning")
            .sends::<sent::Thunder>("thunder")
    }

    fn attach(config: WeatherConfig, cx: &mut Context) -> Result<Self, String> {
        let front = cx
            .scene()
            .serving(cx.id(), "storm_front")
            .map(|found| found.1.config::<StormFrontConfig>().settings());
        let mut sky = Sky::new(config.settings(front.unwrap_or_default(), cx.options().seed));
        let earlier = cx
            .options()
            .input::<ForcedChanges>()
            .and_then(|changes| changes.0.get(&cx.node().scope));
        for forced in cx.left::<Vec<Forced>>(cx.id()).or(earlier).into_iter().flatten() {
            sky.force(forced.at, forced.change).map_err(|refusal| refusal.to_string())?;
        }
        let board = cx.writer(Weather { sky: Some(sky), ..Weather::default() })?;
        let mut hub = Self { board, told: cx.clock(), thunder: Vec::new(), listeners: Vec::new() };
        hub.write(cx);
        Ok(hub)
    }

    fn update(&mut self, cx: &mut Context) {
        self.write(cx);
        let (after, now) = (std::mem::replace(&mut self.told, cx.clock()), cx.clock());
        let events: Vec<_> =
            self.weather().sky().into_iter().flat_map(|sky| sky.events(after, now)).collect();
        events.into_iter().for_each(|(clock, event)| self.tell(clock, event, cx));
        while let Some((clock, distance)) = self.thunder.pop_if(|thunder| thunder.0 <= now) {
            cx.emit("thunder", map(vec![("distance", distance.into())]), clock);
        }
    }

    fn detach(&mut self, cx: &mut Context) {
        let forced = self.weather().sky().map(|sky| sky.forced().copied().collect::<Vec<_>>());
        cx.leave(forced.unwrap_or_default());
    }

    fn event(&mut self, event: &Event, cx: &mut Context) -> Result<(), String> {
        let data = &event.data.as_map().cloned().unwrap_or_default();
        let change = match &*event.name {
            "round_start" => {
                Change::Round { round: RoundStart::from_keys(data).round.cast_unsigned() }
            }
            "weather_set" => Change::Set { kind: SetKind::from_keys(data).r#type.0 },
            "weather_set_immediate" => {
                Change::SetImmediate { kind: SetKind::from_keys(data).r#type.0 }
            }
            "weather_set_time" => Change::Time { time: SetTime::from_keys(data).time },
            "weather_set_temperature" => {
                Change::Temperature { temperature: SetTemperature::from_keys(data).temperature }
            }
            _ => {
                let SetWind { direction, speed } = SetWind::from_keys(data);
                Change::Wind { direction: direction.map(Into::into), speed }
            }
        };
        self.force(event.clock, change, cx).map_err(|refusal| refusal.to_string())
    }
}
