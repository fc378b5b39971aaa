// The half-size layers: the sky with its cloud, a storm front, and shafts of sunlight.

// How far the field is above the threshold of cloud, at a place in the layer. Cloud has a flat base
// and narrows toward its top.
fn cloud_at(place: vec3f) -> f32 {
    let height = (place.y - scene.cloud.x) / scene.cloud.y;
    let across = place.xz * scene.counts.w + scene.cloud.zw;
    let broad = textureSampleLevel(field, repeating, vec3f(across.x, height * 0.16, across.y), 0.0).r;
    return broad - scene.cloud_lit.w + 0.2 * (1.0 - scene.sun.w) - 0.01 - 0.2 * height * height - 0.5 * max(0.12 - height, 0.0);
}

// The colour of the cloud along a ray times its cover, and that cover.
fn march(ray: vec3f, jitter: f32, is_hidden: bool) -> vec4f {
    let ends = (scene.cloud.x + vec2f(0.0, scene.cloud.y)) / select(ray.y, 1e-4, abs(ray.y) < 1e-4);
    let enters = max(min(ends.x, ends.y), 0.0);
    let step = (min(max(ends.x, ends.y), enters + 3.0 * scene.cloud.y) - enters) / scene.counts.x;
    let g = scene.counts.y;
    let base = 1.0 + g * g - 2.0 * g * dot(ray, scene.sun.xyz);
    let forward = 0.8 + 0.2 * (1.0 - g * g) * inverseSqrt(base * base * base) * scene.sun.w;
    var sum = vec4f(0.0);
    for (var index = 0.0; index < scene.counts.x && !is_hidden && step > 0.0 && enters < 90000.0 && sum.a < 0.97; index += 1.0) {
        let place = ray * (enters + step * (index + jitter));
        let fine = textureSampleLevel(field, repeating, (place * scene.counts.w + vec3f(scene.cloud.z, 0.0, scene.cloud.w)) * 5.0, 0.0).r;
        let excess = cloud_at(place) + (fine - 0.5) * 0.2;
        let cover = 1.0 - exp(-clamp(excess * 5.0, 0.0, 1.0) * scene.cloud_shade.w * step * 0.5);
        // What is deep in a cloud and low in the layer is in its own shade.
        let shade = clamp(excess * 2.6 + 0.55 - 1.3 * (place.y - scene.cloud.x) / scene.cloud.y + (0.5 - fine) * 0.9, 0.0, 1.0);
        sum += vec4f(mix(scene.cloud_lit.rgb * forward, scene.cloud_shade.rgb, shade), 1.0) * cover * (1.0 - sum.a);
    }
    return sum / max(sum.a, 0.97) * (1.0 - fog(enters * 0.13));
}

// Its alpha is how open the way to the sun is.
@fragment
fn heavens(in: Screen) -> @location(0) vec4f {
    let ray = ray_through(in.place);
    let sunward = max(dot(ray, scene.sun.xyz), 0.0);
    let halo = 0.004 / (1.002 - sunward) + 0.12 * sunward * sunward * sunward * sunward;
    var light = sky(ray) + scene.key_color.rgb * halo * 0.35 * step(-0.03, scene.sun.y) * scene.sun.w;
    let storm = textureLoad(third_layer, vec2i(in.position.xy), 0).a;
    let cloud = march(ray, fract(52.982919 * fract(dot(in.position.xy, vec2f(0.06711056, 0.00583715)))), storm > 0.97);
    light = light * (1.0 - cloud.a) + cloud.rgb;
    // Fog lies in a layer, so it hides the low sky first. Under the horizon is a plain, far floor.
    let veil = 1.0 - exp(-scene.dusk.w * 220.0 / (abs(ray.y) + 0.1) * (1.0 - scene.sun.w));
    let horizon = sky(vec3f(ray.x, 0.0, ray.z));
    light = mix(light, (scene.ambient.rgb + scene.key_color.rgb * 0.5 * scene.key.y) * vec3f(0.2, 0.21, 0.2), smoothstep(0.0, -0.22, ray.y));
    light = mix(light, horizon, veil);
    let open = (1.0 - cloud.a) * (1.0 - storm) * (1.0 - veil) * smoothstep(-0.01, 0.01, ray.y) * step(depth_behind(in.position.xy), 0.0);
    return vec4f(shown(light), open);
}

// Gathers the open sky between each pixel and the sun.
@fragment
fn shafts(in: Screen) -> @location(0) vec4f {
    let step = (scene.rays.xy - in.place) / scene.rays_color.w;
    var place = in.place + step * hash(in.position.xy);
    var weight = 1.0;
    var sum = vec2f(0.0);
    for (var index = 0.0; index < scene.rays_color.w; index += 1.0) {
        weight /= max(scene.rays.w, 0.5);
        sum += vec2f(textureSampleLevel(first_layer, clamped, place, 0.0).a, 1.0) * weight;
        place += step;
    }
    let away = 1.0 - dot(ray_through(in.place), scene.sun.xyz);
    let open = sum.x / sum.y;
    return vec4f(scene.rays_color.rgb, 0.6) * min(open * scene.rays.z * (1.6 - open) * 1.3 / (1.0 + 9.0 * away), 0.8);
}

struct Puff {
    @location(0) position: vec3f,
    @location(3) place: vec4f,
    @location(4) half: vec4f,
    @location(5) lit: vec4f,
    @location(6) shaded: vec4f,
}

// A box seen in its own frame, in which it runs from -1 to 1.
struct Inside {
    @builtin(position) position: vec4f,
    @location(0) far_side: vec4f, // from the eye; w: its distance along the camera's axis
    @location(1) @interpolate(flat) eye: vec4f,  // w: a number of its own
    @location(2) @interpolate(flat) lit: vec4f,  // w: opacity
    @location(3) @interpolate(flat) shaded: vec3f,
}

@vertex
fn boxed(in: Puff) -> Inside {
    return inside(in, 2.0 * in.position);
}

// A block has frayed away before its corners, so an icosahedron holds it in fewer pixels than its box.
@vertex
fn rounded(in: Puff) -> Inside {
    return inside(in, 2.42 * in.position);
}

fn inside(in: Puff, position: vec3f) -> Inside {
    let ahead = scene.front.xz;
    let corner = position * in.half.xyz;
    let place = in.place.xyz + vec3f(ahead.y * corner.x + ahead.x * corner.z, corner.y, ahead.y * corner.z - ahead.x * corner.x);
    let eye = -vec3f(ahead.y * in.place.x - ahead.x * in.place.z, in.place.y, dot(ahead, in.place.xz)) / in.half.xyz;
    let clip = scene.clip * vec4f(place, 1.0);
    return Inside(clip, vec4f(position - eye, clip.w), vec4f(eye, in.place.w), vec4f(in.lit.rgb, in.half.w), in.shaded.rgb);
}

// The share of the way to a box's far side at which the nearest surface stops the ray.
fn stopped_at(in: Inside) -> f32 {
    return scene.forward.w / (max(depth_behind(in.position.xy), 1e-9) * in.far_side.w);
}

// A block is dense in its middle and frays toward its faces, so that blocks melt into one mass.
@fragment
fn block(in: Inside) -> @location(0) vec4f {
    let along = in.far_side.xyz;
    let share = clamp(-dot(in.eye.xyz, along) / dot(along, along), 0.0, 1.0);
    let nearest = in.eye.xyz + along * share;
    let billow = textureSampleLevel(field, repeating, nearest * 0.27 + in.eye.w * vec3f(7.0, 13.0, 29.0), 0.0).r - 0.5;
    let squares = nearest * nearest;
    let edge = mix(squares.x + squares.y + squares.z, max(squares.x, max(squares.y, squares.z)), 0.3);
    let density = clamp((0.66 - edge + billow * 1.5) * 1.9, 0.0, 1.0) * clamp((0.98 - dot(nearest, nearest)) * 4.0, 0.0, 1.0);
    let alpha = in.lit.a * density * clamp((stopped_at(in) - share) * length(along) + 0.5, 0.0, 1.0);
    let light = clamp(0.5 + 0.5 * nearest.y + 0.12 * nearest.x + billow * 1.1, 0.0, 1.0);
    return vec4f(mix(in.shaded, in.lit.rgb, light), 1.0) * alpha;
}

// A shaft of rain: soft at its sides, and streaked with falling bands.
@fragment
fn curtain(in: Inside) -> @location(0) vec4f {
    let along = in.far_side.xyz;
    let walls = (-sign(along) - in.eye.xyz) / select(along, vec3f(1e-6), abs(along) < vec3f(1e-6));
    let enters = max(max(walls.x, walls.y), max(walls.z, 0.0));
    let leaves = min(stopped_at(in), 1.0);
    let middle = in.eye.xyz + along * (enters + leaves) * 0.5;
    let depth = min(max(leaves - enters, 0.0) * length(along) * 0.5, 1.0);
    let across = dot(middle.xz, normalize(vec2f(in.eye.z, -in.eye.x) + 1e-6)) + 0.14 * middle.y;
    let falling = middle.y * 0.5 + scene.eye.w * 0.08 + 40.0 * in.eye.w;
    let bands = noise(vec2f(across * 9.0, falling)) * 0.6 + noise(vec2f(across * 34.0, falling * 2.0)) * 0.4;
    let alpha = in.lit.a * 1.5 * depth * smoothstep(1.0, 0.35, abs(across)) * (0.55 + 0.8 * bands) * (0.9 + 0.25 * middle.y);
    return vec4f(in.lit.rgb, 1.0) * min(alpha, 1.0);
}
