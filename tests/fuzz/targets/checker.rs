//! Any text checks, with diagnostics and fixes that lie in it, and a scene that can be written out.
#![no_main]

use std::sync::LazyLock;

use holoscript_runtime::Engine;
use holoscript_scene::NoImports;

static ENGINE: LazyLock<Engine> = LazyLock::new(holoscript_traits::engine);

libfuzzer_sys::fuzz_target!(|text: &str| {
    let checked = ENGINE.check("world.holo", text, &NoImports);
    for diagnostic in &checked.diagnostics {
        assert!(text.get(diagnostic.span.range()).is_some());
    }
    holoscript_syntax::apply_fixes(text, &checked.diagnostics);
    serde_json::to_writer(std::io::sink(), &checked.scene).unwrap();
});
