#include "target/x86/host.h"

#include "target/x86/x86.h"

#ifdef __x86_64__
#include <sys/platform/x86.h>

/* As glibc's CPU_FEATURE_ACTIVE, whose signed shift overflows for a register's last bit. */
static bool is_active(unsigned index)
{
    return __x86_get_cpuid_feature_leaf(index / 128)->active_array[index / 32 % 4] >> index % 32 &
           1;
}
#define HAS(feature) is_active(x86_cpu_##feature)
#else
#define HAS(feature) false
#endif

bool x86_host_is_capable(void)
{
    return HAS(AVX2) && HAS(FMA) && HAS(F16C) && HAS(BMI1) && HAS(BMI2) && HAS(LZCNT) &&
           HAS(POPCNT);
}

X86Host x86_host(const DebugOptions *debug)
{
    bool avx512 = !debug->avx2 && HAS(AVX512F) && HAS(AVX512CD) && HAS(AVX512DQ) && HAS(AVX512BW) &&
                  HAS(AVX512VL);
    return (X86Host){avx512, avx512 && HAS(AVX512_VPOPCNTDQ)};
}
