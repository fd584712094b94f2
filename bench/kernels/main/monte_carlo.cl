/* Asian option paths, from xorshift and the Box-Muller transform. */
static float uniform01(uint *state)
{
    *state ^= *state << 13;
    *state ^= *state >> 17;
    *state ^= *state << 5;
    return ((*state >> 8) + 1) * 0x1p-24f;
}

kernel void paths(global float *payoff, int steps, float drift, float volatility)
{
    uint id = get_global_id(0), state = id * 2654435761u + 1;
    float price = 100, sum = 0;
    for (int i = 0; i < steps; i++) {
        float radius = sqrt(-2 * log(uniform01(&state)));
        price *= exp(drift + volatility * radius * cos(2 * M_PI_F * uniform01(&state)));
        sum += price;
    }
    payoff[id] = fmax(sum / steps - 95, 0.0f);
}

#ifdef HOST
BENCHMARK
{
    int n = count(1 << 16);
    float *payoff = zeros(float, n);
    RUN(paths, GRID(n), GROUP(64), payoff, 50, 0.0005f, 0.02f);
    expect(payoff, 1e-3);
}
#endif
