//! Any world without errors runs, reports and stops. Of the solvers it has only rigid bodies, since
//! the others may take seconds at sizes that are allowed.
#![no_main]

use std::path::Path;
use std::sync::{Arc, LazyLock};

use holoscript_runtime::{Engine, Options, World};
use holoscript_scene::Imports;
use holoscript_traits::physics::{Collidable, Kinematic, Physics, Static, Trigger};
use holoscript_traits::weather::WeatherHub;

static ENGINE: LazyLock<Engine> = LazyLock::new(|| {
    let engine = Engine::default().with::<WeatherHub>().with::<Physics>().with::<Collidable>();
    engine.with::<Static>().with::<Kinematic>().with::<Trigger>()
});

struct Library<'a>(&'a str);

impl Imports for Library<'_> {
    fn read(&self, _: &Path) -> std::io::Result<Arc<str>> {
        Ok(self.0.into())
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    // What follows a form feed is the file that every import gives.
    let (text, library) = text.split_once('\x0c').unwrap_or((text, ""));
    let checked = ENGINE.check("world.holo", text, &Library(library));
    if !checked.has_errors() {
        let mut world = World::new(&ENGINE, checked.scene, Options::default());
        (0..3).for_each(|_| world.tick());
        world.stop();
        serde_json::to_writer(std::io::sink(), &world.report()).unwrap();
    }
});
