// The finished picture: the layers put together, and sprites over them.

fn surfaces(place: vec2f) -> vec4f {
    return textureSampleLevel(first_layer, clamped, place, 0.0);
}

fn brightness(pixel: vec2i) -> f32 {
    let color = textureLoad(first_layer, clamp(pixel, vec2i(0), vec2i(i32(scene.right.w), i32(scene.up.w)) - 1), 0);
    return color.g + color.a;
}

// Blurs along an edge and not across it, which smooths its steps (after Lottes's FXAA).
fn smoothed(in: Screen) -> vec4f {
    let pixel = vec2i(in.position.xy);
    let slope = vec2f(brightness(pixel + vec2i(1, 0)) - brightness(pixel - vec2i(1, 0)), brightness(pixel + vec2i(0, 1)) - brightness(pixel - vec2i(0, 1)));
    var color = textureLoad(first_layer, pixel, 0);
    // A loop, since a software driver runs both sides of an `if`.
    for (var steep = dot(slope, slope) > 0.008; steep; steep = false) {
        let across = normalize(slope);
        let size = vec2f(scene.right.w, scene.up.w);
        let step = (vec2f(-across.y, across.x) * 0.7 + across * 0.28) / size;
        color = (surfaces(in.place + step) + surfaces(in.place - step)) * 0.5;
    }
    return color;
}

// The sun, the moon and the stars, which need every pixel.
fn lights(ray: vec3f) -> vec3f {
    let sun = smoothstep(0.99978, 0.99988, dot(ray, scene.sun.xyz));
    let moon = smoothstep(0.9998, 0.99986, dot(ray, scene.key.xyz)) * step(scene.sun.y, -0.03);
    let spot = ray.xz / (1.0 + abs(ray.y)) * 150.0;
    let chance = hash(floor(spot));
    let star = smoothstep(0.955, 1.0, chance) * smoothstep(0.16, 0.02, length(fract(spot) - 0.2 - 0.6 * fract(chance * vec2f(91.0, 377.0))));
    return vec3f(1.0, 0.95, 0.8) * sun + vec3f(0.85, 0.9, 1.0) * (moon + star) * scene.zenith.w;
}

@fragment
fn composed(in: Screen) -> @location(0) vec4f {
    let near = smoothed(in);
    let heavens = textureSampleLevel(second_layer, clamped, in.place, 0.0);
    let storm = textureSampleLevel(third_layer, clamped, in.place, 0.0);
    var far = heavens.rgb;
    for (var is_open = heavens.a > 0.05; is_open; is_open = false) {
        far = min(far + lights(ray_through(in.place)) * heavens.a * heavens.a, vec3f(1.0));
    }
    let behind = near.rgb + far * (1.0 - near.a);
    return vec4f(storm.rgb + behind * (1.0 - storm.a), 1.0);
}

struct Speck {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(linear) place: vec2f,
    @location(1) @interpolate(flat) color: vec4f,
}

// One that is thinner than a pixel is drawn a pixel wide, and fainter to match.
@vertex
fn facing(@builtin(vertex_index) index: u32, @location(0) place: vec4f, @location(1) streak: vec4f, @location(2) color: vec4f) -> Speck {
    let corner = vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0 - 1.0;
    let half_picture = vec2f(scene.right.w, scene.up.w) * 0.5;
    let middle = scene.clip * vec4f(place.xyz, 1.0);
    let end = scene.clip * vec4f(place.xyz + streak.xyz, 1.0);
    let run = (end.xy / max(end.w, 0.3 * middle.w) - middle.xy / middle.w) * half_picture + vec2f(0.0, 1e-3);
    let radius = 0.5 * place.w * half_picture.y / (length(scene.up.xyz) * middle.w);
    let drawn = max(radius, 0.9);
    let along = normalize(run);
    let offset = (run + along * drawn) * corner.y + vec2f(along.y, -along.x) * drawn * corner.x;
    return Speck(vec4f(middle.xy + offset / half_picture * middle.w, middle.zw), corner, color * radius / drawn);
}

@fragment
fn sprite(in: Speck) -> @location(0) vec4f {
    let left = max(1.0 - dot(in.place, in.place), 0.0);
    return in.color * min(left * left * 1.6, 1.0);
}
