/* The LU factors of many 16x16 matrices, with a group for each and a work-item for each row. */
#ifndef HOST
kernel void factorise(global float *matrices)
{
    local float own[16 * 16];
    global float *matrix = matrices + get_group_id(0) * 256;
    int me = get_local_id(0);
    event_t copied = async_work_group_copy(own, matrix, 256, 0);
    wait_group_events(1, &copied);
    for (int k = 0; k < 15; k++) {
        if (me > k) {
            own[me * 16 + k] /= own[k * 16 + k];
            for (int j = k + 1; j < 16; j++)
                own[me * 16 + j] -= own[me * 16 + k] * own[k * 16 + j];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int row = 0; row < 16; row++)
        matrix[row * 16 + me] = own[row * 16 + me];
}
#else
BENCHMARK
{
    int n = count(1 << 20);
    float *matrices = random_floats(n, 0, 1);
    for (int i = 0; i < n; i++)
        matrices[i] += i % 256 % 17 ? 0 : 16;
    LAUNCH(factorise, GRID(n / 16), GROUP(16), matrices);
    for (float *own = matrices; own < matrices + n; own += 256)
        for (int k = 0; k < 15; k++)
            for (int row = k + 1; row < 16; row++) {
                own[row * 16 + k] /= own[k * 16 + k];
                for (int j = k + 1; j < 16; j++)
                    own[row * 16 + j] -= own[row * 16 + k] * own[k * 16 + j];
            }
    expect(matrices, 1e-4);
}
#endif
