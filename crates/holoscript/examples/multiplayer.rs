//! A server, a client and a late joiner share one world. Only bytes pass between them, so the same calls
//! work over any transport.
//!
//! Run it with `cargo run --example multiplayer`.

use std::error::Error;

use holoscript::saves::Peer;
use holoscript::store::{Save, Version};
use holoscript::traits::{erosion::Erosion, weather::Weather};
use holoscript::{Clock, NoImports, Options, Value, World};
use serde_json::json;

const SOURCE: &str = r#"
world Valley {
  @weather { seed: 7, auto_cycle: false }
  object Hills { @terrain { resolution: 64 } @erosion }
  object Chest {
    @persistent
    state { gold: 100 }
    on_loot(theft) { state.gold -= theft.gold }
  }
}"#;

type Machine = (World, Peer);

/// One round trip: `to` says how much it has seen, and `from` answers with the rest.
fn pull((world, to): &mut Machine, from: &mut Machine) -> Result<(), Box<dyn Error>> {
    let request = to.version().to_bytes();
    from.1.record(&from.0);
    let answer = from.1.updates(&Version::from_bytes(&request)?);
    to.apply(world, &answer)?;
    Ok(())
}

/// What a player sees.
fn view((world, _): &Machine) -> Option<String> {
    let (hills, chest) = (world.find("Hills")?, world.find("Chest")?);
    let sky = world.read(chest, |weather: &Weather| *weather.blackboard());
    let rises = world.get::<Erosion>(hills)?.solver()?.height_change();
    let silt = rises.into_iter().fold(0.0, f32::max);
    let (clock, kind, gold) =
        (world.clock(), sky.kind.name(), world.state(chest).get("gold")?.clone());
    Some(format!(
        "{clock}  {kind}, wind {:.3} m/s, {gold} gold, {silt:.3} m of silt",
        sky.wind_speed
    ))
}

fn main() -> Result<(), Box<dyn Error>> {
    let engine = holoscript::engine();
    let scene = engine.check("valley.holo", SOURCE, &NoImports).scene;
    // The clock is the host's to set: here it travels beside the snapshot.
    let join = |(world, server): &Machine| {
        let options = Options { start: world.clock(), ..Options::default() };
        Peer::join(&engine, scene.clone(), options, &server.snapshot())
    };
    let play = |machines: &mut [&mut Machine], seconds| {
        machines.iter_mut().for_each(|(world, _)| world.advance(Clock::SECOND * seconds));
    };

    let mut server = Peer::start(&engine, scene.clone(), Options::default(), Save::default());
    let mut client = join(&server)?;

    // The server calls up a storm while the client robs the chest.
    server.0.emit("weather_set", &Value::from(&json!({ "type": "storm" })));
    client.0.emit("loot", &Value::from(&json!({ "gold": 30 })));
    for _ in 0..30 {
        play(&mut [&mut server, &mut client], 1);
        pull(&mut server, &mut client)?;
        pull(&mut client, &mut server)?;
    }

    let late = join(&server)?;
    for (name, machine) in [("server", &server), ("client", &client), ("late joiner", &late)] {
        println!("{name:12} {}", view(machine).ok_or("the world lacks its objects")?);
    }
    Ok(())
}
