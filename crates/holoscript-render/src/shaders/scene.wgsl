// What every shader knows of the frame. Places are relative to the camera, and colours are in linear
// light until `shown` makes them what the screen shows.

struct Lamp {
    place: vec4f, // w: range
    color: vec4f,
}

struct Scene {
    clip: mat4x4f,
    shadow: mat4x4f,
    right: vec4f,       // to the picture's right edge at a distance of 1; w: width in pixels
    up: vec4f,          // to its top edge; w: height in pixels
    forward: vec4f,     // w: the near distance
    eye: vec4f,         // in the world, wrapped; w: seconds, wrapped
    sun: vec4f,         // w: how clear the air is
    key: vec4f,         // toward the light that casts shadows; w: metres in a shadow texel
    key_color: vec4f,   // w: wind speed
    zenith: vec4f,      // w: how bright the stars are
    horizon: vec4f,     // w: 1 / visibility
    dusk: vec4f,        // w: haze in a metre
    ambient: vec4f,     // w: lying snow
    cloud_lit: vec4f,   // w: the density above which there is cloud
    cloud_shade: vec4f, // w: light lost in a metre of cloud
    cloud: vec4f,       // the layer's base and thickness, and where the camera is in its tile
    front: vec4f,       // xz: the way the front marches; y: its base
    rays: vec4f,        // xy: the sun in the picture; z: strength; w: decay
    rays_color: vec4f,  // w: samples
    counts: vec4f,      // cloud steps, cloud phase, lamps, 1 / the cloud tile
    lamps: array<Lamp, 8>,
}

@group(0) @binding(0) var<uniform> scene: Scene;
@group(0) @binding(1) var field: texture_3d<f32>;
@group(0) @binding(2) var repeating: sampler;
@group(0) @binding(3) var clamped: sampler;

@group(1) @binding(0) var depths: texture_depth_2d;
@group(1) @binding(1) var first_layer: texture_2d<f32>;
@group(1) @binding(2) var second_layer: texture_2d<f32>;
@group(1) @binding(3) var third_layer: texture_2d<f32>;
@group(1) @binding(4) var nearer: sampler_comparison;

fn shown(light: vec3f) -> vec3f {
    let clean = max(light, vec3f(0.0));
    let eased = clean * (1.0 + 0.06 * clean) * inverseSqrt(clean * clean + 0.6);
    return min(1.138 * sqrt(eased) - 0.138 * eased, vec3f(1.0));
}

fn fog(distance: f32) -> f32 {
    let share = distance * scene.horizon.w;
    return 1.0 - exp(-3.0 * share * share * share - distance * scene.dusk.w);
}

fn hash(place: vec2f) -> f32 {
    var mixed = fract(place.xyx * vec3f(0.1031, 0.1030, 0.0973));
    mixed += dot(mixed, mixed.yzx + 33.33);
    return fract((mixed.x + mixed.y) * mixed.z);
}

// Smooth noise from 0 to 1 that changes about once in each unit.
fn noise(place: vec2f) -> f32 {
    let cell = floor(place);
    let share = smoothstep(vec2f(0.0), vec2f(1.0), place - cell);
    let low = mix(hash(cell), hash(cell + vec2f(1.0, 0.0)), share.x);
    return mix(low, mix(hash(cell + vec2f(0.0, 1.0)), hash(cell + 1.0), share.x), share.y);
}

// The sky in a direction, without sun, stars or cloud.
fn sky(ray: vec3f) -> vec3f {
    let lowness = 1.0 - clamp(ray.y, 0.0, 1.0);
    let band = lowness * lowness * lowness * mix(lowness, lowness * lowness * lowness * lowness * lowness, scene.sun.w);
    let sunward = 0.5 + 0.5 * dot(ray, scene.sun.xyz);
    let glow = band * (0.1 + sunward * sunward * sunward * 1.1) + band * 0.06;
    return mix(scene.zenith.rgb, scene.horizon.rgb, band) + scene.dusk.rgb * glow;
}

fn fogged(light: vec3f, ray: vec3f, distance: f32) -> vec3f {
    return shown(mix(light, sky(vec3f(ray.x, 0.0, ray.z)), fog(distance)));
}

struct Screen {
    @builtin(position) position: vec4f,
    @location(0) place: vec2f, // from (0, 0) at the top left to (1, 1)
}

@vertex
fn whole_screen(@builtin(vertex_index) index: u32) -> Screen {
    let place = vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0;
    return Screen(vec4f(2.0 * place.x - 1.0, 1.0 - 2.0 * place.y, 0.0, 1.0), place);
}

fn ray_through(place: vec2f) -> vec3f {
    return normalize(scene.forward.xyz + scene.right.xyz * (2.0 * place.x - 1.0) + scene.up.xyz * (1.0 - 2.0 * place.y));
}

// For a pixel of a half-size layer: the depth of the nearest surface there, which is 0 if there is none.
fn depth_behind(position: vec2f) -> f32 {
    return textureLoad(depths, min(vec2i(position * 2.0), vec2i(i32(scene.right.w), i32(scene.up.w)) - 1), 0);
}
