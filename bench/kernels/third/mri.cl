/* A matrix of MRI reconstruction: a sine and a cosine for each voxel and sample. */
typedef struct {
    float kx, ky, kz, magnitude;
} Sample;

kernel void accumulate(global const float *x, global const float *y, global const float *z,
                       constant Sample *samples, int n, global float *real, global float *imaginary)
{
    int voxel = get_global_id(0);
    float sum_real = 0, sum_imaginary = 0;
    for (int k = 0; k < n; k++) {
        Sample s = samples[k];
        float phase = 2 * M_PI_F * (s.kx * x[voxel] + s.ky * y[voxel] + s.kz * z[voxel]);
        sum_real += s.magnitude * cos(phase);
        sum_imaginary += s.magnitude * sin(phase);
    }
    real[voxel] = sum_real;
    imaginary[voxel] = sum_imaginary;
}

#ifdef HOST
BENCHMARK
{
    int n = count(1 << 15);
    float *x = random_floats(n, -1, 1), *y = random_floats(n, -1, 1), *z = random_floats(n, -1, 1);
    float *real = zeros(float, n), *imaginary = zeros(float, n);
    Sample *samples = (Sample *)random_floats(256 * 4, -8, 8);
    RUN(accumulate, GRID(n), GROUP(256), x, y, z, samples, 256, real, imaginary);
    expect(real, 1e-3);
    expect(imaginary, 1e-3);
}
#endif
