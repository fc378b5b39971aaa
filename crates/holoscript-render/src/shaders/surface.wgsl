// Meshes: solid things, land, water and bolts.

struct Placed {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) mark: f32,
    @location(3) place: vec4f,
    @location(4) turn: vec4f,
    @location(5) scale: vec4f,
    @location(6) color: vec4f,
    @location(7) glow: vec4f,
}

struct Point {
    @builtin(position) position: vec4f,
    @location(0) place: vec4f,  // w: height in its mesh
    @location(1) normal: vec4f, // w: the vertex's mark
    @location(2) @interpolate(flat) color: vec4f,
    @location(3) @interpolate(flat) glow: vec4f,
    @location(4) @interpolate(flat) finish: vec2f, // roughness, wetness
}

fn turned(turn: vec4f, vector: vec3f) -> vec3f {
    return vector + 2.0 * cross(turn.xyz, cross(turn.xyz, vector) + turn.w * vector);
}

fn place_of(in: Placed) -> vec3f {
    return in.place.xyz + turned(in.turn, in.position * in.scale.xyz);
}

fn point(in: Placed, place: vec3f) -> Point {
    let normal = turned(in.turn, in.normal * in.scale.yzx * in.scale.zxy + in.normal * 1e-12);
    return Point(scene.clip * vec4f(place, 1.0), vec4f(place, in.position.y), vec4f(normal, in.mark), in.color, in.glow, vec2f(in.scale.w, in.place.w));
}

@vertex
fn placed(in: Placed) -> Point {
    return point(in, place_of(in));
}

// Land under the sea is lifted to its surface, and drawn as water of that depth.
@vertex
fn flooded(in: Placed) -> Point {
    return point(in, place_of(in) - vec3f(0.0, min(in.position.y, 0.0) * in.glow.y, 0.0));
}

@vertex
fn from_the_sun(in: Placed) -> @builtin(position) vec4f {
    return scene.shadow * vec4f(place_of(in), 1.0);
}

// The share of the key light that reaches a place.
fn sunlit(place: vec3f, normal: vec3f) -> f32 {
    let seen = (scene.shadow * vec4f(place + (normal * 1.8 + scene.key.xyz * 1.5) * scene.key.w, 1.0)).xyz;
    let lit = textureSampleCompareLevel(depths, nearer, seen.xy * vec2f(0.5, -0.5) + 0.5, seen.z);
    return max(lit, smoothstep(0.9, 1.0, max(abs(seen.x), abs(seen.y))));
}

// A highlight that is wider and dimmer on a rough surface (GGX, without the masking term).
fn highlight(normal: vec3f, toward: vec3f, ray: vec3f, roughness: f32) -> f32 {
    let width = roughness * roughness * roughness * roughness + 0.0004;
    let facing = max(dot(normal, normalize(toward - ray)), 0.0);
    let spread = facing * facing * (width - 1.0) + 1.0;
    return min(0.25 * width / (spread * spread), 150.0);
}

fn grazing(normal: vec3f, ray: vec3f) -> f32 {
    let edge = 1.0 - abs(dot(normal, ray));
    return edge * edge * edge * edge * edge;
}

// Wet ground darkens and shines, and snow lies on what faces up.
fn lit(place: vec3f, normal: vec3f, ray: vec3f, dry: vec3f, finish: vec2f, metallic: f32) -> vec3f {
    let snow = scene.ambient.w * smoothstep(0.55, 0.85, normal.y);
    let wet = finish.y * (1.0 - snow) * (0.55 + 0.45 * max(normal.y, 0.0));
    let albedo = mix(dry * (1.0 - 0.5 * wet), vec3f(0.85, 0.88, 0.92), snow);
    let roughness = mix(finish.x, finish.x * 0.3, wet);
    let metal = max(metallic, 0.0);
    let diffuse = albedo * (1.0 - 0.7 * metal);
    let mirror = mix(vec3f(0.04), albedo, metal);
    let facing = dot(normal, scene.key.xyz);
    let through = max(-facing, 0.0) * max(-metallic, 0.0) * 0.45;
    let key = scene.key_color.rgb * sunlit(place, normal * sign(facing));
    var light = diffuse * scene.ambient.rgb * (0.72 + 0.28 * normal.y);
    light += key * (diffuse * through + max(facing, 0.0) * (diffuse + mirror * highlight(normal, scene.key.xyz, ray, roughness))) * 0.52;
    let gloss = (1.0 - roughness) * (1.0 - roughness);
    let bounce = reflect(ray, normal);
    light += sky(bounce) * (0.65 + 0.35 * clamp(bounce.y * 4.0, -1.0, 1.0)) * (mirror * (0.3 + 0.7 * gloss) + gloss * grazing(normal, ray) * 0.7);
    for (var index = 0; index < i32(scene.counts.z); index++) {
        let lamp = scene.lamps[index];
        let distance = length(lamp.place.xyz - place);
        let toward = (lamp.place.xyz - place) / max(distance, 1e-3);
        let left = max(1.0 - distance / lamp.place.w, 0.0);
        light += lamp.color.rgb * left * left * 0.6 * max(dot(normal, toward), 0.0) * (diffuse + mirror * highlight(normal, toward, ray, roughness));
    }
    return light;
}

// Every surface has two sides.
fn toward_eye(in: Point) -> vec3f {
    let flat = cross(dpdx(in.place.xyz), dpdy(in.place.xyz));
    return normalize(in.normal.xyz) * select(1.0, -1.0, dot(flat, in.normal.xyz) * dot(flat, in.place.xyz) > 0.0);
}

@fragment
fn solid(in: Point) -> @location(0) vec4f {
    let distance = length(in.place.xyz);
    let ray = in.place.xyz / distance;
    let light = lit(in.place.xyz, toward_eye(in), ray, in.color.rgb, in.finish, in.glow.w) + in.glow.rgb;
    return vec4f(fogged(light, ray, distance), 1.0) * in.color.a;
}

// The slope of one train of waves, which fades before it gets smaller than a pixel.
fn wave(place: vec2f, across: vec2f, span: f32, blur: f32) -> vec2f {
    let phase = dot(place, across) / span + scene.eye.w * 1.25 * inverseSqrt(span);
    let saw = abs(fract(phase) - 0.5) * 4.0 - 1.0;
    return across * saw * (1.5 - 0.5 * saw * saw) * max(1.0 - 4.0 * blur / span, 0.0);
}

const DEEP_SEA = vec3f(0.008, 0.045, 0.075);

fn water(place: vec3f, level: vec3f, ray: vec3f, body: vec3f, size: f32) -> vec3f {
    let blur = length(dpdy(place.xz)) / size;
    var at = (place.xz + scene.eye.xz) / size;
    let swell = noise(at / 61.0);
    at += 55.0 * vec2f(swell, noise(at / 83.0 + 7.0));
    var slope = wave(at, vec2f(0.96, 0.28), 47.0, blur) + wave(at, vec2f(-0.42, 0.91), 23.0, blur);
    at += 1.7 * slope;
    slope += wave(at, vec2f(0.62, -0.78), 9.7, blur) + wave(at, vec2f(0.1, 0.99), 3.9, blur);
    slope *= (0.15 + 0.9 * swell) * min(0.012 * scene.key_color.w + 0.02 * min(scene.key_color.w, 1.0), 0.06);
    let normal = normalize(level - vec3f(slope.x, 0.0, slope.y));
    let bounce = reflect(ray, normal);
    let own = body * (scene.ambient.rgb + scene.key_color.rgb * 0.5 * max(dot(normal, scene.key.xyz), 0.0));
    let glint = scene.key_color.rgb * highlight(normal, scene.key.xyz, ray, 0.22 + min(blur * 0.01, 0.14)) * 0.04 * scene.sun.w;
    return mix(own, sky(vec3f(bounce.x, abs(bounce.y) + 0.08, bounce.z)), 0.03 + 0.75 * grazing(normal, ray)) + glint;
}

// The sea has no colour of its own. A liquid is paler on its crests.
@fragment
fn liquid(in: Point) -> @location(0) vec4f {
    let distance = length(in.place.xyz);
    let ray = in.place.xyz / distance;
    let is_sea = in.color.a == 0.0;
    let body = select(mix(in.color.rgb, in.glow.rgb, clamp(in.normal.w, 0.0, 1.0)), DEEP_SEA, is_sea);
    let light = water(in.place.xyz, toward_eye(in), ray, body, select(0.04, 1.0, is_sea));
    return vec4f(fogged(light, ray, distance), 1.0) * select(in.color.a, 1.0, is_sea);
}

// color: is sandy, is alpine, the length of a side. glow: the highest point, has a sea.
@fragment
fn land(in: Point) -> @location(0) vec4f {
    let distance = length(in.place.xyz);
    let ray = in.place.xyz / distance;
    let normal = normalize(in.normal.xyz);
    let at = (in.place.xz + scene.eye.xz) / in.color.z;
    let patches = noise(at * 37.0) * 0.6 + noise(at * 170.0) * 0.4;
    let height = in.place.w / in.glow.x;
    let level = height + (patches - 0.5) * 0.22;
    let rock = mix(vec3f(0.15, 0.13, 0.11), vec3f(0.27, 0.24, 0.2), patches);
    var albedo = mix(vec3f(0.05, 0.13, 0.03), vec3f(0.17, 0.24, 0.06), clamp(patches * 0.9 + level * 0.5 - 0.15, 0.0, 1.0));
    albedo = mix(albedo, rock, max(smoothstep(0.87, 0.74, normal.y + (patches - 0.5) * 0.1), smoothstep(0.75, 1.05, level + 0.3 * in.color.y) * 0.8));
    albedo = mix(albedo, vec3f(0.85, 0.88, 0.92), in.color.y * smoothstep(0.68, 0.76, level) * smoothstep(0.55, 0.75, normal.y));
    let sand = vec3f(0.62, 0.5, 0.3) * (0.9 + 0.2 * patches);
    albedo = mix(albedo, sand, max(in.color.x, in.glow.y * smoothstep(0.045, 0.02, height + (patches - 0.5) * 0.02)));
    // Channels show bare earth, and silt is pale.
    albedo = mix(albedo, vec3f(0.13, 0.075, 0.04), smoothstep(0.08, 0.35, -in.normal.w) * 0.85);
    albedo = mix(albedo, sand * 0.7, smoothstep(0.1, 0.45, in.normal.w) * 0.75);
    let ashore = lit(in.place.xyz, normal, ray, albedo, vec2f(1.0, in.finish.y * 0.6), 0.0);
    let shallows = mix(DEEP_SEA, vec3f(0.06, 0.3, 0.3), smoothstep(-0.07, 0.0, height) * smoothstep(-0.07, 0.0, height));
    let foam = smoothstep(-0.008, 0.0, height) * patches;
    let afloat = water(in.place.xyz, vec3f(0.0, 1.0, 0.0), ray, shallows + 0.7 * foam, 1.0);
    return vec4f(fogged(select(ashore, afloat, height * in.glow.y < 0.0), ray, distance), 1.0);
}

// A bolt fades as it goes up into the cloud.
@fragment
fn bolt(in: Point) -> @location(0) vec4f {
    return vec4f(in.color.rgb, 1.0) * in.color.a * (1.0 - 0.75 * smoothstep(0.0, 220.0, in.place.y - scene.front.y));
}
