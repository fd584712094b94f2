/* Speckle-reducing anisotropic diffusion, on a flat range with tables of neighbours. */
kernel void coefficients(global const float *image, global const int *before,
                         global const int *after, global float *north, global float *south,
                         global float *west, global float *east, global float *c, float q0, int n)
{
    int e = get_global_id(0), row = e % n, col = e / n;
    if (col >= n)
        return;
    float here = image[e];
    float dn = image[before[row] + n * col] - here, ds = image[after[row] + n * col] - here;
    float dw = image[row + n * before[col]] - here, de = image[row + n * after[col]] - here;
    float gradient = (dn * dn + ds * ds + dw * dw + de * de) / (here * here);
    float laplacian = (dn + ds + dw + de) / here, mean = 1 + 0.25f * laplacian;
    float q = (0.5f * gradient - laplacian * laplacian / 16) / (mean * mean);
    float coefficient = 1 / (1 + (q - q0) / (q0 * (1 + q0)));
    if (coefficient < 0)
        coefficient = 0;
    else if (coefficient > 1)
        coefficient = 1;
    north[e] = dn;
    south[e] = ds;
    west[e] = dw;
    east[e] = de;
    c[e] = coefficient;
}

kernel void diffuse(global float *image, global const int *after, global const float *north,
                    global const float *south, global const float *west, global const float *east,
                    global const float *c, float lambda, int n)
{
    int e = get_global_id(0), row = e % n, col = e / n;
    if (col >= n)
        return;
    float divergence = c[e] * north[e] + c[after[row] + n * col] * south[e] + c[e] * west[e] +
                       c[row + n * after[col]] * east[e];
    image[e] += 0.25f * lambda * divergence;
}

#ifdef HOST
BENCHMARK
{
    int n = side(480), *before = zeros(int, n), *after = zeros(int, n);
    float *image = random_floats(n * n, 1, 2.7), *c = zeros(float, n * n);
    float *north = zeros(float, n * n), *south = zeros(float, n * n);
    float *west = zeros(float, n * n), *east = zeros(float, n * n);
    for (int i = 0; i < n; i++) {
        before[i] = max(i - 1, 0);
        after[i] = min(i + 1, n - 1);
    }
    for (int step = 0; step < 6; step++) {
        RUN(coefficients, GRID(n * n), GROUP(256), image, before, after, north, south, west, east,
            c, 0.07f, n);
        RUN(diffuse, GRID(n * n), GROUP(256), image, after, north, south, west, east, c, 0.5f, n);
    }
    expect(image, 1e-3);
}
#endif
