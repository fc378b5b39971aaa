//! Cloth, liquid, particle and erosion solvers for HoloScript.
