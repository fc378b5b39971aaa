//! Runs our solvers beside their peers, on the same work and by the same method.
//!
//! `cargo bench -p holoscript-sim --bench peers -- [--peers DIR] [FILTER]`
//!
//! `DIR` is the absolute path of the peer scripts, with their packages installed in `DIR/.venv`.
//! Without it only our side runs. Each side counts at the better of 1 and 2 threads.

mod cloth;
mod erosion;
mod liquid;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::Instant;

use serde_json::Value;

const THREADS: [usize; 2] = [1, 2];

/// One row of the table.
struct Workload {
    name: String,
    /// What the rate counts, in each second.
    unit: &'static str,
    peer: Option<Peer>,
    /// Runs our side, on the ambient rayon pool.
    ours: Box<dyn Fn() -> Outcome + Sync>,
}

/// A Python script that prints a line of JSON with its `rate` and `check`.
struct Peer {
    /// The script and its flags, apart from `--threads`.
    command: String,
    /// How far each of the numbers in our `check` may be from the peer's: this much, or this share
    /// of the peer's, whichever is more.
    tolerance: (f64, f64),
}

struct Outcome {
    rate: f64,
    /// Figures from the final state, in the same form as the peer's.
    check: Value,
}

/// The peers' method: one untimed batch, then the best of five. A batch does `work` units.
#[expect(clippy::disallowed_methods, reason = "a benchmark reads the clock")]
fn best_rate(work: usize, mut batch: impl FnMut()) -> f64 {
    batch();
    let seconds = (0..5).map(|_| {
        let began = Instant::now();
        batch();
        began.elapsed().as_secs_f64()
    });
    work as f64 / seconds.fold(f64::INFINITY, f64::min)
}

impl Peer {
    fn run(&self, folder: &Path, threads: usize) -> Result<Outcome, Box<dyn Error>> {
        let python = folder.join(".venv/bin/python");
        let output = Command::new(&python)
            .current_dir(folder)
            .args(self.command.split(' '))
            .args(["--threads", &threads.to_string()])
            .output()
            .map_err(|error| format!("cannot run {}: {error}", python.display()))?;
        if !output.status.success() {
            return Err(format!(
                "{} failed: {}",
                self.command,
                String::from_utf8_lossy(&output.stderr)
            )
            .into());
        }
        let text = String::from_utf8(output.stdout)?;
        let mut report: Value = serde_json::from_str(text.lines().last().unwrap_or_default())?;
        let rate = report["rate"].as_f64().ok_or("the peer gave no rate")?;
        Ok(Outcome { rate, check: report["check"].take() })
    }

    fn agrees(&self, theirs: &Value, ours: &Value) -> bool {
        match (theirs, ours) {
            (Value::Object(theirs), _) => {
                theirs.iter().all(|(key, value)| self.agrees(value, &ours[key]))
            }
            (Value::Array(theirs), Value::Array(ours)) => {
                theirs.len() == ours.len()
                    && theirs.iter().zip(ours).all(|(a, b)| self.agrees(a, b))
            }
            _ => match (theirs.as_f64(), ours.as_f64()) {
                (Some(a), Some(b)) => {
                    (a - b).abs() <= self.tolerance.0.max(self.tolerance.1 * a.abs())
                }
                _ => theirs == ours,
            },
        }
    }
}

/// Runs one side at each thread count. Returns its best outcome, and its cells of the table.
fn race(
    run: impl Fn(usize) -> Result<Outcome, Box<dyn Error>>,
) -> Result<(Outcome, String), Box<dyn Error>> {
    let outcomes = THREADS.into_iter().map(run).collect::<Result<Vec<_>, _>>()?;
    let cells = outcomes.iter().map(|outcome| format!("{:>9.1}", outcome.rate / 1e6)).collect();
    let best = outcomes.into_iter().max_by(|a, b| a.rate.total_cmp(&b.rate)).ok_or("no runs")?;
    Ok((best, cells))
}

/// Prints a row. Returns whether the two sides' checks agree.
fn compare(workload: &Workload, folder: Option<&Path>) -> Result<bool, Box<dyn Error>> {
    let (ours, our_cells) = race(|threads| {
        Ok(rayon::ThreadPoolBuilder::new().num_threads(threads).build()?.install(&workload.ours))
    })?;
    let Workload { name, unit, .. } = workload;
    let Some((peer, folder)) = workload.peer.as_ref().zip(folder) else {
        println!("{name:<26}{our_cells}{:26}  {unit}\n    ours {}", "", ours.check);
        return Ok(true);
    };
    let (theirs, their_cells) = race(|threads| peer.run(folder, threads))?;
    let agrees = peer.agrees(&theirs.check, &ours.check);
    println!("{name:<26}{our_cells}{their_cells}{:>8.2}  {unit}", ours.rate / theirs.rate);
    let verdict = if agrees { "agrees" } else { "DIFFERS" };
    println!("    ours {}\n    peer {}  {verdict}", ours.check, theirs.check);
    Ok(agrees)
}

fn run() -> Result<bool, Box<dyn Error>> {
    let (mut folder, mut filter, mut benchmarking) = (None, String::new(), false);
    let mut arguments = std::env::args().skip(1);
    while let Some(argument) = arguments.next() {
        match argument.as_str() {
            "--peers" => {
                folder = Some(PathBuf::from(arguments.next().ok_or("--peers needs a folder")?))
            }
            "--bench" => benchmarking = true,
            _ => filter = argument,
        }
    }
    // `cargo test --all-targets` runs this too, without `--bench`.
    if !benchmarking {
        return Ok(true);
    }
    let mut workloads: Vec<_> = [liquid::workloads(), cloth::workloads(), erosion::workloads()]
        .into_iter()
        .flatten()
        .collect();
    workloads.retain(|workload| workload.name.contains(&filter));
    if workloads.is_empty() {
        return Err(format!("no workload's name contains {filter:?}").into());
    }
    println!(
        "Millions a second on 1 and 2 threads; ours with {}.",
        holoscript_sim::Width::best().name()
    );
    println!(
        "{:<26}{:>9}{:>9}{:>9}{:>9}{:>8}",
        "", "ours 1", "ours 2", "peer 1", "peer 2", "ratio"
    );
    workloads
        .iter()
        .try_fold(true, |agreed, workload| Ok(compare(workload, folder.as_deref())? && agreed))
}

fn main() -> ExitCode {
    match run() {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

/// Rounds as the peers do before they print.
fn rounded(value: impl Into<f64>, decimals: u32) -> f64 {
    let scale = f64::from(10_u32.pow(decimals));
    (value.into() * scale).round() / scale
}
