/* Molecular forces, from lists of neighbours and with a cut-off. */
#ifndef HOST
kernel void forces(global const float4 *position, global const int *neighbours,
                   global float4 *force, int each, float cutoff)
{
    uint atom = get_global_id(0), atoms = get_global_size(0);
    float4 self = position[atom], sum = 0;
    for (int j = 0; j < each; j++) {
        float4 d = self - position[neighbours[j * atoms + atom]];
        float r2 = d.x * d.x + d.y * d.y + d.z * d.z + 0.5f;
        if (r2 < cutoff) {
            float inverse = 1 / r2, sixth = inverse * inverse * inverse;
            sum.xyz += d.xyz * (inverse * sixth * (1.5f * sixth - 2));
        }
    }
    force[atom] = sum;
}
#else
BENCHMARK
{
    int n = count(40000), each = 96, *neighbours = random_ints(n * each, 400);
    float *position = random_floats(n * 4, 0, 3), *force = zeros(float, n * 4);
    for (int i = 0; i < n * each; i++)
        neighbours[i] = (i + neighbours[i]) % n;
    LAUNCH(forces, GRID(n), GROUP(128), position, neighbours, force, each, 6.0f);
    for (int i = 0; i < n * each; i++) {
        float d[3], r2 = 0.5f;
        for (int c = 0; c < 3; c++) {
            d[c] = position[i % n * 4 + c] - position[neighbours[i] * 4 + c];
            r2 += d[c] * d[c];
        }
        float sixth = 1 / (r2 * r2 * r2);
        for (int c = 0; c < 3 && r2 < 6; c++)
            force[i % n * 4 + c] += d[c] * sixth * (1.5f * sixth - 2) / r2;
    }
    expect_mostly(force, 1e-3, 1e-3);
}
#endif
