//! The HoloScript sky as a pure function of seed and clock.
