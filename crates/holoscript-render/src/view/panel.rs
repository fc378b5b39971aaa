//! The panel over the world: its clock, its blackboards, its log, and what is wrong with it.

use egui::{Align2, Color32, Context, Grid, RichText, Slider, Ui};
use holoscript_scene::{Data, Value};
use holoscript_traits::weather::Weather;
use holoscript_weather::{Clock, Kind};

use super::Host;
use super::controls::{Controls, HELP, SPEEDS};
use crate::frame::weather_node;

/// The blackboards, and the lines of the log, that are shown.
const MOST_SHOWN: usize = 8;
const ALARM: Color32 = Color32::from_rgb(160, 20, 20);

fn brief(value: &Value) -> String {
    match &value.data {
        Data::Number(number) => format!(
            "{:.*}",
            if number.value.abs() < 100.0 && number.value.fract() != 0.0 { 2 } else { 0 },
            number.value
        ),
        Data::List(list) => list.iter().take(4).map(brief).collect::<Vec<_>>().join(", "),
        Data::Text(text) => text.chars().take(40).collect(),
        _ => value.to_string().chars().take(40).collect(),
    }
}

fn table(
    ui: &mut Ui,
    name: &str,
    rows: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>,
) {
    Grid::new(name).spacing([12.0, 1.0]).min_row_height(14.0).show(ui, |ui| {
        for (left, right) in rows {
            ui.label(left.into());
            ui.label(RichText::new(right).strong());
            ui.end_row();
        }
    });
}

pub(super) fn show(context: &Context, controls: &mut Controls, host: &mut dyn Host) {
    if let Some(problem) = host.problem() {
        egui::Area::new(egui::Id::unique("problem"))
            .anchor(Align2::CENTER_BOTTOM, [0.0, -12.0])
            .show(context, |ui| {
                egui::Frame::new().fill(ALARM).inner_margin(10.0).corner_radius(4.0).show(
                    ui,
                    |ui| {
                        ui.set_width(0.8 * context.content_rect().width());
                        ui.label(RichText::new(problem).monospace().color(Color32::WHITE));
                    },
                );
            });
    }
    if controls.shows_panel {
        egui::Window::new("World")
            .default_pos([8.0, 8.0])
            .default_size([250.0, 640.0])
            .resizable(false)
            .show(context, |ui| {
                clock(ui, controls, host);
                egui::ScrollArea::vertical()
                    .max_height(context.content_rect().height() - 220.0)
                    .show(ui, |ui| details(ui, host));
            });
    }
}

fn clock(ui: &mut Ui, controls: &mut Controls, host: &mut dyn Host) {
    let now = host.world().clock();
    ui.label(format!(
        "{}   {:.2} × real time   {:.0} fps",
        Clock::from_seconds(now.seconds().floor()),
        controls.pace,
        controls.frame_rate
    ));
    ui.horizontal(|ui| {
        ui.toggle_value(&mut controls.is_paused, "Pause");
        if ui.button("Step").clicked() {
            controls.step(host);
        }
        if ui.button("Next strike").clicked() {
            controls.go_to_strike(host);
        }
    });
    ui.add(
        Slider::new(&mut controls.speed, SPEEDS).logarithmic(true).max_decimals(2).text("speed"),
    );
    // The slider spans the day that the clock is in.
    let world = host.world();
    let sky = weather_node(world).and_then(|node| {
        world.read(node, |weather: &Weather| {
            Some((weather.sky()?.settings().day_length_seconds, weather.blackboard().kind))
        })
    });
    let day = sky.map(|sky| sky.0).filter(|day| *day > 0.0).unwrap_or(1200.0);
    let (dawn, mut seconds) = ((now.seconds() / day).floor() * day, now.seconds());
    let slider = Slider::new(&mut seconds, dawn..=dawn + day - 1.0)
        .clamping(egui::SliderClamping::Never)
        .fixed_decimals(0)
        .text("clock");
    if ui.add(slider).changed() {
        host.jump(Clock::from_seconds(seconds.clamp(0.0, 1e10)));
    }
    if let Some((_, current)) = sky {
        ui.horizontal_wrapped(|ui| {
            for kind in Kind::ALL {
                if ui.selectable_label(kind == current, kind.name()).clicked() {
                    controls.force(host, kind);
                }
            }
        });
    }
}

fn details(ui: &mut Ui, host: &dyn Host) {
    let world = host.world();
    for (index, (scope, name, fields)) in world.blackboards().take(MOST_SHOWN).enumerate() {
        let title = format!("{name} in {}", world.scene().path(scope));
        let rows = fields.iter().map(|(field, entry)| (field.as_str(), brief(&entry.value)));
        egui::CollapsingHeader::new(&title)
            .default_open(index == 0)
            .show(ui, |ui| table(ui, &title, rows));
    }
    if world.log().total() > 0 {
        egui::CollapsingHeader::new("Log").default_open(true).show(ui, |ui| {
            for line in world.log().since(world.log().total().saturating_sub(MOST_SHOWN as u64)) {
                ui.add(egui::Label::new(line.chars().take(200).collect::<String>()).truncate());
            }
        });
    }
    ui.collapsing("Keys", |ui| table(ui, "keys", HELP));
}
