//! Cloth in wind, under its pins and among obstacles.

mod machines;
mod odd;

use holoscript_sim::cloth::{
    Cloth, ClothSettings, Manual, Obstacle, Pins, Pose, Shape, Surroundings,
};
use holoscript_sim::{HeightField, Width};
use proptest::prelude::*;

const TICK: f32 = 1.0 / 60.0;

fn cloth(settings: ClothSettings) -> Cloth {
    Cloth::new(&settings, Width::best())
}

fn flag(side: usize) -> Cloth {
    cloth(ClothSettings { vertices: [side, side], ..Default::default() })
}

fn wind(wind: [f32; 3]) -> Surroundings<'static> {
    Surroundings { wind, ..Default::default() }
}

fn run(cloth: &mut Cloth, seconds: f32, surroundings: &Surroundings) {
    for _ in 0..(seconds / TICK).round() as usize {
        cloth.step(TICK, surroundings);
    }
}

fn distance(a: [f32; 3], b: [f32; 3]) -> f32 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum::<f32>().sqrt()
}

/// The mean speed of the vertices over two seconds.
fn liveliness(cloth: &mut Cloth, surroundings: &Surroundings) -> f32 {
    let mut travelled = 0.0;
    for _ in 0..120 {
        let before: Vec<_> = cloth.positions().collect();
        cloth.step(TICK, surroundings);
        let moves = cloth.positions().zip(&before).map(|(now, &then)| distance(now, then));
        travelled += moves.sum::<f32>() / before.len() as f32;
    }
    travelled / 2.0
}

/// A loose square sheet, lying level with its middle at the node.
fn sheet(side: f32, height: f64) -> (Cloth, Surroundings<'static>) {
    let settings = ClothSettings {
        size: [side, side],
        vertices: [20, 20],
        pivot: [0.5, 0.5],
        pins: Pins::NONE,
        drag: 0.0,
        damping: 0.0,
        ..Default::default()
    };
    let pose = Pose { origin: [0.0, height, 0.0], rotation: [1.0, 0.0, 0.0, 1.0] };
    (cloth(settings), Surroundings { pose, ..Default::default() })
}

#[test]
fn a_flag_streams_downwind_and_flutters_in_a_breeze_from_any_side() {
    for air in
        [[3.0, 0.0, 0.0], [-3.0, 0.0, 0.0], [0.0, 0.0, 4.0], [-6.0, 0.0, 0.0], [3.0, 0.0, -4.0]]
    {
        let mut flag = flag(32);
        run(&mut flag, 4.0, &wind(air));
        let [x, y, z] = flag.centre();
        let downwind = (x * air[0] + z * air[2]) / distance(air, [0.0; 3]);
        assert!(downwind > 0.6 && y > 0.25, "{air:?}: centre at {:?}", flag.centre());
        assert!(liveliness(&mut flag, &wind(air)) > 0.3, "{air:?}");
    }
}

#[test]
fn a_flag_hangs_still_until_the_wind_returns() {
    for (side, stiffness) in [(8, 0.5), (16, 0.0), (16, 1.0), (32, 0.5)] {
        let mut flag =
            cloth(ClothSettings { vertices: [side, side], stiffness, ..Default::default() });
        run(&mut flag, 6.0, &wind([0.0; 3]));
        assert!(liveliness(&mut flag, &wind([0.0; 3])) < 0.1, "{side}, {stiffness}");
        run(&mut flag, 6.0, &wind([0.0; 3]));
        let [x, y, z] = flag.centre();
        assert!(
            libm::hypotf(x, z) < 0.25 && y < 0.15,
            "{side}, {stiffness}: centre at {:?}",
            flag.centre()
        );
        let substeps = flag.substeps();
        assert_eq!(liveliness(&mut flag, &wind([0.0; 3])), 0.0);
        assert_eq!(flag.substeps(), substeps);
        assert!(flag.max_stretch() < 0.1, "{side}, {stiffness}: {}", flag.max_stretch());
        run(&mut flag, 3.0, &wind([4.0, 0.0, 0.0]));
        assert!(flag.centre()[0] > 0.6, "{side}, {stiffness}");
    }
}

#[test]
fn a_flag_moves_more_in_more_wind() {
    let speeds = [0.5, 1.5, 3.0, 6.0, 12.0].map(|speed| {
        let (mut flag, air) = (flag(24), wind([speed, 0.0, 0.3 * speed]));
        run(&mut flag, 5.0, &air);
        liveliness(&mut flag, &air)
    });
    assert!(speeds.windows(2).all(|pair| pair[1] > 1.2 * pair[0]), "{speeds:?}");
}

#[test]
fn a_flag_stretches_under_a_tenth_in_any_gale() {
    for air in [[70.0, 0.0, 0.0], [-70.0, 0.0, 0.0], [0.0, 0.0, 70.0], [400.0, 0.0, 300.0]] {
        let mut flag = flag(32);
        for tick in 0..120 {
            flag.step(TICK, &wind(air));
            assert!(flag.max_stretch() < 0.1, "{air:?}, tick {tick}: {}", flag.max_stretch());
        }
        assert!(distance(flag.centre(), [0.0, 0.5, 0.0]) > 0.65, "{air:?} crumpled the flag");
    }
}

#[test]
fn max_stretch_is_that_of_the_longest_thread() {
    let mut flag =
        cloth(ClothSettings { vertices: [11, 21], size: [1.0, 2.0], ..Default::default() });
    run(&mut flag, 1.0, &wind([8.0, 0.0, 2.0]));
    let at: Vec<_> = flag.positions().collect();
    let across =
        at.chunks(11).flat_map(|row| row.windows(2)).map(|ends| distance(ends[0], ends[1]));
    let up = at.iter().zip(&at[11..]).map(|(&a, &b)| distance(a, b));
    let longest = across.chain(up).fold(0.0, f32::max);
    assert!(longest > 0.1 && (flag.max_stretch() - (longest / 0.1 - 1.0)).abs() < 1e-4);
    let mean = [0, 1, 2].map(|axis| at.iter().map(|point| point[axis]).sum::<f32>() / 231.0);
    assert!(distance(mean, flag.centre()) < 1e-4);
}

#[test]
fn the_length_of_a_step_hardly_matters() {
    let centres = [1.0 / 1000.0, 1.0 / 120.0, 1.0 / 30.0, 1.0].map(|dt: f32| {
        let mut flag = flag(16);
        for _ in 0..(3.0 / dt).round() as usize {
            flag.step(dt, &wind([0.0, 0.0, 5.0]));
        }
        flag.centre()
    });
    assert!(centres.iter().all(|&centre| distance(centre, centres[0]) < 0.1), "{centres:?}");
}

#[test]
fn exactly_the_pinned_vertices_stay_put() {
    let cases: [(Pins, &[usize]); 4] = [
        (Pins::TOP, &[6, 7, 8]),
        (Pins::RIGHT | Pins::BOTTOM, &[0, 1, 2, 5, 8]),
        (Pins::TOP_LEFT | Pins::TOP_RIGHT, &[6, 8]),
        (Pins::BOTTOM_LEFT | Pins::BOTTOM_RIGHT, &[0, 2]),
    ];
    for (pins, expected) in cases {
        let mut cloth = cloth(ClothSettings { vertices: [3, 3], pins, ..Default::default() });
        let start: Vec<_> = cloth.positions().collect();
        run(&mut cloth, 1.0, &wind([1.0, 0.0, 5.0]));
        let still = cloth.positions().enumerate().filter(|&(index, at)| at == start[index]);
        assert_eq!(still.map(|(index, _)| index).collect::<Vec<_>>(), expected, "{pins:?}");
    }
}

#[test]
fn a_flag_trails_behind_a_moving_node_as_it_would_in_wind() {
    let (mut carried, mut blown) = (flag(16), flag(16));
    for tick in 0..180 {
        let pose = Pose::at([1e6, 0.0, 1e6 + 6.0 * f64::from(tick) / 60.0]);
        carried.step(TICK, &Surroundings { pose, ..Default::default() });
        blown.step(TICK, &wind([0.0, 0.0, -6.0]));
    }
    assert!(distance(carried.centre(), blown.centre()) < 0.1, "{:?}", carried.centre());
}

#[test]
fn pins_turn_with_the_node_and_the_rest_lags_behind() {
    let mut curtain =
        cloth(ClothSettings { pins: Pins::TOP, vertices: [12, 12], ..Default::default() });
    let mut surroundings = Surroundings::default();
    for tick in 0..=6 {
        let (sine, cosine) = libm::sincosf(tick as f32 / 6.0 * std::f32::consts::FRAC_PI_8);
        surroundings.pose.rotation = [0.0, sine, 0.0, cosine];
        curtain.step(TICK, &surroundings);
    }
    let corners = |curtain: &Cloth| [143, 11].map(|index| curtain.positions().nth(index).unwrap());
    let [pin, hem] = corners(&curtain);
    assert!(distance(pin, [1.0607, 1.0, -1.0607]) < 1e-3, "{pin:?}");
    assert!(hem[2] > -0.6, "{hem:?}");
    run(&mut curtain, 8.0, &surroundings);
    assert!(distance(corners(&curtain)[1], [pin[0], 0.0, pin[2]]) < 0.1);
}

#[test]
fn a_flag_that_is_teleported_arrives_as_it_left() {
    let (mut moved, mut stayed) = (flag(12), flag(12));
    let air = wind([4.0, 0.0, 1.0]);
    run(&mut moved, 1.0, &air);
    run(&mut moved, 1.0, &Surroundings { pose: Pose::at([1e6, -1e6, 50.0]), ..air });
    run(&mut stayed, 2.0, &air);
    assert!(moved.positions().eq(stayed.positions()));
}

#[test]
fn a_loose_sheet_falls_freely_in_a_vacuum_and_slowly_in_air() {
    let (mut sheet, surroundings) = sheet(1.0, 0.0);
    run(&mut sheet, 5.0, &surroundings);
    assert!((sheet.centre()[1] / (-0.5 * 9.81 * 25.0) - 1.0).abs() < 0.02, "{:?}", sheet.centre());

    let mut blown =
        cloth(ClothSettings { pins: Pins::NONE, vertices: [8, 8], ..Default::default() });
    run(&mut blown, 60.0, &wind([20.0, 0.0, 0.0]));
    let [x, y, _] = blown.centre();
    assert!(x > 600.0 && (-400.0..-30.0).contains(&y), "{x}, {y}");
    assert!(blown.max_stretch() < 0.1);
}

#[test]
fn a_sheet_drapes_over_every_shape_without_entering_it() {
    type Depth = fn([f32; 3]) -> f32;
    let shapes: [(Shape, Depth); 4] = [
        (Shape::Sphere { radius: 0.5 }, |at| 0.5 - distance(at, [0.0; 3])),
        (Shape::Box { half_size: [0.4, 0.5, 0.3] }, |[x, y, z]| {
            (0.4 - x.abs()).min(0.5 - y.abs()).min(0.3 - z.abs())
        }),
        (Shape::Capsule { radius: 0.4, half_height: 0.1 }, |at| {
            0.4 - distance(at, [0.0, at[1].clamp(-0.1, 0.1), 0.0])
        }),
        (Shape::Cylinder { radius: 0.4, half_height: 0.5 }, |[x, y, z]| {
            (0.4 - libm::hypotf(x, z)).min(0.5 - y.abs())
        }),
    ];
    for (shape, depth) in shapes {
        let (mut sheet, surroundings) = sheet(1.6, 0.6);
        let obstacles = [Obstacle { friction: 1.0, ..Obstacle::new(shape, Pose::default()) }];
        for _ in 0..90 {
            sheet.step(TICK, &Surroundings { obstacles: &obstacles, ..surroundings });
            assert!(sheet.positions().all(|[x, y, z]| depth([x, y + 0.6, z]) < 0.0), "{shape:?}");
        }
        let heights = || sheet.positions().map(|at| at[1] + 0.6);
        assert!((0.5..0.6).contains(&heights().fold(f32::MIN, f32::max)), "{shape:?} dropped it");
        assert!(heights().fold(f32::MAX, f32::min) < 0.1, "{shape:?} holds it flat");
    }
}

#[test]
fn a_fast_sheet_does_not_pass_through_a_floor_of_no_thickness() {
    let (mut sheet, surroundings) = sheet(1.0, 100.0);
    let floor = [Obstacle::new(Shape::Box { half_size: [50.0, 0.0, 50.0] }, Pose::default())];
    run(&mut sheet, 6.0, &Surroundings { obstacles: &floor, ..surroundings });
    assert!(sheet.positions().all(|at| (0.0..0.2).contains(&(at[1] + 100.0))));
}

#[test]
fn a_sheet_slides_down_a_slope_as_coulomb_says() {
    let heights = [25.0, -25.0, 25.0, -25.0];
    let ramp = Shape::HeightField(HeightField::new(&heights, 2, [100.0; 2]).unwrap());
    let angle = libm::atanf(0.5);
    let (sine, cosine) = libm::sincosf(angle);
    let (half_sine, half_cosine) = libm::sincosf(-0.5 * angle);
    let tilted = Pose { rotation: [0.0, 0.0, half_sine, half_cosine], ..Pose::default() };
    let slab = Obstacle::new(Shape::Box { half_size: [50.0, 0.0, 50.0] }, tilted);
    for slope in [Obstacle::new(ramp, Pose::default()), slab] {
        for friction in [0.0, 0.3, 0.7] {
            let (mut sheet, surroundings) = sheet(1.0, 0.3);
            let surroundings =
                Surroundings { obstacles: &[Obstacle { friction, ..slope }], ..surroundings };
            let [a, b, c] = [(); 3].map(|()| {
                run(&mut sheet, 1.0, &surroundings);
                sheet.centre()[0] / cosine
            });
            let expected = (9.81 * (sine - friction * cosine)).max(0.0);
            assert!((a - 2.0 * b + c - expected).abs() < 0.15, "{friction}: {a}, {b}, {c}");
        }
    }
}

#[test]
fn a_moving_floor_carries_a_sheet_along() {
    let (mut sheet, surroundings) = sheet(1.0, 0.05);
    for tick in 1..=120 {
        let pose = Pose::at([f64::from(tick) / 60.0, -1.0, 0.0]);
        let floor = Obstacle::new(Shape::Box { half_size: [5.0, 1.0, 5.0] }, pose);
        let obstacles = &[Obstacle { velocity: [1.0, 0.0, 0.0], ..floor }];
        sheet.step(TICK, &Surroundings { obstacles, ..surroundings });
    }
    assert!((1.7..2.0).contains(&sheet.centre()[0]), "{:?}", sheet.centre());
}

#[test]
fn a_curtain_tears_when_its_weight_passes_its_strength() {
    // Each metre of the top edge holds 0.2 kg / 1.5 m · 9.81 m/s² = 1.3 N, and twice that on the drop.
    for (strength, tears) in [(0.7, true), (4.0, false)] {
        let settings =
            ClothSettings { pins: Pins::TOP, tear_strength: Some(strength), ..Default::default() };
        let mut curtain = cloth(settings);
        run(&mut curtain, 3.0, &wind([0.0; 3]));
        assert_eq!(curtain.broken_threads() > 0, tears, "{strength} N/m");
        assert_eq!(curtain.centre()[1] < 0.0, tears, "{strength} N/m");
        assert_eq!((0..31).any(|row| !curtain.has_square(15, row)), tears);
    }
}

#[test]
fn a_flag_far_from_tearing_is_the_same_as_one_that_cannot_tear() {
    let mut weak = cloth(ClothSettings {
        vertices: [16, 16],
        tear_strength: Some(100.0),
        ..Default::default()
    });
    let mut strong = flag(16);
    for flag in [&mut weak, &mut strong] {
        run(flag, 2.0, &wind([5.0, 0.0, 0.0]));
    }
    assert_eq!(machines::digest(&weak), machines::digest(&strong));
    run(&mut weak, 2.0, &wind([60.0, 0.0, 0.0]));
    assert!(weak.broken_threads() > 0 && weak.centre()[0] > 2.0);
    assert_ne!(machines::digest(&weak), machines::digest(&strong));
}

#[test]
fn every_machine_gets_the_same_bits() {
    let heights = [0.0, 0.3, 0.1, 0.2];
    let shapes = [
        Shape::Sphere { radius: 0.3 },
        Shape::Cylinder { radius: 0.35, half_height: 0.1 },
        Shape::HeightField(HeightField::new(&heights, 2, [4.0; 2]).unwrap()),
    ];
    let obstacles = shapes.map(|shape| Obstacle::new(shape, Pose::at([0.7, 0.0, 0.3])));
    machines::assert_same_bits_on_all(|width| {
        [([131, 127], 1, None), ([13, 9], 60, None), ([20, 20], 30, Some(5.0))].map(
            |(vertices, ticks, tear_strength)| {
                let mut flag = Cloth::new(
                    &ClothSettings { vertices, tear_strength, ..Default::default() },
                    width,
                );
                for tick in 0..ticks {
                    let pose = Pose {
                        origin: [0.0, 0.0, 0.01 * f64::from(tick)],
                        rotation: [0.0, 0.01 * tick as f32, 0.0, 1.0],
                    };
                    flag.step(
                        TICK,
                        &Surroundings { pose, obstacles: &obstacles, ..wind([5.0, 0.0, 7.0]) },
                    );
                }
                (flag.centre().map(f32::to_bits), flag)
            },
        )
    });
}

/// Textbook XPBD on a list of links, for a 1 m square pinned along its left edge.
fn plain_xpbd(
    [columns, rows]: [usize; 2],
    manual: Manual,
    gravity: [f32; 3],
    ticks: u32,
) -> Vec<[f32; 3]> {
    let spacing = [1.0 / (columns - 1) as f32, 1.0 / (rows - 1) as f32];
    let flat = |index: usize| {
        [(index % columns) as f32 * spacing[0], (index / columns) as f32 * spacing[1], 0.0]
    };
    let mut links = Vec::new();
    for (across, up, class) in [(1, 0, 0), (0, 1, 0), (1, 1, 1), (1, -1, 1), (2, 0, 2), (0, 2, 2)] {
        for (colour, a) in (0..2).flat_map(|colour| (0..columns * rows).map(move |a| (colour, a))) {
            let (column, row) = (a % columns, a / columns);
            let stripe = column.checked_div(across).unwrap_or_else(|| row / up as usize);
            let far_row = row.checked_add_signed(up).filter(|&row| row < rows);
            if let Some(far_row) =
                far_row.filter(|_| stripe % 2 == colour && column + across < columns)
            {
                links.push((a, far_row * columns + column + across, manual.compliance[class]));
            }
        }
    }
    let h = TICK / manual.substeps as f32;
    let weight = |index: usize| f32::from(!index.is_multiple_of(columns));
    let mut now: Vec<_> = (0..columns * rows).map(flat).collect();
    let mut before = now.clone();
    for _ in 0..ticks * manual.substeps {
        for (index, (now, before)) in now.iter_mut().zip(&mut before).enumerate() {
            let next = [0, 1, 2]
                .map(|k| now[k] + weight(index) * (now[k] - before[k] + gravity[k] * h * h));
            *before = std::mem::replace(now, next);
        }
        for &(a, b, compliance) in links.iter().filter(|link| weight(link.0) + weight(link.1) > 0.0)
        {
            let excess = 1.0 - distance(flat(a), flat(b)) / distance(now[a], now[b]);
            let multiplier = excess / (weight(a) + weight(b) + compliance / (h * h));
            let pull = [0, 1, 2].map(|k| (now[b][k] - now[a][k]) * multiplier);
            now[a] = [0, 1, 2].map(|k| now[a][k] + weight(a) * pull[k]);
            now[b] = [0, 1, 2].map(|k| now[b][k] - weight(b) * pull[k]);
        }
    }
    now
}

#[test]
fn the_packed_solver_agrees_with_plain_xpbd() {
    let (manual, gravity) =
        (Manual { substeps: 4, compliance: [0.0, 1e-6, 1e-4] }, [9.0, -3.0, 5.0]);
    for vertices in [[2, 2], [7, 5], [16, 16], [33, 29], [75, 64]] {
        let mut cloth = cloth(ClothSettings {
            size: [1.0; 2],
            vertices,
            drag: 0.0,
            damping: 0.0,
            manual: Some(manual),
            ..Default::default()
        });
        run(&mut cloth, 8.0 * TICK, &Surroundings { gravity, ..Default::default() });
        let apart = cloth.positions().zip(plain_xpbd(vertices, manual, gravity, 8));
        let worst = apart.map(|(ours, plain)| distance(ours, plain)).fold(0.0, f32::max);
        assert!(worst < 1e-4, "{vertices:?}: {worst} m apart");
    }
}

proptest! {
    #![proptest_config(odd::cases(300))]

    #[test]
    fn odd_values_leave_a_finite_cloth(
        [width, height, mass, stiffness, damping, drag, radius, friction] in [(); 8].map(|()| odd::number()),
        vertices in [0_usize..10, 0_usize..20],
        pins in prop::sample::select(vec![Pins::NONE, Pins::LEFT, Pins::TOP_LEFT, Pins::LEFT | Pins::RIGHT]),
        tear_strength in prop::option::of(odd::number()),
        steps in prop::collection::vec([(); 6].map(|()| odd::number()), 3),
    ) {
        let mut cloth = cloth(ClothSettings { size: [width, height], vertices, pins, mass, stiffness, damping, drag, tear_strength, ..Default::default() });
        for [dt, wind, gravity, place, turn, speed] in steps {
            let shapes = [Shape::Sphere { radius }, Shape::Cylinder { radius, half_height: 0.0 }];
            let obstacles = shapes.map(|shape| Obstacle { shape, pose: Pose::default(), velocity: [speed; 3], friction });
            cloth.step(0.1 * dt, &Surroundings {
                pose: Pose { origin: [place.into(); 3], rotation: [turn, 0.0, turn, 1.0] },
                gravity: [0.0, -gravity, 0.0],
                wind: [wind, 0.0, -wind],
                obstacles: &obstacles,
            });
            prop_assert!(cloth.positions().chain([cloth.centre()]).flatten().all(f32::is_finite));
            prop_assert!(cloth.max_stretch().is_finite());
        }
    }
}
