//! The tuned kernel against MLS-MPM written plainly, in metres and seconds.

use std::array::from_fn;
use std::collections::BTreeMap;

use holoscript_sim::Width;
use holoscript_sim::liquid::{Parcel, Tank, TankError, TankSettings, Walls};

const SETTINGS: TankSettings = TankSettings {
    cells: [12, 9, 7],
    cell: [0.1, 0.08, 0.12],
    substep: 0.002,
    gravity: [4.0, -9.81, -3.0],
    sound_speed: 12.0,
    viscosity: 0.02,
    mending: 0.0,
    walls: Walls::Stop,
};

struct Particle {
    parcel: Parcel,
    velocity: [f32; 3],
    /// The slope of each part of the velocity along each axis.
    affine: [[f32; 3]; 3],
}

/// The nodes around a place, each with its weight and its offset in metres.
fn stencil(position: [f32; 3]) -> impl Iterator<Item = ([i32; 3], f32, [f32; 3])> {
    (0..27).map(move |n| {
        let step = [n / 9 - 1, n / 3 % 3 - 1, n % 3 - 1];
        let cells: [f32; 3] = from_fn(|a| position[a] / SETTINGS.cell[a]);
        let node: [i32; 3] = from_fn(|a| cells[a].round() as i32 + step[a]);
        let spline = |d: f32| if d < 0.5 { 0.75 - d * d } else { 0.5 * (1.5 - d) * (1.5 - d) };
        let weight = (0..3).map(|a| spline((node[a] as f32 - cells[a]).abs())).product();
        (node, weight, from_fn(|a| (node[a] as f32 - cells[a]) * SETTINGS.cell[a]))
    })
}

fn substep(particles: &mut [Particle]) {
    let TankSettings { cells, cell, substep: dt, gravity, sound_speed, viscosity, .. } = SETTINGS;
    let inertia = cell.map(|side| 4.0 / (side * side));
    let mut grid = BTreeMap::<[i32; 3], ([f32; 3], f32)>::new();
    for Particle { parcel, velocity, affine } in particles.iter() {
        let pressure = sound_speed * sound_speed * parcel.stretch * (1.0 - parcel.stretch).max(0.0);
        for (node, weight, offset) in stencil(parcel.position) {
            let (momentum, mass) = grid.entry(node).or_default();
            *mass += weight * parcel.volume;
            for a in 0..3 {
                let change = (0..3).map(|b| {
                    let stress = viscosity * (affine[a][b] + affine[b][a])
                        - if a == b { pressure } else { 0.0 };
                    (affine[a][b] - dt * inertia[b] * stress) * offset[b]
                });
                momentum[a] += weight * parcel.volume * (velocity[a] + change.sum::<f32>());
            }
        }
    }
    for Particle { parcel, velocity, affine } in particles {
        (*velocity, *affine) = Default::default();
        for (node, weight, offset) in stencil(parcel.position) {
            let (momentum, mass) = grid[&node];
            for a in 0..3 {
                let speed = momentum[a] / mass.max(1e-20) + dt * gravity[a];
                let stopped = if speed < 0.0 { node[a] <= 0 } else { node[a] >= cells[a] as i32 };
                let share = if stopped { 0.0 } else { weight * speed };
                velocity[a] += share;
                (0..3).for_each(|b| affine[a][b] += share * offset[b] * inertia[b]);
            }
        }
        parcel.stretch *= 1.0 + dt * (affine[0][0] + affine[1][1] + affine[2][2]);
        for a in 0..3 {
            let moved = parcel.position[a] + dt * velocity[a];
            parcel.position[a] = moved.clamp(0.0, cells[a] as f32 * cell[a]);
        }
    }
}

/// A bank of liquid, on a lattice that does not match the grid.
fn bank() -> Vec<Parcel> {
    let parcel = |n: u16| Parcel {
        position: [n % 23, n / 299, n / 23 % 13].map(|index| 0.013 + f32::from(index) * 0.047),
        volume: 1e-4,
        stretch: 0.99,
    };
    (0..4_205).map(parcel).collect()
}

#[test]
fn the_kernel_moves_particles_as_the_plain_method_does() {
    let at_rest = |parcel| Particle { parcel, velocity: [0.0; 3], affine: [[0.0; 3]; 3] };
    let mut plain: Vec<_> = bank().into_iter().map(at_rest).collect();
    (0..30).for_each(|_| substep(&mut plain));
    // A tank's substep moves its particles first, with the flow that the last one left.
    let mut tank = Tank::new(&SETTINGS, &bank(), Width::best()).unwrap();
    tank.advance(31);

    let tuned: Vec<_> = tank.positions().collect();
    let near = |a: [f32; 3], b: [f32; 3], within: f32| (0..3).all(|i| (a[i] - b[i]).abs() < within);
    let moved =
        plain.iter().zip(bank()).filter(|(p, q)| !near(p.parcel.position, q.position, 5e-3));
    assert!(moved.count() > 2_000);
    for Particle { parcel, .. } in &plain {
        assert!(tuned.iter().any(|&at| near(at, parcel.position, 2e-5)), "{parcel:?}");
    }
}

#[test]
fn a_tank_refuses_what_it_cannot_simulate() {
    let refusal = |settings, parcels: &[Parcel]| Tank::new(&settings, parcels, Width::best()).err();
    let parcels = bank();
    for (settings, error) in [
        (TankSettings { cells: [4, 0, 4], ..SETTINGS }, TankError::Cells),
        (TankSettings { cells: [usize::MAX; 3], ..SETTINGS }, TankError::Cells),
        (TankSettings { substep: f32::NAN, ..SETTINGS }, TankError::Setting),
        (TankSettings { sound_speed: 30.0, ..SETTINGS }, TankError::Unstable),
        (TankSettings { cells: [2, 2, 2], ..SETTINGS }, TankError::Parcels),
    ] {
        assert_eq!(refusal(settings, &parcels), Some(error));
    }
    assert_eq!(refusal(SETTINGS, &[]), Some(TankError::Parcels));
}
