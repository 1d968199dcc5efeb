/* A simple model of a world, and random arguments for calls on it. */
#ifndef SCREE_TESTS_FAULTS_MODEL_H
#define SCREE_TESTS_FAULTS_MODEL_H

#include "faults/ledger.h"
#include "support/random.h"
#include "support/scene.h"

enum { MOST = 96 /* of each kind, destroyed ones included */, BULK = 4 };

typedef struct model_shape {
    scree_shape handle;
    bool alive, solid;
} model_shape;

typedef struct model_body {
    scree_body handle;
    bool alive;
    scree_body_def def; /* as it is now */
    vector force;       /* for the next step */
} model_body;

typedef struct model_joint {
    scree_joint handle;
    bool alive;
    uint32_t a, b;
} model_joint;

/* Item 0 of each kind has the null handle, and is never alive. */
typedef struct model {
    scree_world *world;
    test_random random;
    ledger book;
    double time;
    double half_cell; /* along X, about zero; 0 unless that is periodic */
    model_shape shapes[MOST];
    model_body bodies[MOST];
    model_joint joints[MOST];
    uint32_t shape_count, body_count, joint_count;
    bool meeting[2][MOST][MOST]; /* touching, and inside a sensor, by the events so far */
    unsigned faults;             /* a bit for each status that the present call has earned */
    size_t outcomes[SCREE_IO_ERROR + 1];
    struct memory *saved;
} model;

/* A saved state, and the model as it was then. */
typedef struct memory {
    char bytes[1 << 20];
    size_t size;
    model then;
} memory;

/* From a place to the nearest image of another. */
static inline vector way_between(const model *m, vector from, vector to)
{
    vector way = vector_add(to, vector_scale(from, -1));
    way.x = m->half_cell > 0 ? remainder(way.x, 2 * m->half_cell) : way.x;
    return way;
}

static inline double distance_between(const model *m, vector from, vector to)
{
    return vector_length(way_between(m, from, to));
}

/* ---- Arguments, each of which is sometimes bad ---- */

static inline bool one_in(model *m, uint32_t count)
{
    return random_index(&m->random, count) == 0;
}

static inline void earn(model *m, bool condition, scree_status status)
{
    m->faults |= condition ? 1u << status : 0;
}

static inline float maybe_spoilt(model *m, float value)
{
    const float bad[] = {NAN, INFINITY, -INFINITY};
    bool spoil = one_in(m, 25);
    earn(m, spoil, SCREE_INVALID_ARGUMENT);
    return spoil ? bad[random_index(&m->random, 3)] : value;
}

static inline scree_vec3 any_vector(model *m, float size)
{
    scree_vec3 v = random_in_cube(&m->random, size);
    v.y = maybe_spoilt(m, v.y);
    return v;
}

static inline scree_body_type any_type(model *m)
{
    bool bad = one_in(m, 25);
    earn(m, bad, SCREE_INVALID_ARGUMENT);
    return bad ? 7 : one_in(m, 2) ? SCREE_DYNAMIC : random_index(&m->random, 3);
}

static inline model_body *any_body(model *m)
{
    model_body *body = m->bodies;
    for (int tries = 0; tries < 4 && !body->alive; tries++)
        body = &m->bodies[random_index(&m->random, m->body_count)];
    earn(m, !body->alive, SCREE_INVALID_HANDLE);
    return body;
}

static inline size_t any_bodies(model *m, model_body **bodies, scree_body *handles)
{
    size_t count = random_index(&m->random, BULK + 1);
    for (size_t i = 0; i < count; i++) {
        bodies[i] = any_body(m);
        handles[i] = bodies[i]->handle;
        for (size_t earlier = 0; earlier < i; earlier++)
            earn(m, bodies[earlier] == bodies[i], SCREE_INVALID_ARGUMENT);
    }
    return count;
}

static inline model_shape *any_shape(model *m)
{
    model_shape *shape = m->shapes;
    for (int tries = 0; tries < 3 && !shape->alive; tries++)
        shape = &m->shapes[random_index(&m->random, m->shape_count)];
    earn(m, !shape->alive, SCREE_INVALID_HANDLE);
    return shape;
}

/* Checks the status of the call just made against what its arguments have earned. */
static inline bool succeeded(model *m)
{
    scree_error error = scree_last_error();
    bool starved = error.status == SCREE_OUT_OF_MEMORY && m->book.refusals > 0;
    bool earned = error.status == SCREE_OK ? m->faults == 0 : m->faults >> error.status & 1;
    if (!starved && !earned)
        test_fail(__FILE__, __LINE__, "status %d (\"%s\") is not among the bits of %#x",
                  (int)error.status, error.message, m->faults);
    assert_that((error.status == SCREE_OK) == (error.message[0] == '\0'));
    m->book.refused_in_turn = 0;
    m->outcomes[error.status]++;
    return error.status == SCREE_OK;
}

#endif
