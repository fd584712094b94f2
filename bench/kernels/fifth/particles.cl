/* Moves particles that are kept as an array of structures, and bounces them off a floor. */
typedef struct {
    float position[3], velocity[3], mass, age, size;
} Particle;

kernel void particles(global Particle *all, float dt, int count)
{
    int i = get_global_id(0);
    if (i >= count)
        return;
    Particle p = all[i];
    p.velocity[1] -= 9.8f * dt;
    for (int d = 0; d < 3; d++) {
        p.velocity[d] *= 1 - dt * p.size / p.mass;
        p.position[d] += p.velocity[d] * dt;
    }
    if (p.position[1] < 1) {
        p.position[1] = 2 - p.position[1];
        p.velocity[1] *= -0.8f;
    }
    p.age += dt;
    all[i] = p;
}

#ifdef HOST
BENCHMARK
{
    int n = count(1 << 17);
    float *all = random_floats(9 * n, 1, 2);
    for (int step = 0; step < 8; step++)
        RUN(particles, GRID(n), ANY_GROUP, (Particle *)all, 0.05f, n);
    expect_mostly(all, 1e-3, 1e-3);
}
#endif
