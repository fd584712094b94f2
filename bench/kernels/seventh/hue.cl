/* Turns the hue of each pixel, through HSV and back, in float4. */
#ifndef HOST
kernel void turn_hue(global const float4 *in, global float4 *out, float turn)
{
    float4 p = in[get_global_id(0)];
    float most = fmax(p.x, fmax(p.y, p.z)), spread = most - fmin(p.x, fmin(p.y, p.z)), hue;
    if (spread == 0)
        hue = 0;
    else if (most == p.x)
        hue = (p.y - p.z) / spread;
    else if (most == p.y)
        hue = 2 + (p.z - p.x) / spread;
    else
        hue = 4 + (p.x - p.y) / spread;
    hue = fmod(hue + turn, 6.0f);
    float low = most - spread, rise = low + spread * (hue - floor(hue)), fall = most + low - rise;
    switch ((int)hue) {
    case 0: p.xyz = (float3)(most, rise, low); break;
    case 1: p.xyz = (float3)(fall, most, low); break;
    case 2: p.xyz = (float3)(low, most, rise); break;
    case 3: p.xyz = (float3)(low, fall, most); break;
    case 4: p.xyz = (float3)(rise, low, most); break;
    default: p.xyz = (float3)(most, low, fall); break;
    }
    out[get_global_id(0)] = p;
}
#else
BENCHMARK
{
    int n = count(1 << 19);
    float *in = random_floats(4 * n, 0, 1), *out = zeros(float, 4 * n);
    LAUNCH(turn_hue, GRID(n), ANY_GROUP, in, out, 2.0f);
    /* A third of a turn moves each colour to the next. */
    for (int i = 0; i < 4 * n; i++)
        out[i] = in[i % 4 == 3 ? i : i - i % 4 + (i % 4 + 2) % 3];
    expect(out, 1e-4);
}
#endif
