//! `@weather_sync` against a server of the tests' own, on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use holoscript::Options;
use holoscript::live_weather::{LiveWeather, Refresh, Service};
use holoscript::traits::weather::Weather;
use serde_json::{Value as Json, json};

use crate::harness::{Ended, Folder, finish, shared, start_with};

const DENVER: &str = r#"
world Denver {
  @weather { initial_weather: "fog", auto_cycle: false, turbulence: 0, transition_duration: 1 }
  @weather_sync { provider: "weather.gov", latitude: 39.74001, longitude: -104.99, refresh: 5_minutes }
}"#;

enum Reply {
    Body(String),
    Status(u16),
    Moved(&'static str),
    Silence,
}

struct Server {
    url: String,
    /// The head of each request.
    requests: Arc<Mutex<Vec<String>>>,
}

impl Server {
    /// `answer` gets the path, and how often it has been asked for before.
    fn start(answer: impl Fn(&str, usize) -> Reply + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let server = Self { url, requests: Arc::default() };
        let requests = Arc::clone(&server.requests);
        std::thread::spawn(move || {
            let mut unanswered = Vec::new();
            for mut stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let head = lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
                let mut requests = requests.lock().unwrap();
                let earlier = requests.iter().filter(|other| **other == head).count();
                let reply = answer(path_of(&head), earlier);
                requests.push(head);
                let (status, extra, body) = match reply {
                    Reply::Body(body) => (200, String::new(), body),
                    Reply::Status(status) => (status, String::new(), "{}".into()),
                    Reply::Moved(to) => (301, format!("Location: {to}\r\n"), String::new()),
                    Reply::Silence => {
                        unanswered.push(stream);
                        continue;
                    }
                };
                let length = body.len();
                write!(stream, "HTTP/1.1 {status} X\r\nConnection: close\r\nContent-Length: {length}\r\n{extra}\r\n{body}").ok();
            }
        });
        server
    }

    /// Serves the recorded place and stations, if they are there. `latest` gets the station.
    fn recorded(latest: impl Fn(&str, usize) -> Reply + Send + 'static) -> Option<Self> {
        shared("nws")?;
        Some(Self::start(move |path, earlier| match path.split('/').collect::<Vec<_>>()[1..] {
            ["points", _] => Reply::Body(recording("points").to_string()),
            ["gridpoints", .., "stations"] => {
                Reply::Body(recording("gridpoints_stations").to_string())
            }
            ["stations", station, "observations", "latest"] => latest(station, earlier),
            _ => Reply::Status(404),
        }))
    }

    fn paths(&self) -> Vec<String> {
        self.requests.lock().unwrap().iter().map(|head| path_of(head).to_owned()).collect()
    }

    fn run(&self, folder: &Folder, arguments: &str) -> Ended {
        finish(folder.command(arguments).env("HOLOSCRIPT_NWS_URL", &self.url))
    }

    /// The weather after a run, which must have said one line, with these words in it.
    #[track_caller]
    fn weather(&self, words: &str) -> Json {
        let ended = self.run(&Folder::with_world(DENVER), "run world.holo --json");
        assert!(ended.stderr.lines().count() == 1 && ended.stderr.contains(words), "{ended:#?}");
        let report = ended.json(0);
        assert_eq!(report["ticks"], 600);
        report["weather"]["Denver"].clone()
    }
}

fn path_of(head: &str) -> &str {
    head.split(' ').nth(1).unwrap_or("/")
}

fn recording(name: &str) -> Json {
    std::fs::read_to_string(shared(&format!("nws/{name}.json")).unwrap()).unwrap().parse().unwrap()
}

/// A recorded observation. Of a list, it is the first.
fn observation(variant: &str) -> Reply {
    let recorded = recording(&format!("stations_observations{variant}"));
    Reply::Body(recorded["features"].get(0).unwrap_or(&recorded).to_string())
}

#[track_caller]
fn assert_near(found: &Json, expected: f64) {
    assert!((found.as_f64().unwrap() - expected).abs() < 1e-3, "{found} is not {expected}");
}

#[test]
fn a_recorded_observation_gives_its_wind_temperature_and_kind() {
    let Some(server) = Server::recorded(|_, _| observation("_latest")) else { return };
    let weather = server.weather("station KCMH");
    assert_eq!(weather["kind"], "cloudy");
    assert_near(&weather["temperature"], 22.8);
    assert_near(&weather["humidity"], 0.7577);
    assert_near(&weather["cloud_density"], 0.75);
    // 7.56 km/h from 20° east of north blows south (+X) and a little west (+Z).
    for (axis, expected) in [1.9734, 0.0, 0.7182].into_iter().enumerate() {
        assert_near(&weather["wind_vector"][axis], expected);
    }
    let paths = [
        "/points/39.74,-104.99",
        "/gridpoints/TAE/58,65/stations",
        "/stations/KCMH/observations/latest",
    ];
    assert_eq!(server.paths(), paths);
    let agent = concat!("user-agent: holoscript/", env!("CARGO_PKG_VERSION"));
    assert!(server.requests.lock().unwrap().iter().all(|head| head.to_lowercase().contains(agent)));
}

#[test]
fn each_value_is_converted_by_its_unit() {
    for (variant, celsius, metres_a_second) in [
        ("", 10.0, 10.0),
        ("_other_unitcode", 10.0, 10.0),
        ("_strings", 10.0, 10.0),
        ("_alternate_units", -12.2222, 2.7778),
    ] {
        let Some(server) = Server::recorded(move |_, _| observation(variant)) else { return };
        let weather = server.weather("station KCMH");
        assert_eq!(weather["kind"], "clear");
        assert_near(&weather["temperature"], celsius);
        assert_near(&weather["wind_speed"], metres_a_second);
    }
}

#[test]
fn a_dead_station_gives_way_to_the_next() {
    let answer = |station: &str, _| match station {
        "KCMH" => Reply::Status(404),
        "KOSU" => observation("_empty"),
        _ => observation("_latest"),
    };
    let Some(server) = Server::recorded(answer) else { return };
    assert_eq!(server.weather("station KTZR")["kind"], "cloudy");
}

#[test]
fn three_stations_of_nulls_or_missing_keys_leave_the_world_its_own_weather() {
    for variant in ["_empty", "_missing_value", "_noprop"] {
        let Some(server) = Server::recorded(move |_, _| observation(variant)) else { return };
        assert_eq!(server.weather("(KCMH, KOSU, KTZR) have no observation")["kind"], "fog");
        assert_eq!(server.paths().len(), 5);
    }
}

#[test]
fn a_passing_refusal_is_tried_again() {
    let answer = |_: &str, earlier| match earlier {
        0 => Reply::Status(429),
        1 => Reply::Status(503),
        _ => observation("_latest"),
    };
    let Some(server) = Server::recorded(answer) else { return };
    assert_eq!(server.weather("station KCMH")["kind"], "cloudy");
}

#[test]
fn a_failing_service_leaves_the_world_running_with_one_message() {
    let failures: [(fn() -> Reply, _, _); _] = [
        (|| Reply::Status(404), "only the United States", 1),
        (|| Reply::Status(429), "429 Too Many Requests", 3),
        (|| Reply::Status(500), "500 Internal Server Error", 3),
        (|| Reply::Body("<html>Sorry</html>".into()), "not JSON", 1),
        (|| Reply::Body("[]".into()), "no station", 1),
        (|| Reply::Moved("/round/again"), "301", 4),
        (|| Reply::Silence, "did not answer", 1),
    ];
    std::thread::scope(|scope| {
        for (reply, words, requests) in failures {
            scope.spawn(move || {
                let server = Server::start(move |_, _| reply());
                assert_eq!(server.weather(words)["kind"], "fog");
                assert_eq!(server.paths().len(), requests, "{words}");
            });
        }
    });
}

#[test]
fn a_link_to_another_server_is_followed_only_by_its_path() {
    let other = Server::start(|_, _| Reply::Status(404));
    let link = json!({ "properties": { "observationStations": format!("{}/list", other.url) } });
    let server = Server::start(move |path, _| match path {
        "/list" => Reply::Status(403),
        _ => Reply::Body(link.to_string()),
    });
    server.weather("403");
    assert!(other.paths().is_empty());
}

#[test]
fn only_a_run_that_is_not_offline_fetches() {
    let (server, folder) = (Server::start(|_, _| Reply::Status(404)), Folder::with_world(DENVER));
    for command in ["run --offline", "check", "test --update", "sky", "parse"] {
        assert_eq!(server.run(&folder, &format!("{command} world.holo")).status, 0, "{command}");
    }
    assert!(server.paths().is_empty());
}

#[test]
fn a_save_replays_observations_until_the_source_stops_asking_for_them() {
    let Some(server) = Server::recorded(|_, _| observation("_latest")) else { return };
    let folder = Folder::with_world(DENVER);
    let kind = |flags| {
        let report = server.run(&folder, &format!("run world.holo --json {flags}")).json(0);
        report["weather"]["Denver"]["kind"].clone()
    };
    assert_eq!([kind(""), kind("--offline")], ["cloudy", "cloudy"]);
    folder.write("world.holo", DENVER.replace("@weather_sync", "// "));
    assert_eq!(kind(""), "fog");
}

#[test]
fn a_refresh_keeps_the_last_value_of_what_is_unknown_and_tells_of_failures_once() {
    let rain =
        json!({ "properties": { "textDescription": "Rain", "temperature": { "value": null } } });
    let answer = move |station: &str, earlier| match (station, earlier) {
        ("KCMH", 0) => observation("_latest"),
        ("KCMH", 3..) => Reply::Body(rain.to_string()),
        _ => Reply::Status(404),
    };
    let Some(server) = Server::recorded(answer) else { return };
    let mut world = start_with(DENVER, Options::default());
    let mut live =
        LiveWeather::new(Service::new(&server.url), Refresh::Every(Duration::from_millis(20)));
    live.follow(&world);
    let (denver, mut notices) = (world.find("Denver").unwrap(), Vec::new());
    let mut after_a_while = || {
        std::thread::sleep(Duration::from_millis(5));
        notices.extend(live.deliver(&mut world));
        world.advance(holoscript::Clock::SECOND * 2);
        world.read(denver, |weather: &Weather| *weather.blackboard())
    };
    let sky = (0..10_000).map(|_| after_a_while()).find(|sky| sky.kind.name() == "rain").unwrap();
    assert_near(&json!(sky.temperature), 22.8);
    assert_eq!(notices.len(), 2, "{notices:?}");
    assert_eq!(server.paths().iter().filter(|path| path.starts_with("/points")).count(), 1);
}
