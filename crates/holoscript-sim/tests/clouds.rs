//! The density field of clouds.

use holoscript_sim::clouds::CloudField;

const SIDE: usize = CloudField::SIDE;

#[test]
fn a_field_follows_its_seed() {
    assert!(CloudField::new(1) == CloudField::new(1));
    assert!(CloudField::new(1) != CloudField::new(2));
}

#[test]
fn a_field_is_as_smooth_across_its_faces_as_inside() {
    let field = CloudField::new(3);
    let density = field.density();
    for stride in [1, SIDE, SIDE * SIDE] {
        let mut jumps = [0_u32; SIDE];
        for (cell, value) in density.iter().enumerate() {
            let layer = cell / stride % SIDE;
            let next = cell - layer * stride + (layer + 1) % SIDE * stride;
            jumps[layer] += u32::from(value.abs_diff(density[next]));
        }
        assert!(Some(&jumps[SIDE - 1]) <= jumps[..SIDE - 1].iter().max(), "{stride}: {jumps:?}");
    }
}

#[test]
fn a_threshold_hides_the_wanted_share_of_the_sky() {
    for seed in 0..4 {
        let field = CloudField::new(seed);
        let mut last = f32::INFINITY;
        for wanted in (0..=20).map(|step| step as f32 / 20.0) {
            let cover = field.cover(wanted);
            let is_cloud = |cell: usize| f32::from(field.density()[cell]) / 255.0 > cover.threshold;
            let columns =
                (0..SIDE * SIDE).map(|column| column / SIDE * SIDE * SIDE + column % SIDE);
            let hidden =
                columns.filter(|foot| (0..SIDE).any(|y| is_cloud(foot + y * SIDE))).count();
            assert_eq!(cover.coverage, hidden as f32 / (SIDE * SIDE) as f32, "{wanted}");
            assert!((cover.coverage - wanted).abs() < 0.02 && cover.threshold < last, "{cover:?}");
            last = cover.threshold;
        }
        assert_eq!(
            [f32::NAN, -1.0, 7.0].map(|wanted| field.cover(wanted).coverage),
            [0.0, 0.0, 1.0]
        );
    }
}
