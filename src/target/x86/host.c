#include "target/x86/host.h"

#include "target/x86/x86.h"

#ifdef __x86_64__
#include <sys/platform/x86.h>
#define HAS(feature) CPU_FEATURE_ACTIVE(feature)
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
