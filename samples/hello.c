/* Fires a marble at a thin floor. It moves 5 m a step, and still lands on the surface. */
#include <scree/scree.h>
#include <stdio.h>

int main(void)
{
    scree_world_def settings = scree_world_def_default();
    scree_world *world = scree_world_create(&settings);
    if (!world) {
        fprintf(stderr, "%s\n", scree_last_error().message);
        return 1;
    }

    scree_body_def floor = scree_body_def_default();
    floor.type = SCREE_STATIC;
    floor.shape = scree_shape_create_box(world, (scree_vec3){10, 0.001F, 10});
    floor.position.y = -0.001;
    scree_body_create(world, &floor);

    scree_body_def marble = scree_body_def_default();
    marble.shape = scree_shape_create_sphere(world, 0.01F);
    marble.position.y = 12;
    marble.linear_velocity.y = -300;
    scree_body body = scree_body_create(world, &marble);

    for (int step = 1; step <= 5; step++) {
        scree_world_step(world, 1.0F / 60);
        printf("step %d: the marble is at %.3f m\n", step, scree_body_pose(world, body).position.y);
    }
    scree_world_destroy(world);
}
