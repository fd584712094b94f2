/* Moves each vertex by a blend of two bones' matrices, with vload3 and dot. */
#ifndef HOST
kernel void skinning(global const float *in, global const uchar2 *bones, global const float *weights,
                     constant float4 *matrices, global float *out)
{
    size_t i = get_global_id(0);
    float4 at = (float4)(vload3(i, in), 1);
    constant float4 *a = matrices + 3 * bones[i].x, *b = matrices + 3 * bones[i].y;
    float3 first = (float3)(dot(a[0], at), dot(a[1], at), dot(a[2], at));
    float3 second = (float3)(dot(b[0], at), dot(b[1], at), dot(b[2], at));
    vstore3(normalize(mix(first, second, weights[i])), i, out);
}
#else
BENCHMARK
{
    int n = count(1 << 19);
    float *in = random_floats(3 * n, 0, 1), *weights = random_floats(n, 0, 1);
    float *matrices = random_floats(256 * 12, 0, 1), *out = zeros(float, 3 * n);
    uchar *bones = random_bytes(2 * n);
    LAUNCH(skinning, GRID(n), GROUP(128), in, bones, weights, matrices, out);
    for (int i = 0; i < n; i++) {
        float *to = out + 3 * i;
        for (int k = 0; k < 12; k++)
            to[k / 4] += mix(matrices[12 * bones[2 * i] + k], matrices[12 * bones[2 * i + 1] + k], weights[i]) *
                         (k % 4 == 3 ? 1 : in[3 * i + k % 4]);
        float length = sqrt(to[0] * to[0] + to[1] * to[1] + to[2] * to[2]);
        for (int k = 0; k < 3; k++)
            to[k] /= length;
    }
    expect(out, 1e-4);
}
#endif
