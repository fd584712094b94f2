/* Many interleaved tridiagonal systems in double precision, by Thomas's algorithm. */
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

kernel void solve(global const double *below, global const double *diagonal,
                  global const double *above, global double *x, int n)
{
    int system = get_global_id(0), systems = get_global_size(0);
    double ratio[64], carried = 0, last = 0;
    for (int i = 0, at = system; i < n; i++, at += systems) {
        double pivot = diagonal[at] - below[at] * last;
        last = ratio[i] = above[at] / pivot;
        x[at] = carried = (x[at] - below[at] * carried) / pivot;
    }
    for (int i = n - 2; i >= 0; i--)
        x[i * systems + system] = carried = x[i * systems + system] - ratio[i] * carried;
}

#ifdef HOST
BENCHMARK
{
    int systems = count(30000), n = 48;
    double *arrays[4];
    for (int a = 0; a < 4; a++) {
        arrays[a] = zeros(double, systems * n);
        for (int i = 0; i < systems * n; i++)
            arrays[a][i] = random_below(1000) / 1000.0 + (a == 1 ? 3 : 0);
    }
    RUN(solve, GRID(systems), GROUP(128), arrays[0], arrays[1], arrays[2], arrays[3], n);
    expect(arrays[3], 1e-10);
}
#endif
