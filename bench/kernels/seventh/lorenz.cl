/* Follows many points of the Lorenz system by Runge and Kutta's method, in double precision. */
void slope(const double *at, double *out, double rho)
{
    out[0] = 10 * (at[1] - at[0]);
    out[1] = at[0] * (rho - at[2]) - at[1];
    out[2] = at[0] * at[1] - 8 / 3.0 * at[2];
}

kernel void lorenz(global double *points, int steps, double dt)
{
    size_t id = get_global_id(0);
    double at[3], trial[3], k[4][3], rho = 20 + id % 9;
    for (int d = 0; d < 3; d++)
        at[d] = points[3 * id + d];
    for (int step = 0; step < steps; step++) {
        slope(at, k[0], rho);
        for (int stage = 1; stage < 4; stage++) {
            for (int d = 0; d < 3; d++)
                trial[d] = at[d] + (stage == 3 ? dt : dt / 2) * k[stage - 1][d];
            slope(trial, k[stage], rho);
        }
        for (int d = 0; d < 3; d++)
            at[d] += dt / 6 * (k[0][d] + 2 * k[1][d] + 2 * k[2][d] + k[3][d]);
    }
    for (int d = 0; d < 3; d++)
        points[3 * id + d] = at[d];
}

#ifdef HOST
BENCHMARK
{
    int n = count(1 << 15);
    double *points = zeros(double, 3 * n);
    for (int i = 0; i < 3 * n; i++)
        points[i] = random_below(1000) / 100.0;
    RUN(lorenz, GRID(n), GROUP(64), points, 60, 0.005);
    expect(points, 1e-8);
}
#endif
