//! Particles from emitters and from the sky.
