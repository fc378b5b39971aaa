//! The interpreter against Node.js.

use std::io::Write;
use std::process::{Command, Stdio};

use crate::generator::program;
use crate::stage::output;

const PROGRAMS: u64 = 500;

const RUNNER: &str = "
const programs = JSON.parse(require('fs').readFileSync(0, 'utf8'));
process.stdout.write(JSON.stringify(programs.map(program => {
  const lines = [];
  new Function('log', program)((...values) => lines.push(values.map(String).join(' ')));
  return lines.join('\\n');
})));";

#[test]
fn generated_programs_print_what_node_prints() {
    let mut node = Command::new("node");
    let Ok(mut node) =
        node.args(["-e", RUNNER]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()
    else {
        return eprintln!("skipped: Node.js is not on the PATH");
    };
    let programs: Vec<String> = (0..PROGRAMS).map(program).collect();
    node.stdin.take().unwrap().write_all(&serde_json::to_vec(&programs).unwrap()).unwrap();
    let expected: Vec<String> =
        serde_json::from_slice(&node.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(expected.len(), programs.len());
    for (seed, (program, expected)) in programs.iter().zip(expected).enumerate() {
        assert_eq!(output(program), expected, "seed {seed}:\n{program}");
    }
}
