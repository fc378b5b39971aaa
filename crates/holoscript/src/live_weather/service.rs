//! The Weather.gov client: from a place to its stations, and from a station to its latest observation.

use std::time::{Duration, Instant};

use holoscript_weather::Observation;
use serde_json::Value as Json;
use ureq::Agent;
use ureq::http::Uri;

use super::observation;

/// How many of the nearest stations are tried.
const STATIONS: usize = 3;
/// The pauses before each further try of a request. A rate limit usually clears in 5 s.
const BACK_OFF: [Duration; 3] =
    [Duration::from_millis(250), Duration::from_secs(1), Duration::from_secs(6)];
const MOST_REDIRECTS: usize = 3;

/// Why there is no observation.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FetchError {
    /// No connection could be made, or it broke.
    #[error("the service cannot be reached ({0})")]
    Unreachable(String),
    /// The time ran out.
    #[error("the service did not answer in time")]
    Timeout,
    /// The place is unknown to it.
    #[error("the service answered 404: Weather.gov covers only the United States")]
    NotCovered,
    /// It refused, even after a few tries.
    #[error("the service answered {0}")]
    Status(ureq::http::StatusCode),
    /// The reply could not be parsed.
    #[error("the service's reply is not JSON")]
    NotJson,
    /// The reply names no station.
    #[error("the service lists no station there")]
    NoStations,
    /// The nearest stations have nothing to report.
    #[error("the nearest stations ({0}) have no observation")]
    NoObservation(String),
}

impl From<ureq::Error> for FetchError {
    fn from(error: ureq::Error) -> Self {
        match error {
            ureq::Error::Timeout(_) => Self::Timeout,
            other => Self::Unreachable(other.to_string()),
        }
    }
}

/// What a station has measured.
#[derive(Clone, Debug, PartialEq)]
pub struct Reading {
    /// Its identifier, such as `KDEN`.
    pub station: String,
    /// The weather.
    pub observation: Observation,
}

/// A server that answers as Weather.gov does. No request goes to any other, whatever its replies say.
#[derive(Clone, Debug)]
pub struct Service {
    agent: Agent,
    base: String,
}

/// The path of a link, without its server.
fn path_of(link: &str) -> Option<String> {
    let path = link.parse::<Uri>().ok()?.path_and_query()?.to_string();
    path.starts_with('/').then_some(path)
}

impl Service {
    /// The server that `HOLOSCRIPT_NWS_URL` names, or else Weather.gov.
    pub fn from_environment() -> Self {
        match std::env::var_os("HOLOSCRIPT_NWS_URL") {
            Some(url) => Self::new(&url.to_string_lossy()),
            None => Self::new("https://api.weather.gov"),
        }
    }

    /// The server at this URL.
    pub fn new(url: &str) -> Self {
        let mut config = Agent::config_builder()
            .user_agent(concat!("holoscript/", env!("CARGO_PKG_VERSION")))
            .accept("application/geo+json")
            .http_status_as_error(false)
            .max_redirects(0);
        let is_local = |uri: Uri| matches!(uri.host(), Some("localhost" | "127.0.0.1" | "[::1]"));
        if url.parse().is_ok_and(is_local) {
            config = config.proxy(None);
        }
        Self { agent: config.build().into(), base: url.trim_end_matches('/').to_owned() }
    }

    fn get(&self, mut path: String, deadline: Instant) -> Result<Json, FetchError> {
        let (mut pauses, mut redirects) = (BACK_OFF.into_iter(), 0..MOST_REDIRECTS);
        let left = || deadline.checked_duration_since(Instant::now()).ok_or(FetchError::Timeout);
        loop {
            let request = self.agent.get(format!("{}{path}", self.base));
            let mut reply = request.config().timeout_global(Some(left()?)).build().call()?;
            let status = reply.status();
            if status.is_success() {
                let body = reply.body_mut().read_to_vec()?;
                return serde_json::from_slice(&body).map_err(|_| FetchError::NotJson);
            }
            let moved = reply.headers().get("location").and_then(|to| path_of(to.to_str().ok()?));
            let may_pass = status == 429 || status.is_server_error();
            if let Some(to) =
                moved.filter(|_| status.is_redirection() && redirects.next().is_some())
            {
                path = to;
            } else if let Some(pause) = pauses.next()
                && may_pass
                && left().is_ok_and(|left| pause < left)
            {
                std::thread::sleep(pause);
            } else {
                return Err(FetchError::Status(status));
            }
        }
    }

    /// The stations nearest to `latitude,longitude`.
    pub(super) fn stations(
        &self,
        place: &str,
        deadline: Instant,
    ) -> Result<Vec<String>, FetchError> {
        let point =
            self.get(format!("/points/{place}"), deadline).map_err(|error| match error {
                FetchError::Status(status) if status == 404 => FetchError::NotCovered,
                other => other,
            })?;
        let link = point["properties"]["observationStations"].as_str().and_then(path_of);
        let list = self.get(link.ok_or(FetchError::NoStations)?, deadline)?;
        let stations: Vec<_> = (list["features"].as_array().into_iter().flatten())
            .filter_map(|station| station["properties"]["stationIdentifier"].as_str())
            .filter(|id| {
                (1..=16).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_alphanumeric())
            })
            .map(str::to_owned)
            .take(STATIONS)
            .collect();
        if stations.is_empty() { Err(FetchError::NoStations) } else { Ok(stations) }
    }

    /// The latest observation of the first station that has one.
    pub(super) fn latest(
        &self,
        stations: &[String],
        deadline: Instant,
    ) -> Result<Reading, FetchError> {
        let mut first_failure = None;
        for station in stations {
            let reply = self.get(format!("/stations/{station}/observations/latest"), deadline);
            match reply.map(|reply| observation::read(&reply)) {
                Ok(Some(observation)) => {
                    return Ok(Reading { station: station.clone(), observation });
                }
                Ok(None) => {}
                Err(FetchError::Status(status)) if status == 404 => {}
                Err(limited @ FetchError::Status(status)) if status == 429 => return Err(limited),
                Err(failure) => first_failure = first_failure.or(Some(failure)),
            }
        }
        Err(first_failure.unwrap_or_else(|| FetchError::NoObservation(stations.join(", "))))
    }
}
