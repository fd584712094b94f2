/* All pairs of gravitating bodies, with float4 and tiles in local memory. */
#ifndef HOST
kernel void nbody(global const float4 *bodies, global float4 *forces, local float4 *tile, int n,
                  float softening)
{
    int lid = get_local_id(0), size = get_local_size(0);
    float4 self = bodies[get_global_id(0)];
    float3 force = 0;
    for (int start = 0; start < n; start += size) {
        tile[lid] = bodies[start + lid];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int j = 0; j < size; j++) {
            float3 r = tile[j].xyz - self.xyz;
            float inverse = rsqrt(dot(r, r) + softening);
            force += r * (tile[j].w * inverse * inverse * inverse);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    forces[get_global_id(0)] = (float4)(force, 0);
}
#else
BENCHMARK
{
    int n = side(4096);
    float *p = random_floats(n * 4, 0, 1), *forces = zeros(float, n * 4);
    int group = min(n, 128);
    LAUNCH(nbody, GRID(n), GROUP(group), p, forces, LOCAL_BYTES(group * 16), n, 0.01f);
    for (int i = 0; i < n * 4; i += 4)
        for (int j = 0; j < n * 4; j += 4) {
            float r[3] = {p[j] - p[i], p[j + 1] - p[i + 1], p[j + 2] - p[i + 2]};
            float inverse = rsqrt(r[0] * r[0] + r[1] * r[1] + r[2] * r[2] + 0.01f);
            for (int c = 0; c < 3; c++)
                forces[i + c] += r[c] * p[j + 3] * inverse * inverse * inverse;
        }
    expect(forces, 1e-3);
}
#endif
