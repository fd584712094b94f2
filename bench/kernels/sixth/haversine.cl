/* Distances and bearings on a sphere, in double precision. */
kernel void haversine(global const double *places, global double *distances, global double *bearings,
                      double latitude, double longitude)
{
    size_t i = get_global_id(0);
    double north = places[2 * i], east = places[2 * i + 1] - longitude;
    double a = pow(sin((north - latitude) / 2), 2) + cos(latitude) * cos(north) * pow(sin(east / 2), 2);
    distances[i] = 2 * 6371.0 * asin(sqrt(a));
    bearings[i] = atan2(sin(east) * cos(north),
                        cos(latitude) * sin(north) - sin(latitude) * cos(north) * cos(east));
}

#ifdef HOST
BENCHMARK
{
    int n = count(1 << 18);
    double *places = zeros(double, 2 * n), *distances = zeros(double, n), *bearings = zeros(double, n);
    for (int i = 0; i < 2 * n; i++)
        places[i] = random_below(3000) / 1000.0 - 1.5;
    RUN(haversine, GRID(n), ANY_GROUP, places, distances, bearings, 0.8995, 0.0021);
    expect(distances, 1e-9);
    expect(bearings, 1e-9);
}
#endif
