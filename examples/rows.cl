/* Each work-group adds up one row of a matrix. */
kernel void row_sums(global const int *matrix, global int *sums, int width)
{
    local int partial[64];
    int self = get_local_id(0), row = get_group_id(0);
    int sum = 0;
    for (int i = 0; i < width; i++)
        if (i % get_local_size(0) == self)
            sum += matrix[row * width + i];
    partial[self] = sum;
    if (self == 0) {
        for (int i = 1; i < 64; i++)
            sum += partial[i];
        sums[row] = sum;
    }
}
