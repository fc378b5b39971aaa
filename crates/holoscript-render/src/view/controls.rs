//! What the mouse and the keys do.

use egui::{Key, PointerButton, Sense, Ui};
use glam::{DQuat, DVec2, DVec3};

use holoscript_scene::{Data, Value, lifecycle};

use holoscript_weather::Kind;

use super::Host;

use crate::{Camera, frame_strike, frame_world, next_strike, pick};

/// Each control, as the panel lists it.
pub(super) const HELP: [(&str, &str); 11] = [
    ("drag, wheel", "orbit, zoom"),
    ("right drag", "look around"),
    ("W A S D, Q E", "fly; Shift is faster"),
    ("F", "frame the world"),
    ("click", "send on_click"),
    ("Space, .", "pause, one tick"),
    ("- =", "slower, faster"),
    ("Left, Right", "10 s back, 10 s on"),
    ("1 to 7, N", "force a kind, next strike"),
    ("H", "hide this panel"),
    ("Esc", "quit"),
];

/// The slowest and the fastest that the world can be asked to run.
pub(super) const SPEEDS: std::ops::RangeInclusive<f64> = 0.0625..=64.0;
/// Radians for each point that the pointer moves.
const TURN: f64 = 0.006;

pub(super) struct Controls {
    pub(super) camera: Camera,
    pub(super) is_paused: bool,
    pub(super) speed: f64,
    pub(super) shows_panel: bool,
    pub(super) wants_to_quit: bool,
    /// World time over wall time, and frames a second, both smoothed.
    pub(super) pace: f64,
    pub(super) frame_rate: f64,
    aspect: f64,
}

/// Turns a vector about Y and toward or away from it, never quite reaching it.
fn swung(vector: DVec3, by: DVec2) -> DVec3 {
    let pitch = vector.normalize_or(DVec3::Z).y.asin();
    let axis = vector.cross(DVec3::Y).normalize_or(DVec3::X);
    DQuat::from_rotation_y(-by.x)
        * DQuat::from_axis_angle(axis, (pitch + by.y).clamp(-1.55, 1.55) - pitch)
        * vector
}

impl Controls {
    pub(super) fn new(camera: Camera) -> Self {
        Self {
            camera,
            is_paused: false,
            speed: 1.0,
            shows_panel: true,
            wants_to_quit: false,
            pace: 1.0,
            frame_rate: 0.0,
            aspect: 1.0,
        }
    }

    /// Takes in a frame that simulated so many seconds, and took so many.
    pub(super) fn measure(&mut self, simulated: f64, elapsed: f64) {
        let weight = (2.0 * elapsed).min(1.0);
        self.pace += (simulated / elapsed - self.pace) * weight;
        self.frame_rate += (1.0 / elapsed - self.frame_rate) * weight;
    }

    pub(super) fn step(&mut self, host: &mut dyn Host) {
        self.is_paused = true;
        host.tick();
    }

    pub(super) fn force(&mut self, host: &mut dyn Host, kind: Kind) {
        host.emit(
            None,
            "weather_set_immediate",
            &Data::Map([("type", Value::from(kind.name()))].into_iter().collect()).into(),
        );
        host.tick();
    }

    /// Holds the world at the next ground bolt, and looks at it.
    pub(super) fn go_to_strike(&mut self, host: &mut dyn Host) {
        if let Some((clock, foot)) = next_strike(host.world()) {
            host.jump(clock);
            (self.camera, self.is_paused) = (frame_strike(host.world(), foot, self.aspect), true);
        }
    }

    /// Acts on the input of a frame that took `elapsed` seconds.
    pub(super) fn steer(&mut self, ui: &mut Ui, host: &mut dyn Host, elapsed: f64) {
        let area = ui.max_rect();
        let pointer = ui.interact(area, ui.scope_id().with("world"), Sense::click_and_drag());
        self.aspect = f64::from(area.aspect_ratio());
        let (Camera { eye, target, .. }, dragged) = (
            self.camera,
            DVec2::new(pointer.drag_delta().x.into(), pointer.drag_delta().y.into()) * TURN,
        );
        if pointer.dragged_by(PointerButton::Primary) {
            self.camera.eye = target + swung(eye - target, dragged);
        } else if pointer.dragged() {
            self.camera.target = eye + swung(target - eye, dragged * DVec2::new(0.5, -0.5));
        }
        if pointer.hovered() {
            let zoom = (-0.003 * f64::from(ui.input(|input| input.smooth_scroll_delta.y))).exp();
            self.camera.eye = self.camera.target
                + ((self.camera.eye - self.camera.target) * zoom).clamp_length(0.1, 1e6);
        }
        if let Some(place) = pointer.interact_pointer_pos().filter(|_| pointer.clicked()) {
            let place =
                DVec2::new((place.x / area.width()).into(), (place.y / area.height()).into());
            pick(host.world(), &self.camera, place, self.aspect)
                .into_iter()
                .for_each(|node| host.emit(Some(node), lifecycle::CLICK, &Value::default()));
        }
        if !ui.ctx().egui_wants_keyboard_input() {
            self.fly(ui, elapsed);
            self.press(ui, host);
        }
    }

    fn fly(&mut self, ui: &Ui, elapsed: f64) {
        let [right, _, forward] = self.camera.axes();
        let ways = [
            (Key::W, forward),
            (Key::S, -forward),
            (Key::D, right),
            (Key::A, -right),
            (Key::E, DVec3::Y),
            (Key::Q, DVec3::NEG_Y),
        ];
        let (way, is_fast) = ui.input(|input| {
            (
                ways.iter().filter(|way| input.key_down(way.0)).map(|way| way.1).sum::<DVec3>(),
                input.modifiers.shift,
            )
        });
        let stride = way
            * self.camera.eye.distance(self.camera.target).max(2.0)
            * elapsed.min(0.25)
            * if is_fast { 2.0 } else { 0.5 };
        (self.camera.eye, self.camera.target) =
            (self.camera.eye + stride, self.camera.target + stride);
    }

    fn press(&mut self, ui: &Ui, host: &mut dyn Host) {
        const DIGITS: [Key; 7] =
            [Key::Num1, Key::Num2, Key::Num3, Key::Num4, Key::Num5, Key::Num6, Key::Num7];
        let pressed = |event: &egui::Event| {
            if let egui::Event::Key { key, pressed: true, .. } = event { Some(*key) } else { None }
        };
        let leap = holoscript_weather::Clock::SECOND * 10;
        for key in ui.input(|input| input.events.iter().filter_map(pressed).collect::<Vec<_>>()) {
            let clock = host.world().clock();
            match key {
                Key::Space => self.is_paused = !self.is_paused,
                Key::Period => self.step(host),
                Key::Minus => self.speed = (self.speed / 2.0).max(*SPEEDS.start()),
                Key::Equals | Key::Plus => self.speed = (self.speed * 2.0).min(*SPEEDS.end()),
                Key::ArrowLeft => host.jump(clock - leap.min(clock)),
                Key::ArrowRight => host.jump(clock + leap),
                Key::N => self.go_to_strike(host),
                Key::F => self.camera = frame_world(host.world(), None, self.aspect),
                Key::H => self.shows_panel = !self.shows_panel,
                Key::Escape => self.wants_to_quit = true,
                key => DIGITS
                    .iter()
                    .zip(Kind::ALL)
                    .filter(|pair| *pair.0 == key)
                    .for_each(|(_, kind)| self.force(host, kind)),
            }
        }
    }
}
