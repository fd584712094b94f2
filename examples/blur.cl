/* cruller run examples/blur.cl source=photo.png radius=3 --out result=blurred.png */
constant sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

kernel void blur(read_only image2d_t source, write_only image2d_t result, int radius)
{
    int2 centre = (int2)(get_global_id(0), get_global_id(1));
    float4 sum = 0;
    for (int y = -radius; y <= radius; y++)
        for (int x = -radius; x <= radius; x++)
            sum += read_imagef(source, edge, centre + (int2)(x, y));
    int side = 2 * radius + 1;
    write_imagef(result, centre, sum / (side * side));
}
