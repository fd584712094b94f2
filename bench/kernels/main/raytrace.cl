/* Spheres with diffuse light and shadows, in float3. */
#ifndef HOST
typedef struct {
    float3 origin, direction;
} Ray;

int nearest_hit(Ray ray, constant float4 *spheres, int n, float *distance)
{
    int hit = -1;
    *distance = 1e9f;
    for (int i = 0; i < n; i++) {
        float3 to = spheres[i].xyz - ray.origin;
        float along = dot(to, ray.direction);
        float inside = along * along - dot(to, to) + spheres[i].w * spheres[i].w;
        if (inside < 0)
            continue;
        float t = along - sqrt(inside);
        if (t > 0.01f && t < *distance) {
            *distance = t;
            hit = i;
        }
    }
    return hit;
}

kernel void trace(constant float4 *spheres, int n, global float *picture, int size)
{
    int x = get_global_id(0), y = get_global_id(1);
    Ray ray = {(float3)0, normalize((float3)(x - size / 2, y - size / 2, size))};
    float t, shade = 0.05f;
    int hit = nearest_hit(ray, spheres, n, &t);
    if (hit >= 0) {
        Ray to_light = {t * ray.direction, (float3)(0.48f, 0.6f, -0.64f)};
        float3 normal = normalize(to_light.origin - spheres[hit].xyz);
        shade = 0.1f;
        if (nearest_hit(to_light, spheres, n, &t) < 0)
            shade += fmax(dot(normal, to_light.direction), 0.0f);
    }
    picture[y * size + x] = shade;
}
#else
static const float *hit_by(const float o[3], const float d[3], const float *spheres, float *nearest)
{
    const float *hit = NULL;
    *nearest = 1e9f;
    for (const float *s = spheres; s < spheres + 32 * 4; s += 4) {
        float along = 0, inside = s[3] * s[3];
        for (int c = 0; c < 3; c++)
            along += (s[c] - o[c]) * d[c], inside -= (s[c] - o[c]) * (s[c] - o[c]);
        inside += along * along;
        float t = inside < 0 ? 0 : along - sqrt(inside);
        if (t > 0.01f && t < *nearest)
            *nearest = t, hit = s;
    }
    return hit;
}

BENCHMARK
{
    int size = side(1024);
    float *spheres = random_floats(32 * 4, -4, 4), *picture = zeros(float, size * size);
    for (float *s = spheres; s < spheres + 32 * 4; s += 4)
        s[2] += 10, s[3] = 0.7f + s[3] / 10;
    LAUNCH(trace, GRID(size, size), GROUP(8, 8), spheres, 32, picture, size);
    for (int i = 0; i < size * size; i++) {
        const float eye[3] = {0}, light[3] = {0.48f, 0.6f, -0.64f};
        float d[3] = {i % size - size / 2, i / size - size / 2, size}, p[3], t, lit = 0;
        float length = sqrt(d[0] * d[0] + d[1] * d[1] + d[2] * d[2]);
        for (int c = 0; c < 3; c++)
            d[c] /= length;
        const float *hit = hit_by(eye, d, spheres, &t);
        for (int c = 0; hit && c < 3; c++)
            p[c] = t * d[c], lit += (p[c] - hit[c]) / hit[3] * light[c];
        picture[i] = !hit ? 0.05f : 0.1f + (hit_by(p, light, spheres, &t) ? 0 : fmax(lit, 0));
    }
    expect_mostly(picture, 1e-2, 0.005);
}
#endif
