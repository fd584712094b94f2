/* Every maths function, for the precision that BITS names. docs/maths.md describes the methods. */
#pragma once

#include "builtins/math/basic.h"
#include "builtins/math/exact.h"
#include "builtins/math/exp.h"
#include "builtins/math/inverse_trig.h"
#include "builtins/math/log.h"
#include "builtins/math/pow.h"
#include "builtins/math/special.h"
#include "builtins/math/trig.h"
