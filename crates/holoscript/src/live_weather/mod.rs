//! `@weather_sync`: fetches real weather on threads of its own, and hands it to a world's hubs between ticks.
#![allow(clippy::disallowed_methods, reason = "the live-weather client keeps to the wall clock")]

mod observation;
mod service;

use std::fmt;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use holoscript_scene::OrderedMap;
use holoscript_traits::weather::WeatherHub;
use holoscript_traits::weather_sync::WeatherSync;
use holoscript_weather::Change;

pub use self::service::{FetchError, Reading, Service};
use crate::{NodeId, World};

/// The places that one file may follow.
pub const MAX_PLACES: usize = 16;
/// What the first fetch may take. A run waits for it.
const FIRST_FETCH: Duration = Duration::from_secs(5);
/// What a later fetch may take.
const LATER_FETCH: Duration = Duration::from_secs(30);
/// The wait after a failure, and the shortest `refresh`.
const RETRY: Duration = Duration::from_secs(60);

/// Whether places are fetched again.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Refresh {
    /// No: once is enough.
    Never,
    /// At each trait's `refresh`.
    AsWritten,
    /// At an interval of the host's, for a server of its own.
    Every(Duration),
}

/// Something to tell the user. Each is given once for a place.
#[derive(Clone, Debug, PartialEq)]
pub enum Notice {
    /// The first observation of a place has come.
    Following(String, Reading),
    /// A place could not be fetched.
    Failed(String, FetchError),
    /// The world names more than [`MAX_PLACES`].
    TooManyPlaces,
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Following(place, Reading { station, observation }) => {
                write!(f, "Live weather for {place} comes from station {station}")?;
                let unknown = [
                    ("kind", observation.kind.is_none()),
                    ("wind", observation.wind_speed.is_none()),
                    ("temperature", observation.temperature.is_none()),
                ];
                let unknown: Vec<_> = unknown.iter().filter(|one| one.1).map(|one| one.0).collect();
                if unknown.is_empty() {
                    f.write_str(".")
                } else {
                    write!(f, ", which reports no {}.", unknown.join(" or "))
                }
            }
            Self::Failed(place, cause) => write!(
                f,
                "No live weather for {place}: {cause}. The world keeps the weather that it has."
            ),
            Self::TooManyPlaces => {
                write!(f, "Live weather follows only the first {MAX_PLACES} places of a file.")
            }
        }
    }
}

/// The thread that fetches one place. It ends soon after this is dropped.
struct Feed {
    fetched: Receiver<Result<Reading, FetchError>>,
    _alive: Sender<()>,
    /// When the first fetch is due, until it has come or has been given up.
    awaited: Option<Instant>,
    /// The nodes that have `@weather_sync` for this place.
    nodes: Vec<NodeId>,
    latest: Option<Reading>,
    is_delivered: bool,
    has_failed: bool,
}

impl Feed {
    fn start(service: Service, place: String, refresh: Option<Duration>) -> Self {
        let ((report, fetched), (_alive, dropped)) = (mpsc::channel(), mpsc::channel());
        let first = Instant::now() + FIRST_FETCH;
        std::thread::spawn(move || {
            let (mut stations, mut deadline) = (Vec::new(), first);
            loop {
                let mut fetch = || {
                    if stations.is_empty() {
                        stations = service.stations(&place, deadline)?;
                    }
                    service.latest(&stations, deadline)
                };
                let outcome = fetch();
                let pause = match outcome {
                    Ok(_) => refresh,
                    Err(FetchError::NotCovered) => None,
                    Err(_) => refresh.map(|refresh| refresh.min(RETRY)),
                };
                report.send(outcome).ok();
                if pause.is_none_or(|pause| {
                    dropped.recv_timeout(pause) != Err(RecvTimeoutError::Timeout)
                }) {
                    return;
                }
                deadline = Instant::now() + LATER_FETCH;
            }
        });
        let (nodes, awaited) = (Vec::new(), Some(first));
        Self {
            fetched,
            _alive,
            awaited,
            nodes,
            latest: None,
            is_delivered: false,
            has_failed: false,
        }
    }

    fn take(&mut self, place: &str, outcome: Result<Reading, FetchError>) -> Option<Notice> {
        self.awaited = None;
        match outcome {
            Ok(reading) => {
                self.is_delivered = false;
                let is_first = self.latest.replace(reading.clone()).is_none();
                is_first.then(|| Notice::Following(place.to_owned(), reading))
            }
            Err(cause) => (!std::mem::replace(&mut self.has_failed, true))
                .then(|| Notice::Failed(place.to_owned(), cause)),
        }
    }

    fn deliver(&mut self, world: &mut World) {
        let Some(Reading { station, observation }) = &self.latest else { return };
        if std::mem::replace(&mut self.is_delivered, true) {
            return;
        }
        for &node in &self.nodes {
            let hub = world.with::<WeatherSync, _>(node, |sync, cx| {
                sync.station = Some(station.clone());
                cx.scene().hub(node, "weather")
            });
            let change = Change::Observation(*observation);
            // The sky takes every value that an observation is allowed to have.
            hub.flatten().and_then(|hub| {
                world.with::<WeatherHub, _>(hub, |hub, cx| hub.force(cx.clock(), change, cx))
            });
        }
    }
}

/// The live weather of one file.
pub struct LiveWeather {
    service: Service,
    refresh: Refresh,
    feeds: OrderedMap<String, Feed>,
    notices: Vec<Notice>,
}

impl LiveWeather {
    /// It fetches nothing until it is given a world to [`follow`](Self::follow).
    pub fn new(service: Service, refresh: Refresh) -> Self {
        Self { service, refresh, feeds: OrderedMap::default(), notices: Vec::new() }
    }

    /// Starts fetching the places that a world names, and stops fetching any other. Call it again
    /// after a reload: a place that is still named is not fetched anew.
    pub fn follow(&mut self, world: &World) {
        let mut old = std::mem::take(&mut self.feeds);
        let mut is_crowded = false;
        for (node, WeatherSync { config, .. }) in world.all::<WeatherSync>() {
            let place = config.place();
            if self.feeds.len() == MAX_PLACES && !self.feeds.contains_key(&place) {
                is_crowded = true;
                continue;
            }
            let refresh = match self.refresh {
                Refresh::Never => None,
                Refresh::AsWritten => Some(Duration::from_secs_f64(config.refresh).max(RETRY)),
                Refresh::Every(interval) => Some(interval),
            };
            let feed =
                self.feeds.entry(place.clone()).or_insert_with(|| match old.swap_remove(&place) {
                    Some(feed) => Feed { nodes: Vec::new(), is_delivered: false, ..feed },
                    None => Feed::start(self.service.clone(), place, refresh),
                });
            feed.nodes.push(node);
        }
        self.notices.extend(is_crowded.then_some(Notice::TooManyPlaces));
    }

    /// Waits for the first fetch of each place: 5 s in all, at most.
    pub fn wait(&mut self) {
        for (place, feed) in &mut self.feeds {
            if let Some(due) = feed.awaited {
                let outcome =
                    feed.fetched.recv_timeout(due.saturating_duration_since(Instant::now()));
                self.notices.extend(feed.take(place, outcome.unwrap_or(Err(FetchError::Timeout))));
            }
        }
    }

    /// Hands the observations that have come to their hubs, at the world's clock. It never waits.
    pub fn deliver(&mut self, world: &mut World) -> Vec<Notice> {
        for (place, feed) in &mut self.feeds {
            feed.deliver(world);
            while let Ok(outcome) = feed.fetched.try_recv() {
                self.notices.extend(feed.take(place, outcome));
                feed.deliver(world);
            }
        }
        std::mem::take(&mut self.notices)
    }
}
