/* The potential on a plane from atoms in constant memory, with a cut-off. */
typedef struct {
    float x, y, z, charge;
} Atom;

kernel void coulomb(constant Atom *atoms, int num_atoms, global float *grid, float spacing)
{
    int i = get_global_id(0), j = get_global_id(1);
    float energy = 0;
    for (int k = 0; k < num_atoms; k++) {
        float dx = i * spacing - atoms[k].x, dy = j * spacing - atoms[k].y;
        float squared = dx * dx + dy * dy + atoms[k].z * atoms[k].z;
        if (squared < 150) {
            float smooth = 1 - squared / 150;
            energy += atoms[k].charge * (1 / sqrt(squared)) * smooth * smooth;
        }
    }
    grid[j * get_global_size(0) + i] += energy;
}

#ifdef HOST
BENCHMARK
{
    int n = side(256), atoms = 300;
    Atom *list = (Atom *)random_floats(atoms * 4, 0.5f, 14);
    float *grid = zeros(float, n * n);
    RUN(coulomb, GRID(n, n), GROUP(16, 8), list, atoms, grid, 20.0f / n);
    expect(grid, 1e-4);
}
#endif
