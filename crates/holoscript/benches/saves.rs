//! 1,000 checkpoints of a 256 × 256 terrain in a storm: how long each holds up the tick, and the size of
//! the save after them.
#![allow(clippy::disallowed_methods, reason = "a benchmark reads the wall clock")]

use std::error::Error;
use std::time::{Duration, Instant};

use holoscript::saves::Recorder;
use holoscript::store::{Checkpoints, Save, SaveFile};
use holoscript::{NoImports, Options};

const CHECKPOINTS: usize = 1000;
const SOURCE: &str = r#"
world Island {
  @weather { initial_weather: "storm", auto_cycle: false }
  object Land { @terrain { size: 2000, height: 180, resolution: 256, shape: "island" } @erosion }
  object Counter { @persistent  state { ticks: 0 }  on_update { state.ticks += 1 } }
}"#;

fn spread(mut times: Vec<Duration>) -> String {
    times.sort();
    let [median, tail, worst] = [500, 990, 1000].map(|rank| times[(times.len() - 1) * rank / 1000]);
    format!("median {median:.2?}, 99th percentile {tail:.2?}, worst {worst:.2?}")
}

fn main() -> Result<(), Box<dyn Error>> {
    let (engine, folder) = (holoscript::engine(), tempfile::tempdir()?);
    let scene = engine.check("island.holo", SOURCE, &NoImports).scene;
    let (mut world, mut recorder) =
        Recorder::start(&engine, scene, Options::default(), Save::default());
    let file = SaveFile::new(folder.path().join("island.loro"));
    let checkpoints = Checkpoints::start(file.clone())?;
    let (mut copied, mut held, mut written) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..CHECKPOINTS {
        (0..3).for_each(|_| world.tick());
        let began = Instant::now();
        let save = recorder.capture(&world);
        copied.push(began.elapsed());
        // If no core is idle, the writer that this wakes may take the tick's.
        checkpoints.submit(save);
        held.push(began.elapsed());
        // Each is waited for, so that none is folded into the next.
        loop {
            match checkpoints.poll() {
                Some(outcome) => break outcome?,
                None => std::thread::sleep(Duration::from_micros(200)),
            }
        }
        written.push(began.elapsed());
    }
    println!("copying the world:    {}", spread(copied));
    println!("the tick is held up:  {}", spread(held));
    println!("until it is on disk:  {}", spread(written));
    println!("the save after {CHECKPOINTS}:  {} bytes", file.path().metadata()?.len());
    Ok(())
}
