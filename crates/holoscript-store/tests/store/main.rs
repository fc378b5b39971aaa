//! Saves, through the crate's public interface.

#[expect(clippy::disallowed_methods, reason = "these tests damage files")]
mod files;
mod format;
mod merging;
mod replicas;

use holoscript_store::{Digest, Field, Key, Relief, Save, Written};
use holoscript_weather::{Change, Clock, Kind, Roll, Settings, Sky};

fn key(path: &str) -> Key {
    Key { path: path.into(), digest: Digest::of(path) }
}

fn seconds(count: i64) -> Clock {
    Clock::SECOND * count
}

/// A save with one key of state.
fn state(name: &str, at: i64, json: &str) -> Save {
    let (mut save, written) = (Save::default(), Written { at: seconds(at), json: json.into() });
    save.add_value(key("World/Chest"), Field::State(name.into()), &written);
    save
}

/// A save with one terrain, whose samples are noise that does not compress.
fn eroded(simulated: i64, samples: u64, seed: u64) -> Save {
    let roll = Roll::new(seed, "rise");
    let rise = (0..samples).map(|index| (roll.bits(index) >> 40) as f32 / 1e7).collect();
    let mut save = Save::default();
    save.add_relief(key("World/Hills"), &Relief { simulated: seconds(simulated), rise });
    save
}

fn forced(changes: impl IntoIterator<Item = (Clock, Change)>) -> Save {
    let (mut sky, mut save) = (Sky::new(Settings::default()), Save::default());
    for (at, change) in changes {
        sky.force(at, change).unwrap();
    }
    save.add_sky(&key("World"), &sky, |_| true);
    save
}

fn merged<'a>(saves: impl IntoIterator<Item = &'a Save>) -> Save {
    let mut all = Save::default();
    saves.into_iter().for_each(|save| all.merge(save));
    all
}

/// A seeded source of choices.
struct Dice(Roll, u64);

impl Dice {
    fn new(seed: u64) -> Self {
        Self(Roll::new(seed, "dice"), 0)
    }

    fn below(&mut self, count: u64) -> u64 {
        self.1 += 1;
        self.0.bits(self.1) % count
    }

    /// Something that a peer might do. The ranges are small, so that ties are common.
    fn edit(&mut self, samples: u64) -> Save {
        let (at, choice) = (self.below(12) as i64, self.below(3));
        match self.below(5) {
            0 => state(["gold", "open", "owner"][choice as usize], at, &self.below(4).to_string()),
            1 => eroded(at, samples, choice),
            2 => forced([(seconds(at), Change::Set { kind: Kind::ALL[choice as usize] })]),
            3 => forced([(seconds(at), Change::Temperature { temperature: choice as f64 / 3.0 })]),
            _ => {
                let mut save = Save::default();
                save.advance(Digest::of(&choice.to_string()), seconds(at));
                save
            }
        }
    }
}
