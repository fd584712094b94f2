/* A filter of 16-bit samples that keeps every fourth, and a complex correlation of the result. */
kernel void decimate(global const short *in, constant short *taps, global short *out, int num_taps)
{
    int i = get_global_id(0), sum = 0;
    for (int k = 0; k < num_taps; k++)
        sum += in[4 * i + k] * taps[k];
    out[i] = clamp(sum >> 15, -32768, 32767);
}

kernel void correlate(global const short *in, constant short *taps, global float *power, int num_taps)
{
    int i = get_global_id(0);
    float real = 0, imaginary = 0;
    for (int k = 0; k < num_taps; k += 2) {
        real += in[2 * i + k] * taps[k] + in[2 * i + k + 1] * taps[k + 1];
        imaginary += in[2 * i + k + 1] * taps[k] - in[2 * i + k] * taps[k + 1];
    }
    power[i] = hypot(real, imaginary);
}

#ifdef HOST
BENCHMARK
{
    int n = count(1 << 18), length = 48;
    short *in = (short *)random_bytes(8 * n + 2 * length), *taps = zeros(short, length), *out = zeros(short, n + length);
    float *power = zeros(float, n / 2);
    for (int k = 0; k < length; k++)
        taps[k] = random_below(2000) - 1000;
    RUN(decimate, GRID(n), GROUP(256), in, taps, out, length);
    RUN(correlate, GRID(n / 2), GROUP(256), out, taps, power, length);
    expect(power, 1e-4);
}
#endif
