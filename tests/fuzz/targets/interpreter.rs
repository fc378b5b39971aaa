//! Any world without errors runs, reports and stops. The solvers are left out: they take no code.
#![no_main]

use std::sync::LazyLock;

use holoscript_runtime::{Engine, Options, World};
use holoscript_scene::NoImports;
use holoscript_traits::weather::WeatherHub;

static ENGINE: LazyLock<Engine> = LazyLock::new(|| Engine::default().with::<WeatherHub>());

libfuzzer_sys::fuzz_target!(|text: &str| {
    let checked = ENGINE.check("world.holo", text, &NoImports);
    if !checked.has_errors() {
        let mut world = World::new(&ENGINE, checked.scene, Options::default());
        (0..3).for_each(|_| world.tick());
        world.stop();
        serde_json::to_writer(std::io::sink(), &world.report()).unwrap();
    }
});
