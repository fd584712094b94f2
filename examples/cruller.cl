/* Draws a glazed cruller on a plate, by marching rays through a distance field.
 *
 *     cruller run examples/cruller.cl --global 640x400 --out picture=cruller.png
 */
#define RING 1.0f
#define TUBE 0.44f

/* 1 on a crest of the twisted dough, and near 0 in a groove. */
float ridge(float3 p)
{
    float around_ring = atan2(p.z, p.x), around_tube = atan2(p.y, length(p.xz) - RING);
    float wave = native_sin(7.0f * around_ring + 2.5f * around_tube);
    return native_sqrt(wave * wave + 0.02f);
}

/* No more than the distance to the pastry. */
float pastry(float3 p)
{
    float plain = length((float2)(length(p.xz) - RING, 1.1f * p.y)) - TUBE;
    return plain > 0.4f ? 0.9f * plain - 0.2f : 0.5f * (plain - 0.13f * ridge(p) + 0.04f);
}

float3 normal_at(float3 p)
{
    const float2 e = (float2)(0.002f, -0.002f);
    return normalize(e.xyy * pastry(p + e.xyy) + e.yyx * pastry(p + e.yyx) +
                     e.yxy * pastry(p + e.yxy) + e.xxx * pastry(p + e.xxx));
}

/* How far the ray goes before it meets the pastry; `limit` if it does not. */
float march(float3 from, float3 direction, float limit)
{
    float t = 0;
    for (int i = 0; i < 120 && t < limit; i++) {
        float room = pastry(from + t * direction);
        if (room < 0.001f)
            return t;
        t += room;
    }
    return limit;
}

/* The nearer a ray to the light passes the pastry, the deeper the shadow. */
float sunlight(float3 from, float3 light)
{
    float lit = 1;
    for (float t = 0.06f; t < 2 && lit > 0.01f;) {
        float room = pastry(from + t * light);
        lit = fmin(lit, 14 * room / t);
        t += clamp(room, 0.03f, 0.2f);
    }
    return smoothstep(0.0f, 1.0f, lit);
}

float3 shade_pastry(float3 p, float3 direction, float3 light)
{
    const float3 pale = (float3)(0.95f, 0.66f, 0.28f), brown = (float3)(0.62f, 0.22f, 0.035f);
    float3 n = normal_at(p), mirrored = direction - 2 * dot(direction, n) * n;
    float crest = ridge(p), lit = sunlight(p + 0.01f * n, light);
    float sky = (0.6f + 0.4f * n.y) * (0.45f + 0.55f * crest);
    float sun = lit * fmax(dot(n, light), 0.0f);
    float glaze = lit * native_powr(fmax(dot(mirrored, light), 0.0f), 50.0f);
    float rim = sky * pown(1 + dot(direction, n), 4);
    return mix(pale, brown, crest * crest) * (0.55f * sky + 0.9f * sun) + 0.7f * glaze + 0.2f * rim;
}

float3 shade_table(float3 p, float3 light)
{
    const float3 sea = (float3)(0.30f, 0.52f, 0.58f), navy = (float3)(0.03f, 0.17f, 0.26f);
    float2 weave = native_sin(5.0f * (p.xz + 0.45f * (float2)(p.z, -p.x)));
    float3 cloth = mix(sea, navy, dot(smoothstep(-0.12f, 0.12f, weave), (float2)0.5f));
    cloth *= 0.45f + 0.55f * smoothstep(2.05f, 2.3f, length(p.xz + 0.15f * light.xz));

    float r = length(p.xz), slope = 1 - smoothstep(0.0f, 0.12f, fabs(r - 1.72f));
    float off_band = smoothstep(0.015f, 0.03f, fabs(r - 1.95f));
    float3 china = mix(navy, (float3)(0.86f, 0.85f, 0.82f), off_band);
    china *= 1 - 0.2f * slope * dot(p.xz, light.xz);

    float sky = smoothstep(-0.05f, 0.45f, length((float2)(r - RING, p.y)) - TUBE);
    float brightness = 0.18f + 0.32f * sky + 0.55f * sunlight(p, light);
    return mix(china, cloth, smoothstep(2.09f, 2.11f, r)) * brightness;
}

float3 trace(float2 screen)
{
    const float3 eye = (float3)(0, 3.6f, -4.4f), right = (float3)(1, 0, 0);
    float3 light = normalize((float3)(-0.6f, 0.9f, -0.15f));
    float3 ahead = normalize((float3)(0, -0.6f, 0) - eye);
    float3 direction = normalize(1.55f * ahead + screen.x * right + screen.y * cross(right, ahead));
    float table = (-0.47f - eye.y) / direction.y, t = march(eye, direction, table);
    float3 p = eye + t * direction;
    return t < table ? shade_pastry(p, direction, light) : shade_table(p, light);
}

kernel void draw(global uchar4 *picture)
{
    int x = get_global_id(0), y = get_global_id(1), width = get_global_size(0);
    float2 size = (float2)(width, get_global_size(1));
    float3 sum = 0;
    for (int sample = 0; sample < 2; sample++) {
        float2 screen = ((float2)(x, y) + 0.25f + 0.5f * sample - 0.5f * size) / size.y;
        sum += trace(screen) * (1 - 0.45f * dot(screen, screen));
    }
    picture[y * width + x] = convert_uchar4_sat((float4)(255 * sqrt(0.5f * sum), 255));
}
