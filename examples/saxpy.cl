/* cruller run examples/saxpy.cl --global 8 a=2 x=iota y=ones --print y */
kernel void saxpy(float a, global const float *x, global float *y)
{
    size_t i = get_global_id(0);
    y[i] += a * x[i];
}
