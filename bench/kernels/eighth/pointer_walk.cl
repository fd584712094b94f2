/* The squared distance of each row from one vector, by moving pointers and a count that falls. */
kernel void distances(global const float *rows, global const float *query, global float *out, int length)
{
    global const float *row = rows + get_global_id(0) * length;
    float sum = 0;
    for (int left = length; left--; row++, query++)
        sum += (*row - *query) * (*row - *query);
    out[get_global_id(0)] = sum;
}

#ifdef HOST
BENCHMARK
{
    int n = count(1 << 15), length = 100;
    float *rows = random_floats(n * length, 0, 1), *query = random_floats(length, 0, 1), *out = zeros(float, n);
    RUN(distances, GRID(n), GROUP(64), rows, query, out, length);
    expect(out, 1e-4);
}
#endif
