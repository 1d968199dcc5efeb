/* A small scene with all that ranks hand each other: contacts of every kind, joints, touches,
 * overlaps, forces and a kinematic body. It keeps moving across the borders. */
#ifndef SCREE_TESTS_MPI_YARD_H
#define SCREE_TESTS_MPI_YARD_H

#include "mpi/cluster.h"

enum { YARD_JOINTS = 5, YARD_SCENERY = 3 };

/* Returns the floor. */
static inline scree_body yard_build(cluster *all, int rows)
{
    scree_body floor = scene_add_ground(all->world);
    scree_body_def like = scree_body_def_default();
    like.contact_events = true;
    cluster_add_mixture(all, like, (int[]){rows, 2, 3}, 0.5, (vector){0, 0.55, 0}, 2);

    scree_body_def gate = scene_cube(all->world, 0.6);
    gate.sensor = true;
    scene_add_static(all->world, gate, (vector){0, 0, 0});
    scree_body_def plough = scene_box(all->world, (vector){0.1, 1, 2});
    plough.type = SCREE_KINEMATIC;
    plough.linear_velocity.x = 3;
    scene_add(all->world, plough, (vector){-0.3 * rows - 0.1, 1, 0});

    scree_body_def bead = scene_ball(all->world, 0.2);
    bead.material.restitution = 0.5F;
    bead.linear_velocity.x = 2;
    scree_joint_def joint = scree_joint_def_default();
    joint.frame_a.position.x = 0.25;
    joint.frame_b.position.x = -0.25;
    for (int i = 0; i <= YARD_JOINTS; i++) {
        joint.a = joint.b;
        joint.b = cluster_add_together(all, bead, (vector){0.5 * i - 1.5, 1.4, 0});
        assert_that(joint.a.id == 0 || scree_joint_create(all->world, &joint).id != 0);
    }
    return floor;
}

/* What the caller can count, over all ranks. */
typedef struct yard_counts {
    double contacts, joints, events;
} yard_counts;

static inline yard_counts yard_count(const cluster *all)
{
    yard_counts counts = {(double)scree_world_read_contacts(all->world, NULL, 0),
                          (double)scree_world_list_joints(all->world, NULL, 0),
                          (double)scree_world_read_events(all->world, NULL, 0)};
    MPI_Allreduce(MPI_IN_PLACE, &counts, 3, MPI_DOUBLE, MPI_SUM, all->ranks);
    return counts;
}

#endif
