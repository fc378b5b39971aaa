//! How time and memory grow with the input: each case at one size and at ten times that.
//!
//! `cargo bench --bench scaling -- [FILTER]`. Peak memory comes from GNU `time`.
#![allow(clippy::disallowed_methods, reason = "a benchmark writes files and reads the wall clock")]

use std::error::Error;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

/// A name, the larger size, the commands, and the text of each file for a size.
type Case = (&'static str, usize, &'static [&'static str], fn(usize) -> Vec<String>);

fn world(count: usize, opening: &str, line: impl Fn(usize) -> String) -> Vec<String> {
    vec![format!("world W {{\n{opening}\n{}}}\n", (0..count).map(line).collect::<String>())]
}

fn objects(count: usize) -> Vec<String> {
    world(count, "@weather", |index| {
        format!("  object O{index} {{ position: [{}, 0, {}] }}\n", index % 1000, index / 1000)
    })
}

const CASES: &[Case] = &[
    ("objects", 1000, &["check", "run"], objects),
    ("objects", 1_000_000, &["check", "run", "run --json", "parse", "fmt --check"], objects),
    ("instances", 1_000_000, &["run"], |count| {
        world(count, "template T { geometry: cube, color: red, @grabbable }", |index| {
            format!("object O{index} using T {{}}\n")
        })
    }),
    ("colliders", 100_000, &["run"], |count| {
        world(count, "sphere { @physics, position: [0, 3, 0] }", |index| {
            format!("cube {{ @collidable, position: [{}, 0, {}] }}\n", index % 300, index / 300)
        })
    }),
    ("handlers", 100_000, &["check", "run --ticks 60"], |count| {
        world(count, "", |index| {
            format!(
                "object O{index} {{ state {{ n: 0 }} on_update(dt) {{ state.n += dt * {index} }} }}\n"
            )
        })
    }),
    ("zones with hubs", 1000, &["run"], |count| {
        world(count, "@weather { type: storm }", |index| {
            format!(
                "zone Z{index} {{ @weather {{ seed: {index} }} object {{ on_lightning {{ log(weather.kind) }} }} }}\n"
            )
        })
    }),
    ("zones that force their weather", 10_000, &["run --ticks 60"], |count| {
        let zone = "zone { @weather on_attach { emit(\"weather_set\", { type: \"fog\" }) } }\n";
        world(count, "", |_| zone.to_owned())
    }),
    ("paths to find", 10_000, &["run --ticks 60"], |count| {
        world(count, "template House { object Hall { object Door {} } }", |index| {
            format!(
                "object H{index} using House {{ on_update {{ find(\"H{index}/Hall/Door\") }} }}\n"
            )
        })
    }),
    ("worlds", 10_000, &["run --ticks 60"], |count| {
        vec!["world { object A {} on_update { find(\"A\").position.x += 1 } }\n".repeat(count)]
    }),
    ("terrain tiles", 10_000, &["run --ticks 60"], |count| {
        let tile = "template Tile { @terrain { size: 4, resolution: 2 } on_update { surface_at(this.position) } }";
        world(count, tile, |index| {
            format!(
                "object using Tile {{ position: [{}, 0, {}] }}\n",
                index % 100 * 4,
                index / 100 * 4
            )
        })
    }),
    ("handlers beside a spawn in each tick", 100_000, &["run"], |count| {
        let code = "template Spark { on_update { destroy() } } on_update { spawn(\"Spark\") }
template T { state { age: 0 } on_update(dt) { age += dt } }";
        world(count, code, |_| "object using T {}\n".to_owned())
    }),
    ("sleeping bodies", 100_000, &["run"], |count| {
        world(count, "@weather plane { @static, scale: [1999, 1, 1999] }", |index| {
            format!(
                "cube {{ @physics, mass: 50, position: [{}, 0.5, {}] }}\n",
                index % 300 * 3,
                index / 300 * 3
            )
        })
    }),
    ("chain of templates", 100_000, &["check"], |count| {
        world(count, "template T0 { color: red } object X using T1 {}", |index| {
            format!("template T{} using T{index} {{ mass: {index} }}\n", index + 1)
        })
    }),
    ("files", 10_000, &["check", "fmt --check"], |count| {
        vec![include_str!("../src/bin/holoscript/starter.holo").to_owned(); count]
    }),
    ("diagnostics", 10_000, &["check", "check --format json"], |count| {
        world(count, "", |index| format!("object O{index} {{ @colth }}\n"))
    }),
    ("one line", 1_000_000, &["check", "fmt --check"], |count| {
        world(count, "", |index| {
            format!(
                "object O{index} {{ {}: [1, 2, 3] }} ",
                if index % 100 == 0 { "postion" } else { "position" }
            )
        })
    }),
    ("forced changes", 100_000, &["run"], |count| {
        let send = "emit(\"weather_set_temperature\", { temperature: Math.random() * 30 })";
        world(
            0,
            &format!("@weather  on_update {{ for (let i = 0; i < {count} / 600; i++) {send} }}"),
            |_| String::new(),
        )
    }),
    ("scheduled changes", 100_000, &["run --duration 1h", "sky --at 1d"], |count| {
        let changes = (0..count).map(|index| {
            format!("{{ at: {index}, type: {} }}\n", ["rain", "fog", "storm"][index % 3])
        });
        vec![format!("@weather {{ schedule: [{}] }}", changes.collect::<String>())]
    }),
];

/// Seconds and megabytes.
fn measure(command: &str, folder: &Path, path: &Path) -> Result<[f64; 2], Box<dyn Error>> {
    let (began, peak) = (Instant::now(), folder.join("peak"));
    let mut timed = Command::new("time");
    timed
        .args(["--quiet", "--format=%M", "--output"])
        .arg(&peak)
        .arg(env!("CARGO_BIN_EXE_holoscript"))
        .args(command.split(' '));
    timed
        .args(command.starts_with("run").then_some("--no-persist"))
        .arg(path)
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    if !matches!(timed.status()?.code(), Some(0 | 1)) {
        return Err(format!("`{command}` could not do its work").into());
    }
    Ok([
        began.elapsed().as_secs_f64(),
        std::fs::read_to_string(peak)?.trim().parse::<f64>()? / 1024.0,
    ])
}

fn main() -> Result<(), Box<dyn Error>> {
    let filter =
        std::env::args().skip(1).find(|argument| argument != "--bench").unwrap_or_default();
    println!("| Input | Command | Time | Memory | Against a tenth |\n|---|---|--:|--:|--:|");
    for &(name, size, commands, make) in CASES.iter().filter(|case| case.0.contains(&filter)) {
        let folders = [tempfile::tempdir()?, tempfile::tempdir()?];
        let mut paths = Vec::new();
        for (folder, files) in folders.iter().zip([make(size / 10), make(size)]) {
            (0..).zip(&files).try_for_each(|(index, text)| {
                std::fs::write(folder.path().join(format!("{index}.holo")), text)
            })?;
            paths.push(folder.path().join(if files.len() == 1 { "0.holo" } else { "" }));
        }
        for command in commands {
            let best = |side: usize| {
                let [first, second] =
                    [(); 2].map(|()| measure(command, folders[side].path(), &paths[side]));
                first.and_then(|first| Ok([first[0].min(second?[0]), first[1]]))
            };
            let (small, [time, memory]) = (best(0)?, best(1)?);
            println!(
                "| {size} {name} | `{command}` | {time:.3} s | {memory:.0} MB | {:.1} ×, {:.1} × |",
                time / small[0],
                memory / small[1]
            );
        }
    }
    Ok(())
}
