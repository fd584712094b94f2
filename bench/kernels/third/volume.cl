/* Marches rays through a 64-cube of bytes with trilinear samples, until they are opaque. */
static float along_x(global const uchar *at, float t)
{
    return mix((float)at[0], (float)at[1], t);
}

kernel void render(global const uchar *volume, global float *picture, int size)
{
    int px = get_global_id(0), py = get_global_id(1);
    float dx = (px - size / 2) * 0.9f / size, dy = (py - size / 2) * 0.9f / size;
    float light = 0, clear = 1;
    for (float z = 0; z < 62 && clear > 0.05f; z += 0.75f) {
        float x = 31.5f + dx * (z + 30), y = 31.5f + dy * (z + 30);
        if (x < 0 || x >= 63 || y < 0 || y >= 63)
            break;
        int i = x, j = y, k = z;
        global const uchar *at = volume + (k * 64 + j) * 64 + i;
        float front = mix(along_x(at, x - i), along_x(at + 64, x - i), y - j);
        float back = mix(along_x(at + 4096, x - i), along_x(at + 4160, x - i), y - j);
        float density = mix(front, back, z - k) / 255;
        if (density > 0.5f) {
            light += clear * (density - 0.5f) * density;
            clear *= 1.5f - density;
        }
    }
    picture[py * size + px] = light;
}

#ifdef HOST
BENCHMARK
{
    int size = side(256);
    uchar *volume = random_bytes(64 * 64 * 64);
    float *picture = zeros(float, size * size);
    RUN(render, GRID(size, size), GROUP(8, 8), volume, picture, size);
    expect_mostly(picture, 1e-3, 0.01);
}
#endif
