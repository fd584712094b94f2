/* Spreads particles' charges on a line of cells, adding floats by compare and exchange. */
#ifndef HOST
void add_float(volatile global float *cell, float value)
{
    union {
        uint bits;
        float real;
    } old, sum;
    do {
        old.real = *cell;
        sum.real = old.real + value;
    } while (atomic_cmpxchg((volatile global uint *)cell, old.bits, sum.bits) != old.bits);
}

kernel void deposit(global const float2 *particles, global float *cells)
{
    float2 particle = particles[get_global_id(0)];
    int cell = (int)particle.x;
    add_float(cells + cell, (1 - (particle.x - cell)) * particle.y);
    add_float(cells + cell + 1, (particle.x - cell) * particle.y);
}
#else
BENCHMARK
{
    int n = count(1 << 18), length = n / 4;
    float *particles = random_floats(2 * n, 0, length), *cells = zeros(float, length + 2);
    LAUNCH(deposit, GRID(n), GROUP(128), particles, cells);
    for (int i = 0; i < 2 * n; i += 2) {
        int cell = particles[i];
        cells[cell] += (1 - (particles[i] - cell)) * particles[i + 1];
        cells[cell + 1] += (particles[i] - cell) * particles[i + 1];
    }
    expect(cells, 1e-4);
}
#endif
