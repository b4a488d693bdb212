package dev.millrace.lanes.cuda.code;

/** The functions that generated kernels call. They follow the interpreter wherever C would differ from it. */
final class Prelude {
    /** The threads of every block. */
    static final int BLOCK = 256;

    static final int WARP = 32;

    static final String SOURCE = "#define BLOCK " + BLOCK + "\n" + """
            #define FN __device__ __forceinline__
            #define GENERIC template <class T> FN
            #define KERNEL(name) extern "C" __global__ void __launch_bounds__(BLOCK) \\
                name(char* const* columns, char* constants, char* scratch, i64 rows)
            #define THREAD ((i64) blockIdx.x * BLOCK + threadIdx.x)
            #define WHOLE_WARP 0xffffffffu
            typedef signed char i8;
            typedef unsigned char u8;
            typedef short i16;
            typedef int i32;
            typedef long long i64;
            typedef unsigned long long u64;
            typedef float f32;
            typedef double f64;

            FN f32 from_half(i16 h) { f32 x; asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(h)); return x; }
            FN i16 to_half(f32 x) { i16 h; asm("cvt.rn.f16.f32 %0, %1;" : "=h"(h) : "f"(x)); return h; }
            FN i32 to_i32(f32 x) { return x != x ? 0 : __float2int_rz(x); }
            FN i32 to_i32(f64 x) { return x != x ? 0 : __double2int_rz(x); }
            FN i64 to_i64(f64 x) { return x != x ? 0 : __double2ll_rz(x); }

            FN f64 floor_mod(f64 a, f64 b) {
              f64 rest = fmod(a, b);
              return rest == 0 ? copysign(0.0, b) : (rest < 0) != (b < 0) ? rest + b : rest;
            }
            GENERIC T int_mod(T a, T b) {
              T rest = b == 0 || b == -1 ? 0 : a % b;
              return rest != 0 && (rest ^ b) < 0 ? rest + b : rest;
            }
            GENERIC T int_div(T a, T b) {
              return b == 0 ? 0 : b == -1 ? (T) -(u64) a : a / b - (a % b != 0 && (a ^ b) < 0);
            }
            FN u64 int_pow(u64 square, i64 bits) {
              u64 result = 1;
              for (; bits > 0; bits >>= 1, square *= square) result *= bits & 1 ? square : 1;
              return result;
            }

            GENERIC bool negative(T a) { return a < 0; }
            FN bool negative(f32 a) { return __float_as_int(a) < 0; }
            FN bool negative(f64 a) { return __double_as_longlong(a) < 0; }
            GENERIC T least(T a, T b) { return a != a || a < b || (a == b && negative(a)) ? a : b; }
            GENERIC T greatest(T a, T b) { return a != a || a > b || (a == b && !negative(a)) ? a : b; }
            GENERIC T plus(T a, T b) { return a + b; }
            FN i32 plus(i32 a, i32 b) { return (unsigned) a + (unsigned) b; }
            FN i64 plus(i64 a, i64 b) { return (u64) a + (u64) b; }

            // An integer in the order of the floats, with NaN above all and the two zeros equal.
            FN i64 order_of(f64 x) {
              i64 bits = __double_as_longlong(x);
              return x != x ? 0x7fffffffffffffffLL : bits < 0 ? -(bits & 0x7fffffffffffffffLL) : bits;
            }
            """;

    private Prelude() {}
}
