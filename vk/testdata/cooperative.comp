#version 450
// One product c = a·b of the device's own size, by one subgroup. The float32 inputs are rounded to float16.
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require

layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint M = 1;
layout(constant_id = 2) const uint N = 1;
layout(constant_id = 3) const uint K = 1;

layout(binding = 0) readonly buffer Factors { float factors[]; }; // a, then b
layout(binding = 1) writeonly buffer C { float c[]; };

shared float16_t rounded[M * K + K * N];

void main() {
    for (uint i = gl_LocalInvocationID.x; i < M * K + K * N; i += gl_WorkGroupSize.x) rounded[i] = float16_t(factors[i]);
    barrier();
    coopmat<float16_t, gl_ScopeSubgroup, M, K, gl_MatrixUseA> a;
    coopmat<float16_t, gl_ScopeSubgroup, K, N, gl_MatrixUseB> b;
    coopMatLoad(a, rounded, 0, K, gl_CooperativeMatrixLayoutRowMajor);
    coopMatLoad(b, rounded, M * K, N, gl_CooperativeMatrixLayoutRowMajor);
    coopMatStore(coopMatMulAdd(a, b, coopmat<float, gl_ScopeSubgroup, M, N, gl_MatrixUseAccumulator>(0)), c, 0, N, gl_CooperativeMatrixLayoutRowMajor);
}
