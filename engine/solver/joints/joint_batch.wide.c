#include "solver/joints/joint_batch.h"

#include "bodies/state.h"
#include "shapes/precise.h"
#include "solver/spin.h"

/* `rows` are those of the joints' a or b. */
SCREE_INLINE void load_side(scree_joint_batch *batch, scree_wide4 *frames,
                            const scree_bodies *bodies, uint32_t side, const uint32_t *rows)
{
    float arms[SCREE_LANES][4];
    const void *rotations[SCREE_LANES];
    for (uint32_t lane = 0; lane < SCREE_LANES; lane++) {
        const scree_joint_def *def = &batch->records[lane]->joint->def;
        const scree_pose *frame = side == 0 ? &def->frame_a : &def->frame_b;
        scree_vec3 arm = vec3_sub(point_sub(frame->position, (scree_point){0, 0, 0}),
                                  body_centre(bodies, rows[lane]));
        memcpy(arms[lane], (float[4]){arm.x, arm.y, arm.z}, sizeof arms[lane]);
        rotations[lane] = &frame->rotation;
    }
    uint32_t in_order[SCREE_LANES];
    ints_store(in_order, ints_from(0));
    batch->arms[side] = wide3_of(SCREE_GATHER(arms, in_order));
    if (frames) {
        frames[side] = wide4_read(rotations, 0);
    }
}

static void weigh_side(scree_joint_inertias *inertias, int side, const scree_pass *pass,
                       const scree_velocity *velocities, const uint32_t *rows)
{
    const scree_bodies *bodies = pass->bodies;
    bool planar = pass->step->settings.planar;
    scree_wide_velocity velocity = gather_velocity(velocities, rows);
    scree_wide4 rotation = SCREE_GATHER(pass->motions.rotation, rows);
    scree_wide_principal principal = gather_principal(bodies, rows);
    scree_mask tumbles = ints_have(principal.flags, SCREE_IS_ANISOTROPIC);
    inertias->inverse[side] =
        gather_inverse_inertia(bodies, rows, &principal, rotation, &velocity, planar);
    inertias->gyroscopic[side] = wide3_zero();
    if (mask_any(tumbles) && !planar) {
        inertias->gyroscopic[side] =
            wide3_keep(tumbles, gyroscopic_acceleration(&principal, rotation, velocity.angular));
    }
}

static void keep_side(scree_joint_inertias *inertias, int side, scree_mask mask, int from)
{
    scree_wide_symmetric m = inertias->inverse[from];
    inertias->inverse[side] = (scree_wide_symmetric){
        lanes_keep(mask, m.xx), lanes_keep(mask, m.xy), lanes_keep(mask, m.xz),
        lanes_keep(mask, m.yy), lanes_keep(mask, m.yz), lanes_keep(mask, m.zz)};
    inertias->gyroscopic[side] = wide3_keep(mask, inertias->gyroscopic[from]);
}

/* What never moves is placed at its frame's origin, which may be far from its own. */
static void fix_side(scree_joint_batch *batch, const scree_bodies *bodies, uint32_t lane)
{
    const scree_joint_def *def = &batch->records[lane]->joint->def;
    uint32_t side = batch->records[lane]->swapped;
    scree_vec3 to_moving =
        point_sub(bodies->rows.position[batch->b[lane]], scree_joint_origin(def, side, bodies));
    wide3_set_lane(&batch->offset, lane, side == 0 ? to_moving : vec3_negate(to_moving));
    wide3_set_lane(&batch->arms[side], lane, vec3_splat(0));
}

/* In a periodic cell a joint holds the images whose frames are nearest, wherever their positions
 * are. */
static void join_images(scree_joint_batch *batch, const scree_bodies *bodies,
                        uint32_t rows[2][SCREE_LANES])
{
    for (uint32_t lane = 0; lane < SCREE_LANES; lane++) {
        const scree_joint_def *def = &batch->records[lane]->joint->def;
        scree_point origins[2];
        scree_point places[2];
        for (uint32_t side = 0; side < 2; side++) {
            origins[side] = scree_joint_origin(def, side, bodies);
            bool is_fixed = joint_body(def, side) == SCREE_NONE ||
                            bodies->rows.tag[rows[side][lane]].flags & SCREE_IS_STATIC;
            places[side] = is_fixed ? origins[side] : bodies->rows.position[rows[side][lane]];
        }
        scree_point shift =
            scree_cell_nearest(bodies->rows.cell, precise_sub(origins[1], origins[0]));
        wide3_set_lane(&batch->offset, lane,
                       precise_round(precise_add(precise_sub(places[1], places[0]), shift)));
    }
}

/* A joint to the world names its one body twice. */
static void anchor(scree_joint_batch *batch, const scree_bodies *bodies)
{
    batch->anchor_rotation = wide4_select(ints_equal(ints_load(batch->a), ints_load(batch->b)),
                                          (scree_wide4){.w = lanes_splat(1)},
                                          SCREE_GATHER(bodies->rows.rotation, batch->a));
    for (uint32_t lane = 0; lane < SCREE_LANES; lane++) {
        bool kinematic = bodies->rows.tag[batch->a[lane]].flags & SCREE_IS_KINEMATIC;
        batch->swapped[lane] = batch->records[lane]->swapped ? -1 : 0;
        batch->kinematic[lane] = kinematic ? -1 : 0;
        if (!kinematic) {
            fix_side(batch, bodies, lane);
        }
    }
}

void SCREE_WIDE(scree_weigh_joints)(scree_joint_batch *batch, const scree_pass *pass,
                                    const scree_velocity *velocities, bool anchored)
{
    weigh_side(batch->inertias, 1, pass, velocities, batch->b);
    if (anchored) {
        keep_side(batch->inertias, 0, batch->swapped, 1);
        keep_side(batch->inertias, 1, ~batch->swapped, 1);
    } else {
        weigh_side(batch->inertias, 0, pass, velocities, batch->a);
    }
}

/* The speed that a unit impulse along each world axis gives the end of the arm, and in w a measure
 * of the spin that a unit angular impulse gives the body. */
SCREE_INLINE scree_wide4 yield_of(const scree_joint_batch *batch, int side, scree_wide4 rotation,
                                  scree_lanes inverse_mass)
{
    const scree_wide_symmetric *m = &batch->inertias->inverse[side];
    scree_wide3 r = wide_rotate(rotation, batch->arms[side]);
    scree_wide3 square = wide3_mul(r, r);
    return (scree_wide4){inverse_mass + m->yy * square.z + m->zz * square.y - 2 * m->yz * r.y * r.z,
                         inverse_mass + m->xx * square.z + m->zz * square.x - 2 * m->xz * r.x * r.z,
                         inverse_mass + m->xx * square.y + m->yy * square.x - 2 * m->xy * r.x * r.y,
                         m->xx + m->yy + m->zz};
}

/* How many times heavier one body is than the other, in the way that it is least so. */
SCREE_INLINE scree_lanes least_ratio(scree_wide4 own, scree_wide4 other)
{
    return lanes_min(lanes_min(other.x / own.x, other.y / own.y),
                     lanes_min(other.z / own.z, other.w / own.w));
}

/* The body's weight is that of some number of joints like this one. However light it is, it bears
 * two, as along a chain; and two more for each time that it outweighs the other body. */
SCREE_INLINE scree_lanes crowding_of(const scree_pass *pass, const uint32_t *rows,
                                     scree_lanes share, scree_lanes outweighs)
{
    scree_lanes weight = lanes_zero();
    SCREE_UNROLL
    for (uint32_t lane = 0; lane < SCREE_LANES; lane++) {
        weight[lane] = pass->split_weights[rows[lane]];
    }
    scree_lanes joints = weight / (1 + SCREE_WHOLE_CLAIM * share);
    return lanes_max(joints - 1 - 2 * outweighs, lanes_splat(1));
}

static void share_masses(scree_joint_batch *batch, const scree_pass *pass, const scree_run *run)
{
    bool anchored = run->anchored;
    scree_lanes *crowding = batch->crowding;
    if (anchored) {
        crowding[0] = crowding[1] = crowding_of(pass, batch->b, lanes_splat(1), lanes_zero());
    } else {
        scree_lanes a = gather_linear(pass->bodies->rows.velocity, batch->a).w;
        scree_lanes b = gather_linear(pass->bodies->rows.velocity, batch->b).w;
        scree_wide4 yield_a = yield_of(batch, 0, SCREE_GATHER(pass->motions.rotation, batch->a), a);
        scree_wide4 yield_b = yield_of(batch, 1, SCREE_GATHER(pass->motions.rotation, batch->b), b);
        crowding[0] = crowding_of(pass, batch->a, a / (a + b), least_ratio(yield_a, yield_b));
        crowding[1] = crowding_of(pass, batch->b, b / (a + b), least_ratio(yield_b, yield_a));
    }
    float cycles = is_round(run) ? SCREE_ROUND_PIN_CYCLES : SCREE_JOINT_CYCLES;
    batch->softness = joint_softness(batch, anchored ? SCREE_ANCHORED_CYCLES : cycles, pass);
}

/* A slot is found through its record, so the records are fetched a batch earlier still. */
SCREE_INLINE void prefetch_lane(const scree_run *run, uint32_t index, uint32_t lane)
{
    const scree_joint_record *next = run_constraint(run, index + 1, lane)->record;
    prefetch_joint(next->joint);
    __builtin_prefetch(run_constraint(run, index + 2, lane)->record);
}

void SCREE_WIDE(scree_load_joints)(scree_joint_batch *batch, scree_wide4 *frames,
                                   const scree_pass *pass, const scree_run *run, uint32_t index)
{
    const scree_bodies *bodies = pass->bodies;
    uint32_t rows[2][SCREE_LANES];
    for (uint32_t lane = 0; lane < SCREE_LANES; lane++) {
        prefetch_lane(run, index, lane);
        const scree_constraint *constraint = run_constraint(run, index, lane);
        batch->records[lane] = constraint->record;
        batch->a[lane] = constraint->a;
        batch->b[lane] = constraint->b;
        bool swapped = run->anchored && batch->records[lane]->swapped;
        rows[0][lane] = swapped ? constraint->b : constraint->a;
        rows[1][lane] = swapped ? constraint->a : constraint->b;
    }
    load_side(batch, frames, bodies, 0, rows[0]);
    load_side(batch, frames, bodies, 1, rows[1]);
    batch->offset = gather_offset(&bodies->rows, rows[0], rows[1]);
    batch->total = wide3_zero();
    batch->locks.any = false;
    if (frames) {
        load_pair_locks(&batch->locks, bodies, rows[0], rows[1]);
    }
    if (run->anchored) {
        anchor(batch, bodies);
    }
    if (SCREE_RARELY(bodies->rows.cell)) {
        join_images(batch, bodies, rows);
    }
    SCREE_WIDE(scree_weigh_joints)(batch, pass, pass->motions.previous, run->anchored);
    share_masses(batch, pass, run);
    if (pass->refined || !is_round(run)) {
        batch->size = gather_thinner(pass, batch->a, batch->b, run->anchored).size;
    }
}
