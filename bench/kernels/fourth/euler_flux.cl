/* The flux of a gas through the four faces of each cell of an unstructured mesh. */
#define GAMMA 1.4f
#define WALL (-1)

typedef struct {
    float x, y, z;
} Vector;

typedef struct {
    float density, energy, pressure, fastest;
    Vector momentum;
} Cell;

static float inner(Vector a, Vector b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static void read_cell(global const float *state, int i, int n, Cell *cell)
{
    cell->density = state[i];
    cell->momentum = (Vector){state[i + n], state[i + 2 * n], state[i + 3 * n]};
    cell->energy = state[i + 4 * n];
    float speed_squared = inner(cell->momentum, cell->momentum) / (cell->density * cell->density);
    cell->pressure = (GAMMA - 1) * (cell->energy - 0.5f * cell->density * speed_squared);
    cell->fastest = sqrt(speed_squared) + sqrt(GAMMA * cell->pressure / cell->density);
}

static void add_flow(float *flux, const Cell *cell, Vector normal, float smoothing)
{
    float through = 0.5f * inner(normal, cell->momentum) / cell->density;
    flux[0] += (through + smoothing) * cell->density;
    flux[1] += (through + smoothing) * cell->momentum.x + 0.5f * normal.x * cell->pressure;
    flux[2] += (through + smoothing) * cell->momentum.y + 0.5f * normal.y * cell->pressure;
    flux[3] += (through + smoothing) * cell->momentum.z + 0.5f * normal.z * cell->pressure;
    flux[4] += (through + smoothing) * cell->energy + through * cell->pressure;
}

kernel void compute_flux(global const int *neighbours, global const float *normals,
                         global const float *state, global float *fluxes, int n)
{
    int i = get_global_id(0);
    if (i >= n)
        return;
    float flux[5] = {0};
    Cell own, other;
    read_cell(state, i, n, &own);
    for (int face = 0; face < 4; face++) {
        int neighbour = neighbours[i + face * n];
        Vector normal = {normals[i + face * n], normals[i + (face + 4) * n],
                         normals[i + (face + 8) * n]};
        if (neighbour == WALL) {
            flux[1] += normal.x * own.pressure;
            flux[2] += normal.y * own.pressure;
            flux[3] += normal.z * own.pressure;
        } else {
            read_cell(state, neighbour, n, &other);
            float smoothing = 0.1f * sqrt(inner(normal, normal)) * (own.fastest + other.fastest);
            add_flow(flux, &own, normal, -smoothing);
            add_flow(flux, &other, normal, smoothing);
        }
    }
    for (int v = 0; v < 5; v++)
        fluxes[i + v * n] = flux[v];
}

#ifdef HOST
BENCHMARK
{
    int n = count(200000), *neighbours = zeros(int, 4 * n);
    float *normals = random_floats(12 * n, -1, 1), *state = random_floats(5 * n, 1, 1.5);
    float *fluxes = zeros(float, 5 * n);
    for (int i = 0; i < n; i++)
        state[i + 4 * n] += 4;
    for (int i = 0; i < 4 * n; i++)
        neighbours[i] = random_below(30) ? (i + random_below(2000)) % n : WALL;
    RUN(compute_flux, GRID(n), GROUP(128), neighbours, normals, state, fluxes, n);
    expect(fluxes, 1e-3);
}
#endif
