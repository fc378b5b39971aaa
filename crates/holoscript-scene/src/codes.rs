//! The mistakes that the checker finds.

holoscript_syntax::codes! {
    /// A trait's name is a near miss of a simulated trait: one edit or swap away, or two from eight
    /// letters up.
    ///
    /// ```holo
    /// object Flag { @colth }
    /// ```
    MISSPELT_TRAIT = Error "misspelt-trait";

    /// A trait is neither simulated here nor known from another runtime. It stays in the scene graph,
    /// and does nothing. Define it with `trait @name { }`, or import the file that does.
    ///
    /// ```holo
    /// object Lamp { @flickering_wildly }
    /// ```
    UNKNOWN_TRAIT = Warning "unknown-trait";

    /// A key of a simulated trait, a field of a blackboard or a key of a built-in event's data is a
    /// near miss of a real one.
    ///
    /// ```holo
    /// @weather { wind_sped: 4 }
    /// ```
    MISSPELT_KEY = Error "misspelt-key";

    /// A simulated trait, a blackboard or a built-in event has no such key, and none like it.
    /// `holoscript traits NAME` lists what there is.
    ///
    /// ```holo
    /// @weather { rainbows: true }
    /// ```
    UNKNOWN_KEY = Warning "unknown-key";

    /// A key that has no default was left out.
    ///
    /// ```holo
    /// @weather { schedule: [{ at: 10min }] }
    /// ```
    MISSING_KEY = Error "missing-key";

    /// A value is of the wrong type, or has a unit that measures something else.
    ///
    /// ```holo
    /// @weather { start_time: "noon" }
    /// ```
    WRONG_TYPE = Error "wrong-type";

    /// A number lies outside what its key allows.
    ///
    /// ```holo
    /// @weather { storm_chance: 22 }
    /// ```
    OUT_OF_RANGE = Error "out-of-range";

    /// A word is not one of its key's choices.
    ///
    /// ```holo
    /// @weather { initial_weather: "strom" }
    /// ```
    UNKNOWN_CHOICE = Error "unknown-choice";

    /// A choice that other runtimes have, and this one lacks. The message says what happens instead.
    ///
    /// ```holo
    /// object Jelly { @physics { type: "soft" } }
    /// ```
    FOREIGN_CHOICE = Warning "foreign-choice";

    /// Keys that are each in range cannot hold together.
    ///
    /// ```holo
    /// @weather { cycle_min_duration: 10min, cycle_max_duration: 5min }
    /// ```
    CONFLICT = Error "conflict";

    /// A node's key, a key of `state`, a shape, a kind of block, an event or a name in code is a near miss
    /// of a known one. These are open sets, so it may be meant.
    ///
    /// ```holo
    /// object Crate { postion: [0, 1, 0] }
    /// ```
    NEAR_MISS = Warning "near-miss";

    /// Something stands where `key: value` was probably meant, or has a value that this runtime cannot
    /// use, such as one that is only known once the world runs. It is kept as data, and has no effect.
    ///
    /// ```holo
    /// object Crate { position [0, 1, 0] }
    /// ```
    NO_EFFECT = Warning "no-effect";

    /// A key is given twice, or two siblings, templates or functions have one name. The later key,
    /// template or function wins; the later sibling gets its index after its name.
    ///
    /// ```holo
    /// object Crate { mass: 1, mass: 2 }
    /// ```
    DUPLICATE = Warning "duplicate";

    /// A scope has two hubs of one kind. A hub serves the nearest `world` or `zone` around it,
    /// wherever inside that it is written. Put the second in a `zone` of its own.
    ///
    /// ```holo
    /// world Valley {
    ///   @weather
    ///   object Controller { @weather }
    /// }
    /// ```
    SECOND_HUB = Error "second-hub";

    /// A trait cannot work without a hub, and none is in scope.
    ///
    /// ```holo
    /// object Hill { @erosion }
    /// ```
    MISSING_HUB = Error "missing-hub";

    /// A key or a handler depends on a blackboard that no hub in scope writes, so it sees only the
    /// defaults.
    ///
    /// ```holo
    /// object Flag { @cloth { wind_sensitivity: 2 } }
    /// ```
    NO_HUB = Warning "no-hub";

    /// Only its own hub may write a blackboard. To change the weather, send its hub an event such as
    /// `weather_set`.
    ///
    /// ```holo
    /// @weather
    /// object Wizard { on_click { weather.precipitation = 1 } }
    /// ```
    FOREIGN_WRITE = Error "foreign-write";

    /// A trait's code reads a blackboard that the trait has not declared with `reads`, or `reads`
    /// names a blackboard that no hub writes.
    ///
    /// ```holo
    /// trait @shivers { on_update(dt) { log(weather.temperature) } }
    /// ```
    UNDECLARED_READ = Error "undeclared-read";

    /// Something would run before a hub that it reads, and so see the last tick's values: its
    /// priority is above the hub's, or hubs read one another in a cycle.
    ///
    /// ```holo
    /// trait @eager { reads weather; priority: 2000 }
    /// ```
    ORDER = Error "order";

    /// A trait's definition has no name, takes the name of another trait or blackboard, or holds
    /// something other than keys, `config`, `state`, `reads`, `writes`, `priority`, handlers and
    /// functions.
    ///
    /// ```holo
    /// trait @cloth { }
    /// ```
    BAD_DEFINITION = Error "bad-definition";

    /// `using` names no template or material of this file or its imports.
    ///
    /// ```holo
    /// object Box using "Crate" { }
    /// ```
    UNKNOWN_TEMPLATE = Error "unknown-template";

    /// A template uses itself, or a file imports itself, directly or through others.
    ///
    /// ```holo
    /// template Doll { object Inner using Doll { } }
    /// ```
    CYCLE = Error "cycle";

    /// An imported `.holo` file cannot be read, or does not define a name that is asked of it. Paths
    /// are relative to the file that imports.
    ///
    /// ```holo
    /// import "./no-such-file.holo"
    /// ```
    MISSING_IMPORT = Error "missing-import";

    /// Only `.holo` files can be imported. Any other import is passed over.
    ///
    /// ```holo
    /// import { Vec3 } from "holoscript/math"
    /// ```
    FOREIGN_IMPORT = Warning "foreign-import";

    /// Code uses a name that this runtime does not have. The handler fails only if it gets there.
    ///
    /// ```holo
    /// object Bell { on_click { play_audio("ding.ogg") } }
    /// ```
    UNKNOWN_NAME = Warning "unknown-name";
}
