//! `holoscript view` in a real window, on a virtual screen of the test's own.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use crate::harness::{Folder, Running, finish, wait_for};

const WIDTH: usize = 800;
const HEIGHT: usize = 500;

/// The pixels of the screen for which `test` holds of red, green and blue. Xvfb keeps the screen in a
/// file that ends with its rows, at four bytes a pixel.
fn count(folder: &Folder, test: fn([i32; 3]) -> bool) -> usize {
    let bytes = std::fs::read(folder.path("Xvfb_screen0")).unwrap();
    let pixels = bytes[bytes.len() - 4 * WIDTH * HEIGHT..].as_chunks::<4>().0.iter();
    pixels.filter(|&&[blue, green, red, _]| test([red, green, blue].map(i32::from))).count()
}

#[test]
fn the_window_follows_edits_outlives_a_broken_one_and_takes_clicks() {
    let world = |color: &str| {
        format!(
            "cube Lamp {{ color: \"{color}\", scale: 3, on_click {{ this.color = \"magenta\" }} }}"
        )
    };
    let folder = Folder::with_world(&world("lime"));
    let mut screen = Command::new("Xvfb");
    screen
        .args([
            "-displayfd",
            "1",
            "-nolisten",
            "tcp",
            "-screen",
            "0",
            &format!("{WIDTH}x{HEIGHT}x24"),
            "-fbdir",
        ])
        .arg(folder.path(""));
    let mut screen = Running(
        screen.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("Xvfb is installed"),
    );
    let display = format!(
        ":{}",
        BufReader::new(screen.0.stdout.take().unwrap()).lines().next().unwrap().unwrap()
    );
    let mut view = folder.command(&format!("view world.holo --size {WIDTH}x{HEIGHT}"));
    let errors = std::fs::File::create(folder.path("errors")).unwrap();
    let mut view = Running(
        view.env("DISPLAY", &display).env_remove("WAYLAND_DISPLAY").stderr(errors).spawn().unwrap(),
    );
    let xdotool = |words: &str| {
        assert!(
            Command::new("xdotool")
                .args(words.split(' '))
                .env("DISPLAY", &display)
                .status()
                .unwrap()
                .success()
        )
    };
    let shows = |test| count(&folder, test) > 5000;
    let (green, yellow): (fn(_) -> _, fn(_) -> _) =
        (|[r, g, b]: [i32; 3]| g > r + 80 && g > b + 80, |[r, g, b]: [i32; 3]| r.min(g) > b + 80);
    let alarm: fn(_) -> _ = |pixel| pixel == [160, 20, 20];

    wait_for("the first world", || shows(green));
    // As an editor saves: to another name, and then over the file.
    folder.write("world.new", world("yellow"));
    std::fs::rename(folder.path("world.new"), folder.path("world.holo")).unwrap();
    wait_for("the edit", || shows(yellow) && !shows(green));
    assert!(!shows(alarm));

    folder.write("world.holo", world("lime") + " object Flag { @colth }");
    wait_for("the error over the old world", || shows(alarm) && shows(yellow));
    assert!(!shows(green));
    assert!(folder.read("errors").contains("did you mean `@cloth`?"));

    xdotool("mousemove 420 250 click 1");
    wait_for("the old world to answer a click", || shows(|[r, g, b]| r.min(b) > g + 80));
    folder.write("world.holo", world("lime"));
    wait_for("the mended world", || shows(green) && !shows(alarm));

    xdotool("search --name holoscript windowfocus --sync");
    xdotool("key Escape");
    wait_for("the window to close", || view.0.try_wait().unwrap().is_some());
    assert!(view.0.wait().unwrap().success());
}

#[test]
fn with_no_display_it_points_to_shot() {
    let folder = Folder::with_world("cube {}");
    let ended = finish(
        folder.command("view world.holo").env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY"),
    );
    assert!(ended.status == 2 && ended.stderr.contains("holoscript shot"), "{ended:#?}");
}
