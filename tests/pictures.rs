//! What pictures must show, on whatever driver the machine has.

use holoscript::glam::DVec3;
use holoscript::render::{Camera, frame_strike};
use holoscript::{Clock, Options};

use crate::harness::{Folder, example, finish, start_with};

const SIZE: [usize; 2] = [480, 270];

struct Picture(Vec<[u8; 3]>);

impl Picture {
    fn read(folder: &Folder, name: &str) -> Self {
        let bytes = std::io::Cursor::new(std::fs::read(folder.path(name)).unwrap());
        let mut pixels = vec![0; SIZE[0] * SIZE[1] * 3];
        png::Decoder::new(bytes).read_info().unwrap().next_frame(&mut pixels).unwrap();
        Self(pixels.as_chunks().0.to_vec())
    }

    #[track_caller]
    fn of(world: &str, flags: &str) -> Self {
        let folder = Folder::with_world(world);
        let ended =
            folder.run(&format!("shot world.holo -o a.png --size {}x{} {flags}", SIZE[0], SIZE[1]));
        assert_eq!(ended.status, 0, "{ended:#?}");
        Self::read(&folder, "a.png")
    }

    fn brightness(&self) -> f64 {
        self.0.as_flattened().iter().map(|&part| f64::from(part)).sum::<f64>()
            / (3 * self.0.len()) as f64
    }

    /// The pixels in which one channel is well above the other two.
    fn count(&self, channel: usize) -> usize {
        self.0
            .iter()
            .filter(|pixel| {
                (0..3).all(|other| {
                    other == channel || pixel[channel] > pixel[other].saturating_add(60)
                })
            })
            .count()
    }

    /// The greatest that the darkest channel is within a few pixels of a point of the world.
    fn whitest_near(&self, camera: &Camera, point: DVec3) -> u8 {
        let place = camera.project(point, SIZE[0] as f64 / SIZE[1] as f64).unwrap();
        let [x, y] = [0, 1].map(|axis| (place[axis] * SIZE[axis] as f64) as usize);
        let near =
            (y - 3..=y + 1).flat_map(|row| &self.0[row * SIZE[0] + x - 3..=row * SIZE[0] + x + 3]);
        near.map(|pixel| pixel.iter().copied().min().unwrap()).max().unwrap()
    }
}

fn numbers(vector: DVec3) -> String {
    format!("{},{},{}", vector.x, vector.y, vector.z)
}

#[test]
fn a_strike_is_brighter_than_the_second_before_and_is_where_the_schedule_puts_it() {
    let source = example("island-storm.holo");
    for seed in [7, 1, 2] {
        let strike = Folder::with_world(&source)
            .run(&format!("sky world.holo --json --seed {seed}"))
            .json(0)["next_strike"]
            .clone();
        let (clock, foot) = (
            strike["brightest_at"].as_f64().unwrap(),
            DVec3::from([0, 1, 2].map(|axis| strike["position"][axis].as_f64().unwrap())),
        );
        let world = start_with(
            &source,
            Options { start: Clock::from_seconds(clock), seed: Some(seed), ..Options::default() },
        );
        let camera = frame_strike(&world, foot, SIZE[0] as f64 / SIZE[1] as f64);
        let chosen = Picture::of(&source, &format!("--seed {seed} --at next-strike"));
        assert!(chosen.whitest_near(&camera, foot) > 220, "seed {seed}");

        let placed = format!(
            "--seed {seed} --camera {} --look-at {}",
            numbers(camera.eye),
            numbers(camera.target)
        );
        let [struck, before] = [clock, clock - 1.0]
            .map(|clock| Picture::of(&source, &format!("{placed} --at {clock}")));
        let camera = Camera::new(camera.eye, camera.target);
        assert!(struck.brightness() > before.brightness() + 5.0, "seed {seed}");
        let [with, without] = [struck, before].map(|picture| picture.whitest_near(&camera, foot));
        assert!(with > 220 && without < 190, "seed {seed}: {with} and {without}");
    }
}

fn red_cube(weather: &str, distance: f64) -> Picture {
    let cube = format!(
        "object {{ color: red, position: [0, 0, -{distance}], scale: {} }}",
        distance / 4.0
    );
    Picture::of(
        &format!("@weather {{ auto_cycle: false, {weather} }} {cube}"),
        "--camera 0,0,0 --look-at 0,0,-1",
    )
}

#[test]
fn night_is_darker_than_noon() {
    assert!(
        red_cube("start_time: 0", 10.0).brightness()
            < red_cube("start_time: 12", 10.0).brightness() / 3.0
    );
}

#[test]
fn fog_hides_a_far_object_and_not_a_near_one() {
    assert!(red_cube("type: clear", 800.0).count(0) > 3000);
    assert_eq!(red_cube("type: fog", 800.0).count(0), 0);
    assert!(red_cube("type: fog", 5.0).count(0) > 3000);
}

#[test]
fn each_kind_has_its_own_look() {
    let pictures = holoscript::weather::Kind::NAMES
        .map(|kind| (kind, red_cube(&format!("type: {kind}"), 10.0)));
    for (index, (kind, picture)) in pictures.iter().enumerate() {
        for (other, earlier) in &pictures[..index] {
            let pairs = picture.0.as_flattened().iter().zip(earlier.0.as_flattened());
            let difference = pairs.map(|(a, b)| f64::from(a.abs_diff(*b))).sum::<f64>()
                / (3 * picture.0.len()) as f64;
            assert!(difference > 5.0, "{kind} and {other} differ by {difference}");
        }
    }
}

#[test]
fn wet_ground_is_darker_and_things_cast_shadows() {
    let ground = |keys: &str, more: &str, flags: &str| {
        let world = format!(
            "@weather {{ auto_cycle: false, day_length_seconds: 0, {keys} }} plane {{ scale: 100, color: gray }} {more}"
        );
        Picture::of(&world, &format!("--camera 0,4,0.5 --look-at 0,0,0 {flags}")).brightness()
    };
    assert!(ground("type: rain", "", "--at 200") < ground("type: rain", "", "") - 10.0);
    assert!(
        ground("latitude: 0", "cube { position: [0, 8, 0], scale: [9, 1, 9] }", "")
            < ground("latitude: 0", "", "") - 20.0
    );
}

#[test]
fn the_same_call_gives_the_same_picture() {
    let take = || Picture::of(&example("island-storm.holo"), "--at next-strike --duration 0.5");
    assert!(take().0 == take().0);
}

#[test]
fn the_default_camera_finds_things_of_any_size_anywhere() {
    for place in ["scale: 0.5", "scale: 300", "position: [1e6, 50, -1e6]"] {
        assert!(
            Picture::of(&format!("sphere {{ color: lime, {place} }}"), "").count(1) > 1000,
            "{place}"
        );
    }
    let two = "sphere A { color: red } sphere B { color: lime, position: [500, 0, 0] }";
    let of_b = Picture::of(two, "--look-at B");
    assert!(of_b.count(1) > 1000 && of_b.count(0) == 0);
}

#[test]
fn a_series_is_numbered_and_moves() {
    let folder = Folder::with_world("sphere { @physics, color: red }");
    let ended = folder.run("shot world.holo -o out/fall.png --size 480x270 --frames 3 --fps 1");
    assert_eq!(ended.status, 0, "{ended:#?}");
    let [first, last] = ["out/fall-0001.png", "out/fall-0003.png"]
        .map(|name| Picture::read(&folder, name).count(0));
    assert!(first > 1000 && last == 0);
}

#[test]
fn a_world_with_no_storm_has_no_strike_to_show() {
    let ended = Folder::with_world("@weather { auto_cycle: false }")
        .run("shot world.holo -o a.png --at next-strike");
    assert!(ended.status == 1 && ended.stderr.contains("no lightning"), "{ended:#?}");
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_driver_it_says_what_to_install_and_the_rest_still_works() {
    let folder = Folder::with_world("cube {}");
    let run = |arguments| {
        finish(
            folder
                .command(arguments)
                .env("VK_ICD_FILENAMES", "none.json")
                .env("VK_DRIVER_FILES", "none.json"),
        )
    };
    let ended = run("shot world.holo -o a.png");
    assert!(ended.status == 2 && ended.stderr.contains("mesa-vulkan-drivers"), "{ended:#?}");
    assert_eq!(run("run world.holo").status, 0);
}

#[test]
fn the_tutorial_ends_in_a_photographed_storm() {
    let (folder, page) = (
        Folder::new(),
        std::fs::read_to_string(crate::harness::repository().join("docs/tutorial.md")).unwrap(),
    );
    for (language, block) in
        page.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'))
    {
        if language == "holo" {
            folder.write("world.holo", block);
        }
        let commands = block
            .lines()
            .filter(|_| language == "sh")
            .filter_map(|line| line.split(" #").next()?.strip_prefix("holoscript "));
        for command in commands.filter(|command| {
            !["view ", "--live", "--watch"].iter().any(|endless| command.contains(endless))
        }) {
            let ended = folder.run(command);
            assert_eq!(ended.status, 0, "holoscript {command}: {ended:#?}");
        }
    }
    assert!(!crate::harness::files_in(&folder.path(""), "png").is_empty());
}
