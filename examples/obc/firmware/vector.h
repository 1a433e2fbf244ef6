/* examples/obc/firmware/vector.h: vectors and rotations in single precision. Builds for the host
 * too. */
#pragma once

typedef struct {
    float x, y, z;
} Vector;

typedef struct {
    float w;
    Vector v;
} Quaternion;

static inline Vector vector_scale(Vector a, float factor)
{
    return (Vector){a.x * factor, a.y * factor, a.z * factor};
}

/* a + b * factor */
static inline Vector vector_add_scaled(Vector a, Vector b, float factor)
{
    return (Vector){a.x + b.x * factor, a.y + b.y * factor, a.z + b.z * factor};
}

static inline float vector_dot(Vector a, Vector b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline Vector vector_cross(Vector a, Vector b)
{
    return (Vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline float vector_length(Vector a)
{
    return __builtin_sqrtf(vector_dot(a, a));
}

/* An inertial vector, as a body with this attitude sees it. */
static inline Vector quaternion_to_body(Quaternion q, Vector inertial)
{
    Vector twist = vector_scale(vector_cross(inertial, q.v), 2);
    return vector_add_scaled(vector_add_scaled(inertial, twist, q.w), vector_cross(twist, q.v), 1);
}

/* The attitude after turning through a small angle at this body rate. */
static inline Quaternion quaternion_advance(Quaternion q, Vector rate, float seconds)
{
    Vector half = vector_scale(rate, seconds / 2);
    float w = q.w - vector_dot(q.v, half);
    Vector v = vector_add_scaled(vector_add_scaled(q.v, half, q.w), vector_cross(q.v, half), 1);
    float factor = 1 / __builtin_sqrtf(w * w + vector_dot(v, v));
    return (Quaternion){w * factor, vector_scale(v, factor)};
}
