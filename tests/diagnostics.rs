//! What the checker says of each kind of mistake, and what it leaves alone.

use holoscript::scene::Key;
use holoscript::syntax::apply_fixes;
use holoscript::{NoImports, TraitSchema};

use crate::harness::*;

const SEVEN_MISTAKES: &str = r#"world Valley {
  @weather {
    wind_sped: 4
    start_time: "noon"
    storm_chance: 22
  }
  object Flag { @colth }
  object Controller { @weather }
  object Box using "Crate" {
    position: [0, 1, 0]
  object Rock { scale: 2 }
}
"#;

#[test]
fn seven_mistakes_are_each_found_at_their_place_in_one_run() {
    let folder = Folder::with_world(SEVEN_MISTAKES);
    let found = folder.run("check world.holo --format json").json(1);
    let places: Vec<_> = (found.as_array().unwrap().iter())
        .map(|found| {
            format!("{}:{} {}", found["line"], found["column"], found["code"].as_str().unwrap())
        })
        .collect();
    let expected = [
        "3:5 misspelt-key",
        "4:17 wrong-type",
        "5:19 out-of-range",
        "7:17 misspelt-trait",
        "8:23 second-hub",
        "9:20 unknown-template",
        "9:28 unbalanced-bracket",
    ];
    assert_eq!(places, expected);
    assert_snapshot("seven_mistakes", &folder.run("check world.holo").says(1, "7 errors").stdout);
}

#[test]
fn mistakes_between_hubs_are_drawn_with_both_places() {
    let folder = Folder::with_world(
        "trait @tide { writes tide { height: 0 } }
trait @eager {
  reads tide
  priority: 2000
}
world Bay {
  @weather { cycle_min_duration: 10min, cycle_max_duration: 5min }
  object Boat { @eager }
  object Wizard { on_update { weather.fog_density = 1 } }
}
",
    );
    assert_snapshot("hub_mistakes", &folder.run("check world.holo").says(1, "4 errors").stdout);
}

#[test]
fn a_failed_handler_is_drawn_once_and_the_world_goes_on() {
    let folder = Folder::with_world(
        "object Lamp {\n  on_update(dt) { this.position.y = 0 / 0 }\n}\nobject Bell { on_detach { log(clock) } }\n",
    );
    let ended = folder.run("run world.holo --duration 2 --json");
    assert_eq!(ended.json(1)["log"], serde_json::json!(["2"]));
    assert_snapshot("failed_handler", &ended.stderr);
}

#[test]
fn each_kind_of_mistake_has_its_code_at_its_place() {
    for (text, code, place) in [
        ("@weather { cycle: [] }", "conflict", "[]"),
        ("@weather { day_length_seconds: 5kg }", "wrong-type", "5kg"),
        ("@weather { wind_speed: 1e999 }", "out-of-range", "1e999"),
        ("@weather { type: rain, initial_weather: fog }", "duplicate", "initial_weather"),
        ("@weather { windSpeed: 1, wind_speed: 2 }", "duplicate", "wind_speed"),
        ("@physics { colour_of_magic: 8 }", "unknown-key", "colour_of_magic"),
        ("@physics { type: 'soft' }", "foreign-choice", "'soft'"),
        ("object A { } object A { }", "duplicate", "A"),
        ("object A { position: [1, 2, 3, 4] }", "wrong-type", "[1, 2, 3, 4]"),
        ("object A { color: '#ff00f' }", "no-effect", "'#ff00f'"),
        ("object A { on_click { vibrate(1) } }", "unknown-name", "vibrate"),
        ("object A { on_update { log(weather.humidity) } }", "no-hub", "weather"),
        ("template A using B { } template B using A { }", "cycle", "A"),
        ("@weather zone Z { @weather object A { @weather } }", "second-hub", "@weather"),
        (
            "trait @a { writes x { n: 0 } on_update { x.n = 1 } } @a on_update { x.n = 2 }",
            "foreign-write",
            "x.n",
        ),
        ("trait @b extends a { }", "no-effect", "extends"),
        ("object A { color: #{tint} }", "stray-character", "#"),
    ] {
        assert_eq!(findings(text), [(code, place)], "{text}");
    }
    let cycle = "trait @a { reads y; writes x { n: 0 } } trait @b { reads x; writes y { n: 0 } }";
    assert_eq!(findings(cycle), [("order", "y"), ("order", "x")]);
}

#[test]
fn a_near_miss_has_a_fix_that_keeps_its_spelling() {
    for (slip, meant) in [
        ("@physcs", "@physics"),
        ("@weather { windSped: 2 }", "@weather { windSpeed: 2 }"),
        ("@weather { cycle: ['rian'] }", "@weather { cycle: ['rain'] }"),
        ("@weather { start_time: '8' }", "@weather { start_time: 8 }"),
        ("@weather { start_time = 8 }", "@weather { start_time: 8 }"),
        (
            "@weather on_update { log(weather.is_nigth) }",
            "@weather on_update { log(weather.is_night) }",
        ),
        (
            "@weather on_lightning(e) { log(e.postion) }",
            "@weather on_lightning(e) { log(e.position) }",
        ),
        ("@weather on_sunris { }", "@weather on_sunrise { }"),
        ("@weather onWeatherChange { }", "@weather onWeatherChanged { }"),
        (
            "on_attach { emit('weather_set', { typ: 'fog' }) }",
            "on_attach { emit('weather_set', { type: 'fog' }) }",
        ),
        (
            "on_attach { emit('open_door') } on_open_dor { }",
            "on_attach { emit('open_door') } on_open_door { }",
        ),
        ("object Door { on_attach { find('Dor') } }", "object Door { on_attach { find('Door') } }"),
        ("object A { postion: [0, 1, 0] }", "object A { position: [0, 1, 0] }"),
        ("object A { shape: \"sper\" }", "object A { shape: \"sphere\" }"),
        ("object A { text: “hi” }", "object A { text: \"hi\" }"),
        (
            "template Crate { } object A using Crat { }",
            "template Crate { } object A using Crate { }",
        ),
        ("trait @t { priorty: 3 }", "trait @t { priority: 3 }"),
        ("world < @weather < seed: 8 > >", "world { @weather { seed: 8 } }"),
    ] {
        assert_eq!(fixed(slip), meant);
        assert_eq!(findings(meant), []);
    }
}

#[test]
fn a_worlds_own_events_that_are_only_related_are_no_near_miss() {
    for (sent, handled) in [
        ("gift_send", "gift_sent"),
        ("gift_open", "gift_opened"),
        ("location_updated", "location_update"),
        ("follower_command", "follow_command"),
        ("shield_activate", "shield_deactivate"),
        ("wave1_start", "wave2_start"),
        ("round_started", "anything"),
        ("weather_reset", "anything"),
    ] {
        assert_eq!(findings(&format!("on_attach {{ emit('{sent}') }} on_{handled} {{ }}")), []);
    }
}

#[test]
fn an_everyday_word_is_no_near_miss() {
    let text =
        "object A { shape: 'planet', shake: 2, mutation: 0.1, night { }, trail { }, login { } }";
    assert_eq!(findings(text), []);
    assert_eq!(fixed("objcet A { shape: 'plame' }"), "object A { shape: 'plame' }");
}

#[test]
fn a_name_that_spawn_may_give_is_no_near_miss() {
    for (spawn, expected) in [
        ("spawn('Seed', { name: 'Seed2' })", 0),
        ("spawn('Seed', { name: `Seed${2}` })", 0),
        ("spawn('Seed', { name: 'Other' })", 1),
        ("spawn('Seed', { scale: 2 })", 1),
    ] {
        let text =
            format!("template Seed {{ }} on_attach {{ {spawn} }} on_update {{ find('Seed2') }}");
        assert_eq!(findings(&text).len(), expected, "{spawn}");
    }
}

/// Every way to drop, double or swap a letter of a word.
fn typos(word: &str) -> Vec<String> {
    let slips = (0..word.len()).flat_map(|at| {
        let (before, letter, rest) = (&word[..at], &word[at..=at], &word[at + 1..]);
        let (next, beyond) = rest.split_at(rest.len().min(1));
        [
            [before, rest].concat(),
            [before, letter, letter, rest].concat(),
            [before, next, letter, beyond].concat(),
        ]
    });
    slips.filter(|slip| slip != word).collect()
}

#[test]
fn a_typo_in_a_simulated_trait_or_key_is_caught_and_fixed_95_times_in_100() {
    let engine = holoscript::engine();
    let share_restored = |word: &str, write: &dyn Fn(&str) -> String| {
        let (meant, typos) = (write(word), typos(word));
        let restored = typos.iter().map(|typo| write(typo)).filter(|text| {
            let checked = engine.check("world.holo", &**text, &NoImports);
            checked.has_errors() && apply_fixes(text, &checked.diagnostics).0 == meant
        });
        restored.count() as f64 / typos.len() as f64
    };
    let (mut names, mut keys) = (Vec::new(), Vec::new());
    for schema in engine.registry().iter() {
        let TraitSchema { name, keys: declared, .. } = &**schema;
        names.push(share_restored(name, &|name| format!("@weather zone {{ @{name} }}")));
        keys.extend(declared.iter().map(|Key { name: key, default, .. }| {
            share_restored(key, &|key| {
                format!("@weather zone {{ @{name} {{ {key}: {default} }} }}")
            })
        }));
    }
    for shares in [names, keys] {
        let mean = shares.iter().sum::<f64>() / shares.len() as f64;
        assert!(shares.len() > 10 && mean >= 0.95, "{mean}");
    }
}

#[test]
fn allow_silences_one_warning_for_the_next_item_and_never_an_error() {
    let text = "// holoscript: allow(unknown-trait, misspelt-trait)
        object A { @zork @colth postion: 1 }
        object B { @zork }";
    assert_eq!(
        findings(text),
        [("misspelt-trait", "@colth"), ("near-miss", "postion"), ("unknown-trait", "@zork")]
    );
}

#[test]
fn a_slip_that_would_lose_a_node_or_a_key_is_reported() {
    let many_keys: String = (0..=1024).map(|index| format!("k{index}: 0\n")).collect();
    for (text, code) in [
        ("template T {}\nobject X using T, { color: red }", "syntax"),
        ("object X { opacity: 50 }", "no-effect"),
        ("object X { visible: \"no\" }", "no-effect"),
        ("trait @t { reads weather  on_update { log(1) } }", "bad-definition"),
        (&format!("trait @t {{ config {{ {many_keys} }} }}"), "limit"),
    ] {
        let found: Vec<_> = check(text).diagnostics.iter().map(|found| found.code.name).collect();
        assert_eq!(found, [code], "{text}");
    }
}

#[test]
fn a_slip_in_code_that_would_do_nothing_is_pointed_out() {
    for (code, expected) in [
        ("if (weather.kind == 'strom') log(1)", ("near-miss", "'strom'")),
        ("assert('Storm' != weather.kind)", ("near-miss", "'Storm'")),
        ("log(e.other.name)", ("unknown-key", "name")),
        ("state.score += 1", ("near-miss", "score")),
        ("state.helth -= 1", ("near-miss", "helth")),
        ("this.postion = [0, 1, 0]", ("near-miss", "postion")),
        ("spawn('sphere', { postion: [0, 1, 0] })", ("near-miss", "postion")),
        ("detach('physic')", ("near-miss", "'physic'")),
        ("log(this.luck)", ("no-effect", "Math.random()")),
        ("assert(() => false)", ("not-code", "() => false")),
    ] {
        let source = format!(
            "@weather state {{ score: 0 }}
             object A {{ @physics luck: Math.random(), state {{ health: 1 }} on_collision(e) {{ {code} }} }}"
        );
        assert_eq!(findings(&source), [expected], "{code}");
    }
    assert_eq!(findings("object Shed {} camera { look_at: 'Shde' }"), [("near-miss", "'Shde'")]);
    assert_eq!(
        findings(
            "state { n: 0 } template T { on_attach { state.n++ } } spawn('T', { state: { n: 1 } })"
        ),
        []
    );
    assert_eq!(findings("world { gravity: 1.6 }"), [("no-effect", "gravity")]);
    assert_eq!(findings("tests 'x' { assert(false) }"), [("no-effect", "tests")]);
    assert_eq!(
        findings("trait @t { config { k: Math.sqrt(4) } }"),
        [("no-effect", "Math.sqrt(4)")]
    );
}
