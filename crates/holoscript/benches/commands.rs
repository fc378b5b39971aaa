//! The parser, handlers, worlds and pictures, each as a user meets it.
//!
//! `cargo bench --bench commands -- SHARED [FILTER]`, where `SHARED` is the absolute path of the folder
//! that holds `corpus/` and `peers/`. The handlers' peers need `lua5.4`, `luajit` and `node`.
#![allow(clippy::disallowed_methods, reason = "a benchmark reads files and the wall clock")]

use std::error::Error;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use serde_json::Value as Json;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

/// It is given the shared folder, and a scratch one.
type Part = fn(&Path, &Path) -> Outcome;

const REPOSITORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

/// The least seconds of several runs.
fn best(runs: usize, mut work: impl FnMut() -> Outcome) -> Outcome<f64> {
    (0..runs).try_fold(f64::MAX, |least, _| {
        let began = Instant::now();
        work().map(|()| least.min(began.elapsed().as_secs_f64()))
    })
}

fn output(command: &mut Command) -> Outcome<Vec<u8>> {
    let output = command.output()?;
    if output.status.success() {
        Ok(output.stdout)
    } else {
        Err(format!("{command:?}: {}", String::from_utf8_lossy(&output.stderr)).into())
    }
}

fn holoscript(command: &str, file: &Path, flags: &str) -> Outcome<Vec<u8>> {
    output(
        Command::new(env!("CARGO_BIN_EXE_holoscript"))
            .current_dir(REPOSITORY)
            .arg(command)
            .arg(file)
            .args(flags.split_whitespace()),
    )
}

fn front_end(shared: &Path, _: &Path) -> Outcome {
    let files = walkdir::WalkDir::new(shared.join("corpus"))
        .into_iter()
        .flatten()
        .filter(|entry| entry.path().extension() == Some("holo".as_ref()));
    let texts =
        files.map(|entry| std::fs::read_to_string(entry.path())).collect::<Result<Vec<_>, _>>()?;
    let megabytes = texts.iter().map(String::len).sum::<usize>() as f64 / 1e6;
    let rate = |work: &dyn Fn(&str)| {
        best(30, || {
            texts.iter().for_each(|text| work(text));
            Ok(())
        })
        .map(|seconds| megabytes / seconds)
    };
    let engine = holoscript::engine();
    println!(
        "lex and parse the corpus   {:6.1} MB/s",
        rate(&|text| drop(holoscript::syntax::parse(text)))?
    );
    println!(
        "check it, one thread       {:6.1} MB/s",
        rate(&|text| drop(engine.check("a.holo", text, &holoscript::NoImports)))?
    );
    println!(
        "format it                  {:6.1} MB/s",
        rate(&|text| drop(holoscript::syntax::format(text)))?
    );
    for (command, flags) in [("check", ""), ("sky", "--at 1"), ("sky", "--at 10000d")] {
        let seconds =
            best(100, || holoscript(command, "examples/my-world.holo".as_ref(), flags).map(drop))?;
        println!(
            "{:26} {:6.2} ms, the whole process",
            format!("{command} my-world {flags}"),
            1e3 * seconds
        );
    }
    Ok(())
}

/// Our rate counts the whole process, with its start and its report. The peers time only their calls.
fn handlers(shared: &Path, scratch: &Path) -> Outcome {
    let source = include_str!("../../holoscript-runtime/benches/handlers.holo");
    let calling = source
        .replace("Math.sin(", "sine(")
        .replace("template", "function sine(angle) { return Math.sin(angle) }\n  template");
    // A loop keeps the handler from being run for many nodes at once.
    let looping = source.replace("on_update(dt) {", "on_update(dt) { while (false) {}");
    let mut rows = Vec::new();
    for (name, source) in [
        ("holoscript run", source),
        ("  with a call in it", &calling),
        ("  with a loop in it", &looping),
    ] {
        let (file, mut report) = (scratch.join("handlers.holo"), Vec::new());
        std::fs::write(&file, source)?;
        let seconds = best(5, || {
            holoscript("run", &file, "--ticks 1800 --threads 1 --json")
                .map(|printed| report = printed)
        })?;
        let report: Json = serde_json::from_slice(&report)?;
        let objects = report["objects"].as_object().into_iter().flatten();
        let sum: f64 = objects
            .filter_map(|(_, object)| {
                Some(object["position"][1].as_f64()? + object["state"]["wet"].as_f64()?)
            })
            .sum();
        rows.push((name.to_owned(), 1800.0 * 10_000.0 / seconds, sum / 10_000.0));
    }
    for (program, script) in
        [("lua5.4", "handlers.lua"), ("luajit", "handlers.lua"), ("node", "handlers.js")]
    {
        let line: Json = serde_json::from_slice(&output(
            Command::new(program).arg(shared.join("peers").join(script)),
        )?)?;
        let number = |value: &Json| value.as_f64().ok_or("a peer printed no number");
        rows.push((
            program.to_owned(),
            number(&line["rate"])?,
            number(&line["check"]["checksum"])?,
        ));
    }
    for (name, rate, checksum) in &rows {
        println!(
            "{name:26} {:6.1} million calls/s, {:4.1} times Lua, checksum {checksum:.6}",
            rate / 1e6,
            rate / rows[3].1
        );
    }
    Ok(())
}

fn worlds(_: &Path, scratch: &Path) -> Outcome {
    let flags = |side: u32| {
        (0..1000)
            .map(|index| {
                format!(
                    "object {{ @cloth {{ resolution: {side} }}, position: [{}, 5, {}] }}\n",
                    index % 32 * 3,
                    index / 32 * 3
                )
            })
            .collect::<String>()
    };
    let example =
        |name: &str| std::fs::read_to_string(Path::new(REPOSITORY).join("examples").join(name));
    for (name, source, seconds) in [
        ("my-world", example("my-world.holo")?, 10),
        ("island-storm", example("island-storm.holo")?, 120),
        ("1,000 flags of 8 × 8", format!("@weather {{ wind_speed: 5 }}\n{}", flags(8)), 10),
        ("1,000 flags of 16 × 16", format!("@weather {{ wind_speed: 5 }}\n{}", flags(16)), 10),
        (
            "a million raindrops",
            "@weather { type: rain } object { @particle { type: weather, count: 1428572 } }".into(),
            10,
        ),
        ("only a hub, for a month", "@weather".into(), 30 * 86_400),
    ] {
        let file = scratch.join("world.holo");
        std::fs::write(&file, source)?;
        let wall = best(if seconds > 10 { 1 } else { 3 }, || {
            holoscript("run", &file, &format!("--no-persist --duration {seconds}")).map(drop)
        })?;
        println!(
            "{name:26} {:8.1} times real time ({seconds} s in {wall:.2} s)",
            f64::from(seconds) / wall
        );
    }
    Ok(())
}

fn pictures(_: &Path, scratch: &Path) -> Outcome {
    let (world, flags) = (
        Path::new("examples/island-storm.holo"),
        format!("--at next-strike -o {}", scratch.join("storm.png").display()),
    );
    let one = best(5, || holoscript("shot", world, &flags).map(drop))?;
    let series =
        best(2, || holoscript("shot", world, &format!("{flags} --frames 31 --fps 30")).map(drop))?;
    println!("a whole shot of the storm  {one:6.2} s");
    println!(
        "each further frame         {:6.1} frames/s, with its ticks and its PNG",
        30.0 / (series - one)
    );
    Ok(())
}

fn main() -> Outcome {
    let arguments: Vec<_> =
        std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let shared =
        Path::new(arguments.first().ok_or("name the folder that holds corpus/ and peers/")?);
    let parts: [(_, Part); 4] = [
        ("front-end", front_end),
        ("handlers", handlers),
        ("worlds", worlds),
        ("pictures", pictures),
    ];
    let scratch = tempfile::tempdir()?;
    parts
        .iter()
        .filter(|part| arguments.get(1).is_none_or(|filter| part.0.contains(filter)))
        .try_for_each(|part| part.1(shared, scratch.path()))
}
